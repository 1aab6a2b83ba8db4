"""Runs every `endow` command that the docs, the help texts and the error messages suggest.

A command is first composed and validated as written. It then runs with a fake for each component that it does not name.
"""

import json
import shutil
from pathlib import Path

import pytest
from support import FAKE_PIPELINE_ARGS, PLUGINS, get_runs
from support.api import make_completion_response
from support.documented_files import write_plugin_examples, write_recordings_example
from support.harper_valley import write_harper_valley
from support.suggested_commands import collect_suggested_commands, find_markdown_commands, find_python_commands

from endow_exp.cli import main
from endow_exp.cli.arguments import create_job_parser
from endow_exp.config.component_loader import add_import_directories, resolve_target, validate_settings
from endow_exp.config.hydra_composer import HydraComposer
from endow_exp.config.job_config import COMPONENT_GROUPS, JobConfig
from endow_exp.core.component import Component

SUGGESTED_COMMANDS = collect_suggested_commands()
VALIDATION_ONLY_OVERRIDES = {"+experiment=paper", "workers=ray", "launcher=ray", "launcher=slurm"}
"""These need a GPU, gated weights or a cluster."""
INFORMATION_FLAGS = {"--cfg", "--info", "--hydra-help"}
API_MODELS = {"gpt", "server"}


def select_commands(*subcommands):
    commands = [command for command in SUGGESTED_COMMANDS if command[0] in subcommands and "--help" not in command]
    return pytest.mark.parametrize("command", commands, ids=" ".join)


def parse_job_arguments(command):
    return create_job_parser(command[0]).parse_known_intermixed_args(command[1:])[0]


def validate_config(command):
    """Compose enough of the command's jobs to use each override once, and validate their settings."""
    parsed = parse_job_arguments(command)
    composer = HydraComposer(parsed)
    composer.errors.raise_errors()
    add_import_directories([str(Path(parsed.config_dir or ".").resolve())])
    validated_overrides = None
    for overrides in composer.expand_jobs():
        if validated_overrides is not None and validated_overrides.issuperset(overrides):
            continue
        validated_overrides = {*(validated_overrides or ()), *overrides}
        config, _ = composer.compose_config(overrides)
        validate_settings(JobConfig, config)
        for group in COMPONENT_GROUPS:
            settings = dict(config.get(group) or {})
            target = resolve_target(settings.pop("_target_")) if "_target_" in settings else object
            if issubclass(target, Component) and "_target_" not in str(settings):
                validate_settings(target, settings)


def substitute_components(command, server_url):
    """Return `command` with fakes, small settings and the mock server."""
    parsed = parse_job_arguments(command)
    overrides = dict(override.split("=", 1) for override in parsed.overrides)
    named_groups = {key.split(".")[0] for key in overrides}
    config_directory = parsed.config_dir or "plugins"
    shutil.copytree(PLUGINS, config_directory, dirs_exist_ok=True)

    substitutions = {group: "fake" for group in ("tts", "noise", "asr") if group not in named_groups}
    models = [name if name in API_MODELS else "fake" for name in overrides.get("model", "fake").split(",")]
    substitutions["model"] = ",".join(dict.fromkeys(models))
    if "model.base_url" in overrides:
        substitutions["model.base_url"] = server_url
    if "noise" in named_groups and "noise" not in overrides:
        substitutions["noise.rooms"] = "0"
    if "asr" in overrides and "task" not in overrides:
        substitutions |= {"task": "classify", "task.path": "examples/intents.csv", "noise.snrs": "[0]"}
    if "cleaner" not in overrides:
        substitutions["language.spacy_model"] = "null"
    if overrides.get("task") == "qmsum":
        substitutions["task.path"] = "meeting.json"
    if overrides.get("task", "").startswith("harper_valley"):
        substitutions["task.path"] = "harper-valley"
    overrides = {"task.limit": "2", **overrides, **substitutions}

    flags = [argument for argument in command if argument not in parsed.overrides]
    return [*flags, f"--config-dir={config_directory}", *(f"{key}={value}" for key, value in overrides.items())]


@pytest.fixture
def documented_files(working_directory):
    """The files that the documented commands name."""
    write_plugin_examples(working_directory)
    write_recordings_example(working_directory)
    write_harper_valley(working_directory / "harper-valley")
    shutil.copy("recordings.csv", "anrufe.csv")
    meeting = {
        "meeting_transcripts": [{"speaker": "A", "content": "We chose the green remote."}],
        "general_query_list": [{"query": "Summarize the meeting.", "answer": "The remote is green."}],
        "specific_query_list": [],
    }
    Path("meeting.json").write_text(json.dumps(meeting))
    Path("gum").mkdir()
    tokens = ["1\tUh\t_\t_\t_\t_\t2\tdiscourse\t_\t_", "2\tstop\t_\t_\t_\t_\t0\troot\t_\t_"]
    Path("gum/talk.conllu").write_text("\n".join(["# newdoc id = talk", "# text = Uh stop", *tokens, "", ""]))


@pytest.fixture
def finished_run(endow):
    endow("run", *FAKE_PIPELINE_ARGS)
    return get_runs()[0]


def test_markdown_commands_are_collected_from_blocks_and_inline_code():
    markdown = '```sh\ndata="task=qa"\nendow run $data && endow analyze\n```\nSee `endow list\ntask`; endow is a tool.'
    assert find_markdown_commands(markdown) == ["run task=qa", "analyze", "list\ntask"]


def test_python_commands_are_collected_from_string_literals():
    source = 'a = f"{x}; see `endow cache verify` or `endow analyze {x}`"\nb = "Start with: endow plan -m"'
    assert sorted(find_python_commands(source)) == ["analyze {x}", "cache verify", "plan -m"]


def test_every_suggested_subcommand_has_a_test():
    tested = {"run", "plan", "data", "list", "cache", "analyze", "check", "explain", "reproduce", "ui", "--help"}
    assert {command[0] for command in SUGGESTED_COMMANDS} == tested


@pytest.mark.parametrize("command", [command for command in SUGGESTED_COMMANDS if "--help" in command], ids=" ".join)
def test_help_is_printed(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        raise SystemExit(main(list(command)))
    assert capsys.readouterr().out.startswith("usage: endow")


@select_commands("run", "plan", "data")
def test_job_command_succeeds(command, endow, api, documented_files):
    if "--explain" in command:
        endow("run", *FAKE_PIPELINE_ARGS)
        assert "Explaining level" in endow(*command).out
        return
    if INFORMATION_FLAGS.intersection(command):
        assert endow(*command).out
        return
    validate_config(command)
    if "metric=rubric" in command:
        api.fault = lambda prompt, count: make_completion_response("4", prompt)
    if VALIDATION_ONLY_OVERRIDES.intersection(command):
        return
    assert endow(*substitute_components(command, api.url)).out
    expected_statuses = {"FINISHED"} if command[0] == "run" else set()
    assert {run.info.status for run in get_runs()} == expected_statuses


@select_commands("list")
def test_list_command_prints_options(command, endow):
    assert "nouns" in endow(*command).out


@select_commands("cache")
def test_cache_command_prints_the_stages(command, endow, finished_run):
    assert "asr" in endow(*command).out


@select_commands("analyze")
def test_analyze_command_writes_the_report(command, endow):
    if "--slice" in command:
        column = command[command.index("--slice") + 1]
        Path("sliced.csv").write_text(f"text,label,{column}\nCancel it,cancel,a\nMove it,move,a\nDrop it,cancel,b\n")
        endow("run", *FAKE_PIPELINE_ARGS, "task=classify", "task.path=sliced.csv", "task.limit=null")
    else:
        endow("run", *FAKE_PIPELINE_ARGS)
    endow(*command)
    assert Path("results/report.html").is_file()


@select_commands("check")
def test_check_command_prints_a_verdict(command, finished_run, capsys):
    arguments = [finished_run.info.run_id if argument.endswith("_ID") else argument for argument in command]
    assert main(arguments) in (0, 1, 3)
    assert "## Verdict" in capsys.readouterr().out


@select_commands("explain")
def test_explain_command_writes_the_terms(command, endow, finished_run):
    endow(*(finished_run.info.run_id if argument.endswith("_ID") else argument for argument in command))
    assert Path("results/terms.csv").is_file()


@select_commands("reproduce")
def test_reproduce_command_logs_a_second_run(command, endow, finished_run):
    flags = [argument for argument in command if argument.startswith("--")]
    endow("reproduce", finished_run.info.run_id[:8], *flags, "--trust")  # the fakes are plug-ins
    assert [run.info.status for run in get_runs()] == ["FINISHED"] * 2


@select_commands("ui")
def test_ui_command_starts_mlflow(command, endow, monkeypatch):
    started_commands = []

    def record_command(executable, arguments, environment):
        started_commands.append(arguments[1:4])
        return 0

    monkeypatch.setattr("os.execve", record_command)
    endow(*command)
    assert started_commands == [["-m", "mlflow", "server"]]
