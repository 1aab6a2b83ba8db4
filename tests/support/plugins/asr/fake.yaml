# Decodes the waveform of tts=fake.
_target_: fakes.FakeRecognizer
batch_size: 4
