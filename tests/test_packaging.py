"""The built wheel, run outside the checkout."""

import os
import subprocess
import sys

from support import PRECOMPUTED_TRANSCRIPT_ARGS, ROOT, get_runs


def test_the_wheel_runs_outside_the_checkout(working_directory, api, tmp_path_factory):
    install_directory = tmp_path_factory.mktemp("site")
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", install_directory],
        cwd=ROOT,
        check=True,
        capture_output=True,
    )
    subprocess.run(
        [sys.executable, "-m", "zipfile", "-e", next(install_directory.glob("*.whl")), install_directory], check=True
    )
    code = (
        "import sys; from endow_exp.cli import main; from endow_exp.config.options import CONFIG_DIRECTORY; "
        "print(CONFIG_DIRECTORY); sys.exit(main(['data']) or main(sys.argv[1:]))"
    )
    command = [
        sys.executable,
        "-c",
        code,
        "run",
        *PRECOMPUTED_TRANSCRIPT_ARGS,
        "model=gpt",
        "language.spacy_model=null",
    ]
    output = subprocess.check_output(command, env=os.environ | {"PYTHONPATH": str(install_directory)}, text=True)
    assert output.startswith(f"{install_directory}/endow_exp/conf\n")
    assert '"id": "plumber"' in output
    assert [run.info.status for run in (*get_runs(), *get_runs("sweep"))] == ["FINISHED"] * 2
