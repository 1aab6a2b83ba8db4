# Whisper through OpenAI's own package. Needs the openai-whisper extra.
_target_: endow_exp.asr.openai_whisper.OpenAIWhisper
name: small${language.whisper_suffix}
language: ${language.code}
hotwords: null # a file of terms to bias the recognizer toward, one on each line
device: auto
