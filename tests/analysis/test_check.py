"""`endow check`, and the recipe of docs/ci.md."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from support import FAKE_MODEL_ARGS, ROOT, create_mlflow_client, get_runs
from support.parcel_calls import PARCEL_ARGS, write_parcel_calls

from endow_exp.cli import main


@pytest.fixture
def run_table(endow):
    def run_job(garbled_indices_by_system, *overrides):
        write_parcel_calls("calls.csv", garbled_indices_by_system)
        endow("run", *PARCEL_ARGS, "task.path=calls.csv", *overrides)
        return get_runs()[-1].info.run_id

    return run_job


def test_exit_status_is_the_verdict_or_2_for_an_error(run_table, capsys):
    run_id = run_table({"elm": range(0), "<b>oak|[x](y)": range(30), "ash": range(8)})
    assert main(["check"]) == 1
    assert r"| \<b\>oak\|\[x\](y) |" in capsys.readouterr().out
    assert main(["check", "--level", "elm"]) == 0
    assert main(["check", run_id[:8], "--level", "elm", "--level", "ash"]) == 3
    assert main(["check", "--loss", "0.5"]) == 0
    capsys.readouterr()
    for arguments in (["--level", "-5dB"], ["--loss", "5"], ["0000"], ["--baseline", ""]):
        assert main(["check", *arguments]) == 2
    create_mlflow_client().set_terminated(run_id, "FAILED")
    assert main(["check"]) == 2
    output = capsys.readouterr()
    assert output.out == ""
    assert "is incomplete" in output.err


def test_baseline_is_compared_by_instance_and_other_data_is_refused(run_table, capsys):
    baseline_id = run_table({"elm": range(0), "oak": range(10)})
    run_table({"oak": range(10)})
    assert main(["check", "--baseline", baseline_id, "--level", "oak"]) == 0
    run_table({"oak": range(10)}, "task.limit=60")
    assert main(["check", "--baseline", baseline_id]) == 2
    assert "the baseline has other data" in capsys.readouterr().err


def test_documented_recipe_fails_on_a_planted_regression(working_directory):
    write_parcel_calls("eval/released.csv", {"v1": range(5)})
    write_parcel_calls("eval/candidate.csv", {"v2": range(35)})
    recipe = re.search(r"<!-- recipe -->\n```bash\n(.*?)```", (ROOT / "docs/ci.md").read_text(), re.DOTALL)[1]
    program = shlex.quote(str(Path(sys.executable).with_name("endow")))
    wrapper = f'endow() {{ [ "$1" != run ] || set -- "$@" {shlex.join(FAKE_MODEL_ARGS)}; {program} "$@"; }}\n'
    environment = os.environ | {"GITHUB_STEP_SUMMARY": "step.md"}
    process = subprocess.run(["bash", "-c", wrapper + recipe], env=environment, capture_output=True, text=True)
    assert process.returncode == 1, process.stderr
    assert re.search(r"\| v2 \| v1 \|.*\| 26\.1% .*\| fail \|", Path("step.md").read_text())
