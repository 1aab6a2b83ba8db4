# Any Coqui model, by name or directory. Needs the coqui extra.
_target_: endow_exp.tts.coqui.Coqui
name: tts_models/en/ljspeech/vits
voices: [""]
language: ${language.code}
options: {}
device: auto
