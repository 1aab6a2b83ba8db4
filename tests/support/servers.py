"""Real servers on loopback."""

import contextlib
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from support import SMOLLM, WHISPER

PROGRAMS = Path(sys.executable).parent


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as server_socket:
        return server_socket.getsockname()[1]


def wait_for(condition, description, timeout=180):
    deadline = time.monotonic() + timeout
    while not condition():
        assert time.monotonic() < deadline, f"timed out after {timeout} s waiting for {description}"
        time.sleep(0.05)


def is_listening(port):
    with socket.socket() as client_socket:
        return client_socket.connect_ex(("127.0.0.1", port)) == 0


@contextlib.contextmanager
def run_server(command, port, log, **options):
    with Path(log).open("wb") as log_file:
        process = subprocess.Popen(command, stdout=log_file, stderr=log_file, start_new_session=True, **options)
    try:
        wait_for(lambda: is_listening(port) or process.poll() is not None, command)
        assert process.poll() is None, Path(log).read_text()
        yield process
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@pytest.fixture(scope="module")
def transformers_server(tmp_path_factory):
    """The base URL of `transformers serve`, which loads whichever model a request names."""
    from huggingface_hub import snapshot_download

    for name in (SMOLLM, WHISPER):
        snapshot_download(name, allow_patterns=["*.json", "*.txt", "model.safetensors"], ignore_patterns=["onnx/*"])
    port, log = find_free_port(), tmp_path_factory.mktemp("serve") / "log"
    command = [PROGRAMS / "transformers", "serve", "--host", "127.0.0.1", "--port", str(port), "--dtype", "float32"]
    with run_server(command, port, log, env=os.environ | {"HF_HUB_OFFLINE": "1"}):
        yield f"http://127.0.0.1:{port}/v1"


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    executable = shutil.which("chromium") or shutil.which("google-chrome")
    if not executable:
        pytest.skip("needs chromium on PATH")
    flags = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--mute-audio"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=flags)
