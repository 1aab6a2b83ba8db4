"""Timing, peak memory and table rows."""

import os
import resource
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

DATA = Path(os.environ.get("ENDOW_BENCH_DATA", Path(__file__).parents[2] / "shared/data")).resolve()
ENDOW = str(Path(sys.executable).parent / "endow")
FAKE_CONFIG_ARGS = ("--config-dir", Path(__file__).parent / "fakes")
SMOLLM = "HuggingFaceTB/SmolLM2-135M-Instruct"
CLEANERS = ("nouns", "verbs", "adjs", "advs", "content", "noncontent", "ents")


def time_call(function, *arguments):
    start_time = time.perf_counter()
    result = function(*arguments)
    return time.perf_counter() - start_time, result


def run_in_subprocess(function, *arguments):
    """The result from a fresh process, and that process's peak memory in GB."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_call_with_peak_memory, function, *arguments).result()


def time_command(*command, directory):
    """Seconds and peak GB of a command that starts in `directory`, with its cache there."""
    environment = os.environ | {"ENDOW_CACHE_DIR": str(Path(directory, "cache"))}
    start_time = time.perf_counter()
    with Path(directory, "log").open("a") as log:
        process = subprocess.Popen(list(map(str, command)), cwd=directory, env=environment, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(Path(directory, "log").read_text()[-3000:])
    return time.perf_counter() - start_time, usage.ru_maxrss / 1e6


def print_header(*names):
    print_row(*names)
    print_row(*["---"] * len(names))


def print_row(*cells):
    print("|", " | ".join(f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)


def _call_with_peak_memory(function, *arguments):
    return function(*arguments), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
