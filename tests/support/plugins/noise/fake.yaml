# White noise.
_target_: fakes.FakeNoise
snrs: [5, 0, -10]
