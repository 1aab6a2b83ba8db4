defaults:
  - _self_
  - language: en
  - task: sample
  - tts: piper
  - noise: office
  - asr: whisper
  - cleaner: none
  - model: flan_t5
  - metric: auto
  - model@judge: gpt # read only by metric=pairwise and metric=rubric
  - model@corrector: null # for cleaner=llm and cleaner=disfluency; null means `model`
  - workers: local
  - launcher: null
  - override hydra/hydra_logging: none
  - override hydra/job_logging: none

seed: 0
error_rate: wer # or cer, mer, wil
normalizer: spoken # or paper: the published normalization for WER, answer matching and ROUGE, and no expansion for TTS
wer_average: corpus # or conversation: the unweighted mean over conversations, as in the paper
macro_f1_labels: present # or all: labels that do not occur score 0, as in the paper
withheld: wrong # or excluded: withheld replies are left out of the scores
decoding: constrained # or free: a classifier generates any text, which is then parsed
interval: conversations # or instances, as in the paper's tables
clips_per_level: null # a limit on stored audio clips; null stores those of the report's examples
max_dollars: null # for the whole sweep

refinement: # adds noise levels near the WER at which the score has lost the fraction `loss`
  max_levels: 0
  loss: 0.05

cache:
  dir: ${oc.env:ENDOW_CACHE_DIR,null} # null means your user cache directory

tracking:
  experiment: endow

# Dollars per million tokens, by API model name. Check them against your provider's list.
prices:
  gpt-6-luna: { input: 0.125, cached_input: 0.01, output: 0.50 } # input is the cache-write rate; the base rate is 0.10
  gpt-4o-mini: { input: 0.15, cached_input: 0.075, output: 0.60 }
  gpt-3.5-turbo: { input: 0.50, output: 1.50 }
  gpt-4: { input: 30, output: 60 }

# Dollars per audio hour, by transcription API model name or by the name of a system in asr=given.
asr_prices: {}

hydra:
  run:
    dir: multirun/${now:%Y-%m-%d}/${now:%H-%M-%S.%f}
  sweep:
    dir: ${hydra.run.dir}

