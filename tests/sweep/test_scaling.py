"""Sweeps that run in parallel or are interrupted: the results equal a serial sweep's, and no work is repeated."""

import contextlib
import os
import random
import secrets
import shutil
import signal
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

import pytest
from support import API_JOB_ARGS, EXAMPLES, batch_log, get_runs
from support.docs import get_code_block
from support.processes import (
    STRESS_ROUNDS,
    assert_process_succeeds,
    run_concurrent_jobs,
    start_process,
    wait_for_exit_code,
)
from support.servers import PROGRAMS, find_free_port, wait_for

KILL_COUNT = int(os.environ.get("STRESS_KILLS", "2"))
BATCH_SECONDS = 0.1


@pytest.fixture(scope="module")
def serial_result(tmp_path_factory):
    with contextlib.chdir(tmp_path_factory.mktemp("serial")):
        result = batch_log.run_sweep()
    assert set(result.points_by_cleaner) == {"none", "fillers"}
    assert all(result.item_count_by_stage.values())
    return result


def get_launcher_overrides(launcher):
    if launcher == "ray":
        return ["launcher=ray", "+hydra.launcher.ray.init.num_cpus=2", "hydra.launcher.ray.init.address=local"]
    return [f"launcher={launcher}"]


@pytest.mark.parametrize("launcher", ["joblib", "slurm_local"])
def test_parallel_jobs_send_each_api_request_once(working_directory, api, launcher):
    command = ["run", "-m", *API_JOB_ARGS, "seed=1,2", "cache.dir=cache", *get_launcher_overrides(launcher)]
    assert_process_succeeds(start_process(*command, log="log"))
    assert [run.info.status for run in get_runs()] == ["FINISHED"] * 2
    assert len(api.requests) == 21


@pytest.mark.stress
@pytest.mark.parametrize("launcher", ["joblib", "slurm_local", "ray"])
def test_launcher_gives_the_points_and_item_counts_of_a_serial_sweep(serial_result, working_directory, launcher):
    assert batch_log.run_sweep(*get_launcher_overrides(launcher)) == serial_result


@pytest.fixture
def ray_cluster(working_directory):
    """The two-node cluster of the docs. Yields its address, and the environment variables that give access to it."""
    import psutil

    port = find_free_port()
    with tempfile.TemporaryDirectory(prefix="ray") as ray_directory:  # Unix sockets need a short path
        access_variables = {"RAY_TMPDIR": ray_directory, "RAY_AUTH_TOKEN": secrets.token_hex()}
        environment = os.environ | access_variables
        environment["RAY_PORT"] = str(port)
        environment["BATCH_LOG"] = str(batch_log.BATCH_LOG.resolve())
        environment["PATH"] = f"{PROGRAMS}:{os.environ['PATH']}"
        try:
            with Path("ray.log").open("w") as log_file:
                command = ["bash", "-ec", get_code_block("scaling.md", "ray")]
                subprocess.run(command, env=environment, check=True, stdout=log_file, stderr=log_file)
            yield f"127.0.0.1:{port}", access_variables
        finally:
            for process in psutil.process_iter():  # `ray stop` would also stop the developer's cluster
                with contextlib.suppress(psutil.Error):
                    if process.environ().get("RAY_TMPDIR") == ray_directory:
                        process.kill()


@pytest.mark.stress
def test_ray_cluster_requires_its_token_and_repeats_only_the_batch_of_a_killed_worker(serial_result, ray_cluster):
    address, access_variables = ray_cluster
    overrides = ["workers=ray", f"workers.address={address}"]
    assert wait_for_exit_code(batch_log.start_sweep(*overrides, RAY_TMPDIR=access_variables["RAY_TMPDIR"])) == 1
    assert "needs its token" in Path("log").read_text()

    batch_log.block_next_batch("asr")
    process = batch_log.start_sweep(*overrides, **access_variables)
    wait_for(lambda: batch_log.get_blocked_pids() or not process.is_alive(), "an ASR batch to block")
    (worker_pid,) = batch_log.get_blocked_pids()
    assert worker_pid != process.pid
    lost_batch = batch_log.read_logged_batches("asr", worker_pid)[-1]
    os.kill(worker_pid, signal.SIGKILL)
    assert_process_succeeds(process)
    result = batch_log.read_sweep_result()
    assert result.points_by_cleaner == serial_result.points_by_cleaner
    assert Counter(result.item_count_by_stage) == Counter(serial_result.item_count_by_stage) + Counter(
        asr=lost_batch.size
    )


def test_sigkill_at_a_random_time_loses_at_most_one_batch_of_each_stage(serial_result, working_directory):
    rng, max_lost_counts = random.Random(0), Counter()
    for _ in range(KILL_COUNT):
        process = batch_log.start_sweep(BATCH_SECONDS=str(BATCH_SECONDS))
        wait_until_computing(process)
        time.sleep(rng.uniform(0, 5 * BATCH_SECONDS))
        process.kill()
        process.join()
        for stage in batch_log.LOGGED_STAGES:
            if batches := batch_log.read_logged_batches(stage, process.pid):
                max_lost_counts[stage] += batches[-1].size
    assert max_lost_counts
    result = batch_log.run_sweep()
    assert result.points_by_cleaner == serial_result.points_by_cleaner
    for stage, serial_count in serial_result.item_count_by_stage.items():
        assert serial_count <= result.item_count_by_stage[stage] <= serial_count + max_lost_counts[stage]


def wait_until_computing(process):
    def has_started_a_batch():
        return any(batch_log.read_logged_batches(stage, process.pid) for stage in (*batch_log.LOGGED_STAGES, "model"))

    wait_for(lambda: has_started_a_batch() or not process.is_alive(), "the first batch")


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM])
def test_signal_marks_the_runs_killed_and_the_same_command_resumes(endow, api, signal_number):
    command = ["run", "-m", *API_JOB_ARGS, "model.concurrency=1", "cleaner=none,fillers"]
    api.fault = lambda prompt, count: time.sleep(60) if count == 11 else None
    process = start_process(*command, log="log")
    wait_for(lambda: len(api.requests) == 11, "the request that hangs")
    os.kill(process.pid, signal_number)
    assert wait_for_exit_code(process, timeout=30) == 130
    assert [run.info.status for run in (*get_runs(), *get_runs("sweep"))] == ["KILLED", "KILLED"]
    endow(*command)
    assert len(api.requests) == len({request["prompt"] for request in api.requests}) + 1


@pytest.mark.stress
@pytest.mark.parametrize("round_index", range(STRESS_ROUNDS))
def test_eight_concurrent_jobs_create_one_store_and_one_cache(api, tmp_path, monkeypatch, round_index):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    run_concurrent_jobs(8, "new", ENDOW_CACHE_DIR="cache")
    assert [run.info.status for run in get_runs()] == ["FINISHED"] * 8
    assert len({run.info.experiment_id for run in get_runs()}) == 1
    assert len(api.requests) == 21
