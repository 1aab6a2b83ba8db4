"""Jobs against the PostgreSQL cache and the MLflow server that docs/scaling.md sets up."""

import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest
from support import API_JOB_ARGS, get_runs
from support.docs import get_code_block
from support.processes import STRESS_ROUNDS, run_concurrent_jobs
from support.servers import PROGRAMS, find_free_port, run_server

JOB_COUNT = 8 if STRESS_ROUNDS > 1 else 3


@pytest.fixture(scope="module")
def team_servers():
    """Yields the environment variables of a client, and the process of the MLflow server."""
    postgres_directories = sorted(Path("/usr/lib/postgresql").glob("*/bin"))
    search_path = ":".join(map(str, [PROGRAMS, os.environ["PATH"], *postgres_directories[-1:]]))
    if not shutil.which("initdb", path=search_path):
        pytest.skip("needs PostgreSQL")
    tracking_port = find_free_port()
    variables = {"PGPORT": str(find_free_port()), "TRACKING_PORT": str(tracking_port), "PGPASSWORD": "a-test-password"}
    with tempfile.TemporaryDirectory() as directory:
        Path(directory).chmod(0o777)
        options = {"cwd": directory, "env": os.environ | variables | {"PATH": search_path}}
        postgres_options = options | {"check": True, "user": "nobody" if os.geteuid() == 0 else None}
        subprocess.run(["bash", "-ec", get_code_block("scaling.md", "postgres")], **postgres_options)
        try:
            variables |= read_client_variables(options)
            Path(directory, "team/artifacts").mkdir()
            command = ["bash", "-ec", get_code_block("scaling.md", "mlflow")]
            with run_server(command, tracking_port, Path(directory, "log"), **options) as tracking_server:
                yield variables, tracking_server
        finally:
            subprocess.run(["bash", "-c", "pg_ctl stop --pgdata team/postgres --mode immediate"], **postgres_options)


def read_client_variables(options):
    output = subprocess.check_output(
        ["bash", "-ec", get_code_block("scaling.md", "client") + "env"], text=True, **options
    )
    return dict(
        line.split("=", 1) for line in output.splitlines() if line.startswith(("MLFLOW_TRACKING_", "ENDOW_CACHE_URL"))
    )


@pytest.fixture
def tracking_server(team_servers, monkeypatch):
    """Configures this process as a client of both servers."""
    variables, process = team_servers
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    return process


@pytest.mark.parametrize("round_index", range(STRESS_ROUNDS))
def test_concurrent_jobs_share_the_servers(tracking_server, api, endow, round_index):
    experiment = f"team{round_index}"
    run_concurrent_jobs(JOB_COUNT, experiment)
    assert [run.info.status for run in get_runs()] == ["FINISHED"] * JOB_COUNT * (round_index + 1)
    assert len(api.requests) == 21
    endow("analyze", "--experiment", experiment)
    assert len(Path("results/summary.csv").read_text().splitlines()) == 1 + JOB_COUNT * 3
    assert "Removed 0 damaged" in endow("cache", "verify").out


def test_tracking_server_outage_loses_no_result(tracking_server, api, endow, monkeypatch):
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
    api.fault = lambda prompt, count: os.killpg(tracking_server.pid, signal.SIGKILL) if count == 1 else None
    endow("run", *API_JOB_ARGS, fails="computed results are cached")
    monkeypatch.delenv("MLFLOW_TRACKING_URI")
    assert "All from the cache" in endow("run", *API_JOB_ARGS).out
