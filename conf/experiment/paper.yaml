# @package _global_
# The ENDow paper: 3 tasks x 4 models x 7 cleaners, with its TTS, rooms, Whisper window and definitions.
defaults:
  - override /tts: tortoise
  - override /metric: paper
normalizer: paper
wer_average: conversation
macro_f1_labels: all
withheld: excluded
decoding: free
interval: instances
task:
  sampling: first
noise:
  rooms: null
  rate: 24000
asr:
  window: full
  precision: float32
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      task: qmsum,qaconv,mrda
      model: mistral,llama3,llama31,gpt
      cleaner: nouns,verbs,adjs,advs,content,noncontent,ents
