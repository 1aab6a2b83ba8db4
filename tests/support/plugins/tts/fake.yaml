# Encodes the text as a waveform.
_target_: fakes.FakeSynthesizer
