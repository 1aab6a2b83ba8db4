"""Composing the config of each job, and naming its options."""

import json
import subprocess
import sys
from dataclasses import fields

import pytest
import yaml
from support import ROOT

from endow_exp.cli.arguments import create_job_parser
from endow_exp.config.component_loader import resolve_target
from endow_exp.config.hydra_composer import HydraComposer
from endow_exp.config.option_names import get_swept_keys
from endow_exp.config.options import CONFIG_DIRECTORY, CONFIG_GROUPS, list_options


def create_composer(*arguments):
    return HydraComposer(create_job_parser("run").parse_intermixed_args(arguments))


def get_cleaner_names(*arguments):
    composer = create_composer(*arguments)
    jobs = composer.expand_jobs()
    return [composer.compose_config(overrides, get_swept_keys(jobs))[1]["cleaner"] for overrides in jobs]


@pytest.mark.parametrize("group", [group for group in CONFIG_GROUPS if group != "experiment"])
def test_every_option_composes_and_has_a_description(group):
    composer = create_composer()
    for option, description in list_options(group, [CONFIG_DIRECTORY]).items():
        assert description, option
        overrides = [f"{group}={option}"]
        if option in ("glossary", "terms"):
            overrides.append("cleaner.path=terms")
        config, _ = composer.compose_config(overrides)
        settings = json.loads(json.dumps(config.get(group) or {}))
        if target := settings.pop("_target_", None):
            assert set(settings) <= {field.name for field in fields(resolve_target(target))}, option


def test_paper_preset_has_84_jobs_with_the_published_settings():
    composer = create_composer("+experiment=paper")
    jobs = composer.expand_jobs()
    config, _ = composer.compose_config(jobs[0])
    assert len(jobs) == 84
    assert (config["noise"]["rooms"], config["asr"]["window"], config["model"]["context"]) == (None, "full", 8192)
    assert (config["interval"], config["tts"]["options"]["preset"]) == ("instances", "ultra_fast")


def test_private_hydra_modules_are_imported_by_two_modules():
    importers = [file.name for file in (ROOT / "src").rglob("*.py") if "hydra._internal" in file.read_text()]
    assert sorted(importers) == ["hydra_loader.py", "hydra_runtime.py"]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ([], ["none"]),
        (["+cleaner={_target_: my.Replace, n: 1}"], ["Replace"]),
        (["++cleaner={_target_: my.none}"], ["my.none"]),
        (["cleaner=nouns", "+cleaner={_target_: my.Replace}"], ["Replace"]),
        (["-m", "+cleaner={_target_: my.Drop, n: 1},{_target_: my.Drop, n: 2}"], ["Drop n=1", "Drop n=2"]),
        (["-m", "+cleaner.n=1,2", "+cleaner._target_=my.Drop"], ["Drop n=1", "Drop n=2"]),
    ],
)
def test_a_cleaner_never_has_the_name_of_the_uncleaned_curve(arguments, expected):
    assert get_cleaner_names(*arguments) == expected


def test_a_cleaner_defined_in_an_experiment_file_is_named_by_its_class(tmp_path):
    (tmp_path / "experiment").mkdir()
    (tmp_path / "experiment/custom.yaml").write_text("# @package _global_\ncleaner: {_target_: my.Replace}\n")
    assert get_cleaner_names(f"--config-dir={tmp_path}", "+experiment=custom") == ["Replace"]


def test_cfg_prints_the_config(endow):
    assert yaml.safe_load(endow("run", "--cfg", "job", "seed=7").out)["seed"] == 7
    assert yaml.safe_load(endow("run", "-c", "job", "-p", "asr", "--resolve").out)["language"] == "en"
    endow("run", "--cfg", "job", "cleaner=noun", fails="did you mean nouns?")


@pytest.mark.parametrize(("flag", "expected"), [("--info", "Config search path"), ("--hydra-help", "hydra/launcher")])
def test_hydra_diagnostics_are_printed(flag, expected, tmp_path):
    # In a subprocess, since Hydra reconfigures the root logger.
    assert expected in subprocess.check_output([sys.executable, ROOT / "run.py", flag], text=True, cwd=tmp_path)
