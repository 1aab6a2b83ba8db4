_target_: fake_components.FakeNoise
