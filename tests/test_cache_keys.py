"""Golden digests of format 1. A failure here means that users would pay for cached results again.

tests/stored/format_1_keys.json was written by the first release and is never regenerated.
"""

import json
import sqlite3
import wave
from collections import defaultdict
from contextlib import closing
from pathlib import Path

import pytest
from support.format_1 import STORED_DIRECTORY, translate_arguments

from endow_exp.cli.arguments import create_job_parser
from endow_exp.config.component_loader import load_component
from endow_exp.config.hydra_composer import HydraComposer
from endow_exp.core.hashing import compute_digest

EXPECTED_DIGESTS = json.loads((STORED_DIRECTORY / "format_1_keys.json").read_bytes())


@pytest.fixture
def input_files(working_directory):
    with wave.open("tone.wav", "wb") as file:
        file.setparams((1, 2, 16000, 0, "NONE", ""))
        file.writeframes(bytes(range(256)) * 125)
    Path("recorded.csv").write_text("text,label,audio\nhello there,greeting,tone.wav\n")
    Path("spoken.csv").write_text("text,label\nPlease close my account.,cancel\n")
    Path("coqui").mkdir()
    Path("coqui/config.json").write_text("{}")
    Path("model.pt").write_text("weights")


def read_key_digests(cache_directory):
    keys_by_stage = defaultdict(list)
    with closing(sqlite3.connect(Path(cache_directory, "cache.db"))) as database:
        for stage, key in database.execute("SELECT stage, key FROM endow_entries ORDER BY key"):
            keys_by_stage[stage].append(key)
    return {stage: {"count": len(keys), "digest": compute_digest(keys)} for stage, keys in keys_by_stage.items()}


@pytest.mark.parametrize("overrides", EXPECTED_DIGESTS["identities"])
@pytest.mark.usefixtures("input_files")
def test_component_identity_is_unchanged(overrides):
    group = overrides.partition("=")[0]
    composer = HydraComposer(create_job_parser("run").parse_args(translate_arguments(overrides.split())))
    config, _ = composer.compose_config(composer.expand_jobs()[0])
    assert (
        compute_digest(load_component(group, config[group]).cache_identity) == EXPECTED_DIGESTS["identities"][overrides]
    )


@pytest.mark.parametrize("job_name", EXPECTED_DIGESTS["jobs"])
@pytest.mark.usefixtures("input_files", "format_1_server")
def test_stage_keys_are_unchanged(endow, job_name):
    expected_job = EXPECTED_DIGESTS["jobs"][job_name]
    endow("run", *translate_arguments(expected_job["arguments"]), "cache.dir=cache")
    actual = read_key_digests("cache")
    assert {stage: actual.get(stage) for stage in expected_job["keys"]} == expected_job["keys"]
