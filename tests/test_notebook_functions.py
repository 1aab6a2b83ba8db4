import subprocess
import sys

import pytest

import endow_exp


def test_public_functions_return_the_documented_values():
    assert endow_exp.wer(["the cat sat", "on the mat"], ["the hat sat", "on the mat"]) == pytest.approx(1 / 6)
    assert endow_exp.repair("The cat sat down.", "The hat sits down.", "nouns") == "The cat sits down."
    assert endow_exp.auc([0, 0.5, 1], [1, 1, 0]) == 0.75
    assert endow_exp.ntp([0, 1], [0.8, 0.2], [1.0, 0.6]) == pytest.approx(0.5)
    assert endow_exp.ces([0, 0.5], [1, 0.5], [0, 0.25], [1, 0.75]) == pytest.approx(0.5, abs=1e-5)


def test_auc_and_list_command_do_not_import_large_libraries():
    code = (
        "import sys, endow_exp, endow_exp.cli; endow_exp.auc([0, 1], [1, 0]); endow_exp.cli.main(['list']);"
        "assert not {'torch', 'mlflow', 'hydra', 'pandas'} & set(sys.modules)"
    )
    process = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert process.returncode == 0, process.stderr
