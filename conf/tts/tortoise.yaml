# The paper's TTS. Needs the coqui extra, a GPU, and the recordings of "emma" (docs/paper.md).
defaults: [coqui, _self_]
name: tts_models/en/multi-dataset/tortoise-v2
voices: [voices/emma]
# The ultra_fast preset of tortoise-tts. Coqui's preset of that name has other values, so each is explicit.
options:
  preset: ultra_fast
  num_autoregressive_samples: 16
  diffusion_iterations: 30
  cond_free: false
  temperature: 0.8
  sampler: p
  original_tortoise: true # resample the voice's recordings as tortoise-tts does
  use_deterministic_seed: 1
