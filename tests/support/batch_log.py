"""A sweep on the fake components that logs each batch, in whichever process the batch runs."""

from pathlib import Path
from typing import NamedTuple

from support import FAKE_PIPELINE_ARGS, get_artifact_path, get_runs
from support.processes import assert_process_succeeds, start_process

BATCH_LOG = Path("batches")
LOGGED_STAGES = ("tts", "asr")
_SWEEP_ARGS = ["run", "-m", *FAKE_PIPELINE_ARGS, "cleaner=none,fillers", "noise.snrs=[0]", "cache.dir=cache"]


class LoggedBatch(NamedTuple):
    size: int
    pid: int


class SweepResult(NamedTuple):
    points_by_cleaner: dict[str, str]
    item_count_by_stage: dict[str, int]


def start_sweep(*overrides, **environment):
    return start_process(*_SWEEP_ARGS, *overrides, log="log", BATCH_LOG=str(BATCH_LOG.resolve()), **environment)


def run_sweep(*overrides):
    assert_process_succeeds(start_sweep(*overrides))
    return read_sweep_result()


def read_sweep_result():
    """Return the points of each cleaner's last finished job, and the items of all sweeps in the working directory."""
    finished_runs = [run for run in get_runs() if run.info.status == "FINISHED"]
    return SweepResult(
        {run.data.tags["endow.cleaner"]: get_artifact_path(run, "points.csv").read_text() for run in finished_runs},
        {stage: sum(batch.size for batch in read_logged_batches(stage)) for stage in LOGGED_STAGES},
    )


def read_logged_batches(stage, pid=None):
    rows = [line.split() for line in BATCH_LOG.read_text().splitlines()] if BATCH_LOG.exists() else []
    batches = [LoggedBatch(int(size), int(batch_pid)) for batch_stage, size, batch_pid in rows if batch_stage == stage]
    return [batch for batch in batches if pid in (None, batch.pid)]


def block_next_batch(stage):
    """Make the first process that starts a batch of `stage` hang, so that a test can kill it mid-batch."""
    Path(f"block-{stage}").touch()


def get_blocked_pids():
    return [int(marker.suffix.removeprefix(".")) for marker in Path().glob("blocked.*")]
