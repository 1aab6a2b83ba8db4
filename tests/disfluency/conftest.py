import sys

import pytest


@pytest.fixture
def working_directory(tmp_path, monkeypatch):
    """An empty working directory. `endow data` opens no MLflow store, whose schema takes seconds to create."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.path", list(sys.path))
    return tmp_path
