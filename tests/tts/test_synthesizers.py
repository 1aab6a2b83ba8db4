import random
import shutil
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import yaml
from support import VOICE

from endow_exp.config.options import CONFIG_DIRECTORY
from endow_exp.core.errors import EndowError
from endow_exp.tts.base import SynthesisRequest
from endow_exp.tts.coqui import Coqui
from endow_exp.tts.piper import Piper


def test_a_piper_clip_does_not_depend_on_previous_clips():
    hello, other = SynthesisRequest(VOICE, "Hello there."), SynthesisRequest(VOICE, "Something else.")
    (unbatched,) = Piper([VOICE]).speak([hello])
    _, batched = Piper([VOICE]).speak([other, hello])
    assert np.array_equal(unbatched.samples, batched.samples)
    assert 0.4 < unbatched.duration < 2


@pytest.fixture
def importable_coqui(tmp_path_factory, monkeypatch):
    if not find_spec("TTS"):
        pytest.skip("needs the coqui extra")
    # PyPI's torchaudio links to CUDA, and fails with a CPU build of torch unless its extensions are removed.
    package_directory = tmp_path_factory.mktemp("pure_python")
    shutil.copytree(
        Path(find_spec("torchaudio").origin).parent,
        package_directory / "torchaudio",
        ignore=shutil.ignore_patterns("*.so"),
    )
    monkeypatch.syspath_prepend(package_directory)


def test_coqui_is_deterministic_on_an_untrained_vits(importable_coqui, tmp_path):
    import torch
    from TTS.tts.configs.vits_config import VitsConfig
    from TTS.tts.models.vits import Vits, VitsArgs

    model_args = VitsArgs(
        hidden_channels=16,
        hidden_channels_ffn_text_encoder=16,
        num_layers_text_encoder=1,
        num_layers_posterior_encoder=1,
        num_layers_flow=1,
        upsample_initial_channel_decoder=32,
        init_discriminator=False,
    )
    model = Vits(VitsConfig(model_args=model_args, text_cleaner="basic_cleaners"))
    model.config.save_json(tmp_path / "config.json")
    torch.save({"model": model.state_dict()}, tmp_path / "model.pth")
    synthesizer = Coqui(str(tmp_path))
    synthesizer.check()
    first, longer, repeated = synthesizer.speak(
        [SynthesisRequest("", text) for text in ("hello", "a much longer line of text", "hello")]
    )
    assert np.array_equal(first.samples, repeated.samples)
    assert 0 < first.duration < longer.duration


def test_a_missing_extra_gives_its_install_command(monkeypatch):
    monkeypatch.setattr("endow_exp.core.component.find_spec", lambda module: None)
    with pytest.raises(EndowError, match=r'pip install "\.\[coqui\]"'):
        Coqui("tts_models/en/ljspeech/vits").check()


def test_tortoise_receives_the_settings_of_the_paper(importable_coqui):
    from TTS.tts.configs.tortoise_config import TortoiseConfig
    from TTS.tts.models.tortoise import Tortoise

    options = yaml.safe_load((CONFIG_DIRECTORY / "tts/tortoise.yaml").read_text())["options"]
    model = SimpleNamespace(config=TortoiseConfig(), inference=lambda text, **settings: settings)
    settings = Tortoise.inference_with_config(model, "Hello.", **options)
    expected = {"diffusion_iterations": 30, "cond_free": False, "temperature": 0.8, "sampler": "p", "top_p": 0.8}
    assert {name: settings[name] for name in expected} == expected


def test_coqui_seeds_the_global_rngs_of_python_and_numpy():
    synthesizer = Coqui("tts_models/en/ljspeech/vits")
    synthesizer._engine = SimpleNamespace(
        is_multi_lingual=False,
        synthesizer=SimpleNamespace(output_sample_rate=16000),
        tts=lambda text, **options: [random.random(), np.random.random()],
    )
    first, other, repeated = synthesizer.speak([SynthesisRequest("", text) for text in ("one", "two", "one")])
    assert np.array_equal(first.samples, repeated.samples)
    assert (first.samples != other.samples).all()
