"""Apple's MPS, with simulated hardware detection."""

import pytest
from support import SMOLLM

from endow_exp.asr.whisper import Whisper
from endow_exp.inference.device import get_visible_gpus, resolve_device
from endow_exp.model.huggingface import HuggingFaceModel


@pytest.fixture
def apple_silicon(monkeypatch):
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    monkeypatch.setattr("torch.backends.mps.is_available", lambda: True)
    monkeypatch.setattr("platform.machine", lambda: "arm64")
    monkeypatch.setattr("sys.platform", "darwin")
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    resolve_device.cache_clear()
    yield
    resolve_device.cache_clear()


def test_only_backends_that_support_mps_select_it(apple_silicon):
    assert Whisper("unused").get_device() == HuggingFaceModel("unused").get_device() == "mps"
    assert Whisper("unused", precision="int8").get_device() == resolve_device("auto") == "cpu"
    assert get_visible_gpus() == ()


def test_mps_has_the_float32_cache_identity_of_the_cpu():
    name = "openai/whisper-small.en"
    expected = Whisper(name, device="cpu", precision="float32").get_cache_identity()
    assert Whisper(name, device="mps").get_cache_identity() == expected
    expected = HuggingFaceModel(SMOLLM, device="cpu").get_cache_identity()
    assert HuggingFaceModel(SMOLLM, device="mps").get_cache_identity() == expected
