# Whisper small, or any Whisper checkpoint as asr.name.
_target_: endow_exp.asr.whisper.Whisper
name: openai/whisper-small${language.whisper_suffix}
revision: null
language: ${language.code}
hotwords: null # a file of terms to bias the recognizer toward, one on each line
window: auto # full, or speech; auto skips the encoder padding only where that is shown not to change WER
precision: auto
device: auto
batch_size: null
