"""What a command costs when everything is cached, and the analysis of 84 runs."""

import shutil
import sys
import tempfile
from pathlib import Path

from benchmarks.measurement import CLEANERS, DATA, ENDOW, print_header, print_row, time_call, time_command
from benchmarks.scale import FAKE_PIPELINE_ARGS

OPEN_STORE_SCRIPT = "import mlflow; mlflow.MlflowClient('sqlite:///mlruns/mlflow.db').search_experiments()"


def benchmark_cached_jobs(directory):
    job = [
        ENDOW,
        "run",
        "-m",
        "asr=whisper_tiny",
        "asr.window=speech",
        "model.name=google/flan-t5-small",
        "noise.rooms=2",
    ]
    sweep = [*job, f"cleaner={','.join(CLEANERS)}"]
    time_command(*sweep, directory=directory)

    def measure_min_seconds(*command):
        return min(time_command(*command, directory=directory)[0] for _ in range(2))

    mlflow_seconds, job_seconds, sweep_seconds = (
        measure_min_seconds(sys.executable, "-c", OPEN_STORE_SCRIPT),
        measure_min_seconds(*job, "cleaner=nouns"),
        measure_min_seconds(*sweep),
    )
    print_row("Importing MLflow and opening its store", mlflow_seconds, "")
    print_row("A cached job, with its report", job_seconds, f"{job_seconds / mlflow_seconds:.2f}x that")
    print_row("Each further job of a sweep", (sweep_seconds - job_seconds) / 6, "")
    print_row("`endow --help`", measure_min_seconds(ENDOW, "--help"), "")


def benchmark_analysis(directory):
    from playwright.sync_api import sync_playwright

    for task, path in {"qmsum": "qmsum/test", "qaconv": "qaconv/court", "mrda": "mrda/test"}.items():
        grid = ["-m", *FAKE_PIPELINE_ARGS, "model.salt=1,2,3,4", f"cleaner={','.join(CLEANERS)}"]
        time_command(
            ENDOW, "run", *grid, f"task={task}", f"task.path={DATA / path}", "task.limit=1", directory=directory
        )
    print_row(
        "`endow analyze` on 84 runs", time_command(ENDOW, "analyze", "--experiment=endow", directory=directory)[0], ""
    )
    report = Path(directory, "results/report.html")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        load_seconds, _ = time_call(lambda: page.goto(report.as_uri(), wait_until="domcontentloaded"))
        render_seconds, _ = time_call(page.wait_for_selector, "#section3 .point")
    print_row("Opening their report", load_seconds, f"{report.stat().st_size / 1e6:.1f} MB")
    print_row("The same, until its last plot is drawn", load_seconds + render_seconds, "")


def main():
    print_header("What", "Seconds", "")
    for run_benchmark in (benchmark_cached_jobs, benchmark_analysis):
        with tempfile.TemporaryDirectory() as directory:
            run_benchmark(directory)


if __name__ == "__main__":
    main()
