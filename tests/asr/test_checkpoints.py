"""Incomplete checkpoints, and checkpoints for another language."""

import shutil

import pytest
from support import PRECOMPUTED_TRANSCRIPT_ARGS, SMOLLM, WHISPER

from endow_exp.asr.huggingface import HuggingFaceASR
from endow_exp.asr.whisper import Whisper
from endow_exp.core.errors import EndowError
from endow_exp.inference.checkpoint import Checkpoint


def test_a_directory_without_tokenizer_files_is_rejected_with_their_names(tmp_path):
    shutil.copy(Checkpoint(WHISPER).get_file("config.json"), tmp_path)
    with pytest.raises(EndowError, match=r"tokenizer\.json, nor vocab\.json with merges\.txt"):
        Whisper(str(tmp_path)).check()
    with pytest.raises(EndowError, match=r"no tokenizer files.*tokenizer\.json"):
        Checkpoint(str(tmp_path)).load_tokenizer()


def test_an_interrupted_download_is_completed_or_rejected(tmp_path, monkeypatch):
    from huggingface_hub import constants

    checkpoint = Checkpoint(SMOLLM)
    expected_template = checkpoint.load_tokenizer().chat_template
    repository = checkpoint.directory.parents[1]
    weight_files = {path.resolve().name for path in checkpoint.directory.glob("*.safetensors")}
    shutil.copytree(
        repository, tmp_path / repository.name, ignore=shutil.ignore_patterns("*.safetensors", *weight_files)
    )
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    template_file = Checkpoint(SMOLLM).directory / "tokenizer_config.json"
    assert template_file.is_relative_to(tmp_path)
    template_file.unlink()
    with monkeypatch.context() as offline:
        offline.setattr(constants, "HF_HUB_OFFLINE", True)
        for blob in (tmp_path / repository.name / "blobs").iterdir():
            blob.unlink()
        with pytest.raises(EndowError, match="is incomplete"):
            Checkpoint(SMOLLM).load_tokenizer()
    assert Checkpoint(SMOLLM).load_tokenizer().chat_template == expected_template


@pytest.mark.parametrize(
    ("metadata", "expected"),
    [
        ("language: en", {"en"}),
        ("language: [de, pt-BR]", {"de", "pt"}),
        ("language: [en, multilingual]", None),
        ("license: mit", None),
        ("language: [", None),
    ],
)
def test_the_model_card_gives_the_languages(tmp_path, metadata, expected):
    (tmp_path / "config.json").write_text("{}")
    (tmp_path / "README.md").write_text(f"---\n{metadata}\n---\n")
    assert HuggingFaceASR(str(tmp_path)).get_supported_languages() == expected


def test_an_english_transformers_checkpoint_is_rejected_for_german(endow):
    arguments = [
        *PRECOMPUTED_TRANSCRIPT_ARGS[:-1],
        "asr=transformers",
        "tts=recorded",
        "language=de",
        "language.spacy_model=null",
    ]
    endow("plan", *arguments, "model=gpt", fails="language.code is de, but the asr is for en")
