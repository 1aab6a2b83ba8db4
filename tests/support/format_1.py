"""The settings and the server address with which the format-1 samples were written."""

import pytest

from support import ROOT
from support.api import FaultyServer

STORED_DIRECTORY = ROOT / "tests" / "stored"
SERVER_PORT = 18741
"""A server's address is part of the cache key."""

AUDIO_RUN_ID = "befdea817d08473e8b56cdf9332429ce"
DISFLUENCY_RUN_ID = "f49ede9c644c47f48d6dc40956df8812"
ORACLE_RUN_ID = "d80a19e331994ff486435f545f78563e"
LLM_CLEANER_RUN_ID = "9e20f0e7b86140eb99a04017aa3fb967"

_FORMAT_1_DEFAULTS = {
    "model=gpt": ["model=gpt4o_mini"],
    "metric=pairwise": ["metric=pairwise", "metric.undecided=tie", "model@judge=gpt4o_mini"],
    "task=classify": ["task=classify", "task.decoding=free"],
    "task=mrda": ["task=mrda", "task.decoding=free"],
    "cleaner=glossary": ["cleaner=glossary", "cleaner.phonetic=false"],
    "model=azure": ["model=azure", "model.name=gpt-4o-mini"],
    "asr=api": ["asr=api", "asr.name=whisper-1"],
}


def translate_arguments(arguments):
    """Add the settings that the changelog lists for restoring the format-1 defaults."""
    translated = [new for old in arguments for new in _FORMAT_1_DEFAULTS.get(old, [old])]
    return [*translated, "normalizer=paper", "task.sampling=first"]


@pytest.fixture
def format_1_server(monkeypatch):
    with FaultyServer(port=SERVER_PORT) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        yield server
        server.shutdown()
