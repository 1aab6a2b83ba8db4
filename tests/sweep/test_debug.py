"""The --debug flag: debug logs, tracebacks and the redaction of both."""

import logging
import sys
from pathlib import Path

import pytest
from support import FAKE_MODEL_ARGS, PRECOMPUTED_TRANSCRIPT_ARGS
from support.processes import start_process, wait_for_exit_code

from endow_exp.cli import COMMANDS, main

SECRET = "sk-planted-7d1e09b3a4"
JOB_ARGS = [*PRECOMPUTED_TRANSCRIPT_ARGS, *FAKE_MODEL_ARGS]
PLUGIN_ARGS = [*JOB_ARGS, "+cleaner._target_=leaky.Cleaner"]
PLUGIN = """
import logging, os
from endow_exp.core.errors import EndowError

class Cleaner:
    def __init__(self, failing_method, error_type):
        self.failing_method = failing_method
        self.error_type = {"expected": EndowError, "unexpected": RuntimeError}[error_type]

    def check(self):
        if self.failing_method == "check":
            self.raise_error()

    def clean(self, texts):
        self.raise_error()

    def raise_error(self):
        secret = os.environ["SERVICE_API_KEY"]
        logging.getLogger("endow_exp.plugin").debug("sending %s", secret)
        raise self.error_type("the service " + "failed") from ConnectionError("rejected " + secret)
"""
REDACTED_CAUSE = "ConnectionError: rejected ${oc.env:SERVICE_API_KEY}"


@pytest.fixture
def leaky_plugin(working_directory, monkeypatch):
    Path("leaky.py").write_text(PLUGIN)
    monkeypatch.setenv("SERVICE_API_KEY", SECRET)
    yield
    sys.modules.pop("leaky", None)


@pytest.mark.parametrize(
    "arguments",
    [["--debug", "cache", "prune"], ["cache", "--debug", "prune"], ["cache", "prune", "--debug"]],
)
def test_flag_is_accepted_in_any_position(endow, arguments):
    stderr = endow(*arguments, fails="prune has no filter").err
    assert "Traceback" in stderr
    assert stderr.splitlines()[-1].startswith("error: prune has no filter")


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_documents_the_flag(command, capsys):
    with pytest.raises(SystemExit):
        main([command, "--debug", "--help"])
    assert "--debug" in capsys.readouterr().out


def test_debug_logs_go_to_stderr_only_with_the_flag(endow):
    debug_result = endow("data", "--debug", *JOB_ARGS)
    result = endow("data", *JOB_ARGS)
    assert "DEBUG endow_exp.config.component_loader: loading task" in debug_result.err
    assert (result.out, result.err) == (debug_result.out, "")
    assert not logging.getLogger("endow_exp").handlers


def test_invalid_override_prints_the_cause_from_hydra(endow):
    assert "MissingConfigException" in endow("plan", "--debug", "cleaner=noun", fails="unknown option").err


@pytest.mark.parametrize("failing_method", ["check", "clean"])
def test_expected_error_prints_its_redacted_cause_only_with_the_flag(endow, leaky_plugin, failing_method):
    command = ["run", "-m", *PLUGIN_ARGS, f"+cleaner.failing_method={failing_method}", "+cleaner.error_type=expected"]
    assert "rejected" not in endow(*command, fails="error: the service failed").err
    stderr = endow(*command, "--debug", fails="error: the service failed").err
    assert "in raise_error" in stderr
    assert REDACTED_CAUSE in stderr
    assert stderr.count("sending ${oc.env:SERVICE_API_KEY}") == 1
    assert SECRET not in stderr


@pytest.mark.parametrize("failing_method", ["check", "clean"])
def test_unexpected_error_prints_a_redacted_traceback_without_the_flag(leaky_plugin, capsys, failing_method):
    assert (
        main(["run", *PLUGIN_ARGS, f"+cleaner.failing_method={failing_method}", "+cleaner.error_type=unexpected"]) == 1
    )
    stderr = capsys.readouterr().err
    assert "RuntimeError: the service failed" in stderr
    assert REDACTED_CAUSE in stderr
    assert SECRET not in stderr


def test_flag_applies_to_jobs_in_other_processes(leaky_plugin):
    overrides = ["+cleaner.failing_method=clean", "+cleaner.error_type=expected", "launcher=joblib"]
    assert wait_for_exit_code(start_process("run", "--debug", *PLUGIN_ARGS, *overrides, log="log")) == 1
    output = Path("log").read_text()
    assert REDACTED_CAUSE in output
    assert SECRET not in output
