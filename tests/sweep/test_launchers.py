"""GPU assignment, environment and cancellation under the Ray and submitit launchers."""

import json
import os
import secrets
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from support import API_JOB_ARGS, get_runs
from support.processes import assert_process_succeeds, start_process, wait_for_exit_code
from support.servers import PROGRAMS, find_free_port, run_server, wait_for

from endow_exp.execution.ray_cluster import DriverEnvironment
from endow_exp.sweep import submitit_launcher
from endow_exp.sweep.submitit_launcher import JobSupervisor

SWEEP_ARGS = ["run", "-m", *API_JOB_ARGS, "+cleaner._target_=probe.Cleaner"]
PLUGIN = """
import os, pathlib, time

class Cleaner:
    def __init__(self, action):
        self.action = action

    def clean(self, texts):
        pathlib.Path(f"gpus-{self.action}").write_text(os.environ["CUDA_VISIBLE_DEVICES"])
        if self.action == "crash":
            os._exit(1)
        while self.action == "wait" and not pathlib.Path("resume").exists():
            time.sleep(0.1)
        return list(texts)
"""
SLURM_COMMANDS = {
    "sbatch": "echo 'Submitted batch job 7'",
    "srun": "true",
    "scancel": 'echo "$@" >> canceled',
    "sacct": "echo 'JobID|State'; for job in 7_0 7_1; do "
    'if grep -qs $job canceled; then echo "$job|$CANCELLED_STATE"; else echo "$job|RUNNING"; fi; done',
}


@pytest.mark.parametrize(("state", "active_count"), [("CANCELLED by 0", 0), ("RUNNING", 2), ("SUSPENDED", 2)])
def test_an_interrupt_cancels_the_slurm_array(tmp_path, monkeypatch, capsys, state, active_count):
    submitit = pytest.importorskip("submitit")
    for name, script in SLURM_COMMANDS.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.setenv("CANCELLED_STATE", state)
    monkeypatch.setattr(submitit.SlurmJob, "watcher", submitit.slurm.slurm.SlurmInfoWatcher())
    monkeypatch.setattr(submitit_launcher, "_CANCEL_TIMEOUT_SECONDS", 0)
    supervisor = JobSupervisor()

    def interrupt_when_idle(frame, event, argument):
        if event == "c_call" and argument.__name__ == "sleep" and frame.f_code.co_name == "wait_for_jobs":
            raise KeyboardInterrupt

    with supervisor.supervise_submissions():
        executor = submitit.AutoExecutor("logs", cluster="slurm")
        sys.setprofile(interrupt_when_idle)  # Python removes it when it raises
        with pytest.raises(KeyboardInterrupt):
            executor.map_array(abs, [1, 2])
    assert Path("canceled").read_text().split() == ["7_1", "7_0"]
    assert len(supervisor.active_jobs) == active_count
    assert ("scancel 7_0 7_1" in capsys.readouterr().err) == bool(active_count)


def test_jobs_that_could_not_be_canceled_stay_running(working_directory):
    from endow_exp.sweep.parent_run import open_parent_run
    from endow_exp.tracking.store import resolve_tracking_uri
    from endow_exp.tracking.tracker import KIND_TAG, SWEEP_TAG, Tracker

    def interrupt_sweep():
        tracker = Tracker(resolve_tracking_uri(), "endow")
        with open_parent_run(tracker, "sweep", 1, has_active_jobs=lambda: True) as sweep_id:
            tracker.start_run("job", {KIND_TAG: "job", SWEEP_TAG: sweep_id})
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupt_sweep()
    assert [run.info.status for run in (*get_runs(), *get_runs("sweep"))] == ["RUNNING", "KILLED"]


@pytest.mark.stress
def test_a_crashed_submitit_job_leaves_the_others_running_until_an_interrupt(working_directory, api):
    Path("probe.py").write_text(PLUGIN)
    arguments = [*SWEEP_ARGS, "+cleaner.action=crash,wait", "launcher=slurm_local"]
    process = start_process(*arguments, log="log", CUDA_VISIBLE_DEVICES="4,5")
    try:
        wait_for(
            lambda: len(list(working_directory.glob("gpus-*"))) == 2 or not process.is_alive(), "both jobs to start"
        )
        process.join(18)  # submitit waits 15 s for the result of a crashed job
        assert [run.info.status for run in get_runs()] == ["RUNNING", "RUNNING"], Path("log").read_text()
        os.kill(process.pid, signal.SIGINT)
        assert wait_for_exit_code(process, timeout=30) == 130
    finally:
        Path("resume").touch()
    assert [run.info.status for run in (*get_runs(), *get_runs("sweep"))] == ["KILLED"] * 3
    assert [Path(f"gpus-{action}").read_text() for action in ("crash", "wait")] == ["4,5", "5,4"]


def test_the_driver_environment_replaces_that_of_the_cluster(monkeypatch):
    monkeypatch.setattr(os, "environ", {"MLFLOW_TRACKING_URI": "driver", "MY_KEY": "s3cret", "OTHER_KEY": "x"})
    environment = DriverEnvironment.capture_variables(["MY_KEY", "MY_URL"])
    monkeypatch.setattr(os, "environ", {"ENDOW_CACHE_URL": "cluster", "MY_URL": "cluster", "PATH": "/bin"})
    environment.apply_variables()
    assert os.environ == {"MLFLOW_TRACKING_URI": "driver", "MY_KEY": "s3cret", "PATH": "/bin"}
    assert "s3cret" not in repr(environment)


def test_a_ray_cluster_with_remote_nodes_is_refused_with_sqlite(endow, api, monkeypatch):
    ray = pytest.importorskip("ray")
    node = {"Alive": True, "NodeManagerHostname": "another-host", "Resources": {"CPU": 1}}
    monkeypatch.setattr(ray, "is_initialized", lambda: True)
    monkeypatch.setattr(ray, "nodes", lambda: [node])
    endow("run", *API_JOB_ARGS, "launcher=ray", fails="SQLite is not safe between machines")


@pytest.fixture
def gpu_cluster():
    """A running cluster with two logical GPUs, and without the test's keys, store and cache in its environment."""

    port = find_free_port()
    with tempfile.TemporaryDirectory(prefix="ray") as directory:  # its sockets need a short path
        variables = {"RAY_TMPDIR": directory, "RAY_AUTH_TOKEN": secrets.token_hex()}
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("OPENAI_", "ENDOW_"))}
        environment = inherited | variables | {"CUDA_VISIBLE_DEVICES": "0,1"}
        command = [PROGRAMS / "ray", "start", "--head", "--block", "--node-ip-address=127.0.0.1", f"--port={port}"]
        command += ["--num-cpus=3", "--num-gpus=2", "--include-dashboard=false", "--disable-usage-stats"]
        log = Path(directory, "log")
        with run_server(command, port, log, env=environment, cwd=directory, stdin=subprocess.DEVNULL):
            wait_for(lambda: any(Path(directory).glob("ray/session_*/sockets/raylet")), "the raylet")
            yield variables | {"RAY_ADDRESS": f"127.0.0.1:{port}"}


@pytest.mark.stress
def test_ray_tasks_get_a_gpu_each_and_the_environment_of_the_driver(working_directory, api, gpu_cluster):
    Path("probe.py").write_text(PLUGIN)
    key = "sk-" + os.urandom(12).hex()
    variables = gpu_cluster | {"OPENAI_API_KEY": key, "ENDOW_CACHE_DIR": str(working_directory / "cache")}
    process = start_process(*SWEEP_ARGS, "+cleaner.action=wait,return", "launcher=ray", log="log", **variables)
    wait_for(lambda: len(list(working_directory.glob("gpus-*"))) == 2 or not process.is_alive(), "both jobs to start")
    Path("resume").touch()
    assert_process_succeeds(process)
    assert sorted(path.read_text() for path in working_directory.glob("gpus-*")) == ["0", "1"]
    assert {request["headers"]["Authorization"] for request in api.requests} == {f"Bearer {key}"}
    assert {run.data.params["cache.dir"] for run in get_runs()} == {str(working_directory / "cache")}
    files = [
        path
        for root in (working_directory, Path(gpu_cluster["RAY_TMPDIR"]))
        for path in root.rglob("*")
        if path.is_file()
    ]
    assert [path for path in files if key.encode() in path.read_bytes()] == []


@pytest.mark.stress
def test_ray_workers_get_a_gpu_each(gpu_cluster):
    code = """
import json, os
from endow_exp.cache.codecs import create_json_codec
from endow_exp.execution.backend import Batch
from endow_exp.execution.ray_backend import RayBackend
from endow_exp.execution.stage import FunctionStage

backend = RayBackend()
backend.check()
stage = FunctionStage("asr", 1, lambda inputs: [os.environ["CUDA_VISIBLE_DEVICES"]], create_json_codec())
batches = iter([Batch(["key"], [0])] * 4)
print(json.dumps([gpu_id for _, outputs in backend.run_batches(stage, batches) for gpu_id in outputs]))
"""
    output = subprocess.check_output([sys.executable, "-c", code], env=os.environ | gpu_cluster, text=True)
    assert set(json.loads(output)) == {"0", "1"}
