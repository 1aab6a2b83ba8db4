# NVIDIA Parakeet CTC 0.6B, for English.
defaults: [transformers, _self_]
name: nvidia/parakeet-ctc-0.6b
precision: float32
