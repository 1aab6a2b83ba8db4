# @package _global_
# The components of fake_components.py.
defaults:
  - override /tts: fake
  - override /noise: fake
  - override /asr: fake
  - override /model: fake
clips_per_level: 0
