import contextlib
import os
import shutil
import sys
from typing import NamedTuple

import absl.logging
import pytest
from hypothesis import settings
from support import EXAMPLES, SHARED

from endow_exp.cache.store import Store
from endow_exp.cli import main
from endow_exp.execution.executor import CachingExecutor

pytest_plugins = ["support.api", "support.format_1", "support.servers"]

# A GPU would change precisions, and so completions and cache keys. `make test-gpu` does not load this file.
os.environ["CUDA_VISIBLE_DEVICES"] = ""

# absl, which rouge_score imports, closes its stream whenever logging is reconfigured, unless that is a standard stream.
# It would close the file that pytest captures into.
absl.logging.get_absl_handler().python_handler.stream = sys.__stderr__

settings.register_profile("seeded", derandomize=True, max_examples=150, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_runtest_setup(item):
    if item.get_closest_marker("shared") and not SHARED.is_dir():
        pytest.skip(f"the real data is not at {SHARED}")


@pytest.fixture(scope="session", autouse=True)
def isolated_environment(tmp_path_factory):
    """Hide the developer's API keys, servers and cache from every test."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(
                ("OPENAI_", "AZURE_OPENAI_", "LLM_SERVER_", "ENDOW_", "MLFLOW_TRACKING_", "RAY_ADDRESS")
            ):
                patch.delenv(name)
        patch.setenv("ENDOW_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield


class CommandResult(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture(scope="session")
def empty_store(tmp_path_factory):
    from endow_exp.tracking.store import create_client

    database_path = tmp_path_factory.mktemp("store") / "mlflow.db"
    create_client(f"sqlite:///{database_path}", create=True)
    return database_path


@pytest.fixture
def working_directory(tmp_path, monkeypatch, empty_store):
    """A working directory with the examples, and an empty MLflow store, whose schema is slow to create."""
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    (tmp_path / "mlruns").mkdir()
    shutil.copy(empty_store, tmp_path / "mlruns")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.path", list(sys.path))
    return tmp_path


@pytest.fixture
def endow(working_directory, capsys):
    """Run `endow` in this process. It must succeed, or, if `fails` is given, fail with that text on stderr."""

    def run_command(*arguments, fails=None):
        capsys.readouterr()
        result = CommandResult(main([str(argument) for argument in arguments]), *capsys.readouterr())
        assert bool(result.status) == (fails is not None), result.out + result.err
        assert (fails or "") in result.err
        assert "--debug" in arguments or "Traceback" not in result.err
        return result

    return run_command


@pytest.fixture
def cache(tmp_path):
    with contextlib.closing(Store(tmp_path / "cache")) as store:
        yield CachingExecutor(store)
