# Any other Hugging Face speech-recognition checkpoint.
_target_: endow_exp.asr.huggingface.HuggingFaceASR
name: facebook/wav2vec2-base-960h
revision: null
language: ${language.code}
precision: checkpoint # or float32, bfloat16, float16
device: auto
