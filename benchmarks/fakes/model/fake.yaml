_target_: fake_components.FakeModel
salt: 0
