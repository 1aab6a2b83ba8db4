# Whisper tiny.
defaults: [whisper, _self_]
name: openai/whisper-tiny${language.whisper_suffix}
