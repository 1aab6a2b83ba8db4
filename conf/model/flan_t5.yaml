# Flan-T5 base: small, and good at short answers.
_target_: endow_exp.model.huggingface.HuggingFaceModel
name: google/flan-t5-base
revision: null
context: null # in tokens; null means all that the checkpoint allows
temperature: 0
seed: ${seed}
precision: auto
device: auto
batch_size: null
