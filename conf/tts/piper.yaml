# Piper voices, fast on a CPU. Speakers are assigned the voices in rotation.
_target_: endow_exp.tts.piper.Piper
voices: ${language.voices}
