"""Runs `endow` in child processes, forked from a server that has already imported the slow libraries."""

import multiprocessing
import os
import signal
import sys
import threading
from pathlib import Path

from support import API_JOB_ARGS

STRESS_ROUNDS = int(os.environ.get("STRESS_ROUNDS", "1"))

_context = multiprocessing.get_context("forkserver")
_context.set_forkserver_preload(["support.preloaded"])


def start_process(*arguments, log, **environment):
    """Append stdout and stderr to the file `log`. `environment` is added to the current environment."""
    process = _context.Process(target=_run_command, args=(arguments, Path.cwd(), log, os.environ | environment))
    process.start()
    return process


def wait_for_exit_code(process, timeout=240):
    process.join(timeout)
    process.kill()
    return process.exitcode


def assert_process_succeeds(process, log="log"):
    assert wait_for_exit_code(process) == 0, Path(log).read_text()


def run_concurrent_jobs(job_count, experiment, **environment):
    """Start `job_count` processes at once, whose jobs differ only in the seed, and assert that all succeed."""
    command = ["run", *API_JOB_ARGS, f"tracking.experiment={experiment}"]
    processes = [start_process(*command, f"seed={seed}", log="log", **environment) for seed in range(job_count)]
    for process in processes:
        assert_process_succeeds(process)


def _run_command(arguments, working_directory, log, environment):
    from endow_exp.cli import main

    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job inherits SIG_IGN
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(working_directory)
    log_descriptor = os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    for stream_descriptor in (1, 2):
        os.dup2(log_descriptor, stream_descriptor)
    exit_code = main(list(arguments))
    threading._shutdown()  # runs the exit hooks that stop joblib's workers, as interpreter shutdown does
    sys.exit(exit_code)
