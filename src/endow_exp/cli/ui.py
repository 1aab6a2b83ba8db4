"""`endow ui`."""

import os
import socket
import sys

from endow_exp.cli.arguments import create_parser
from endow_exp.core.errors import EndowError

_HOST = "127.0.0.1"
_MAX_PORT = 65535


def main(arguments: list[str]) -> int:
    parser = create_parser("ui")
    parser.add_argument("--port", type=int, default=5000, help="the port to listen on (default: 5000)")
    port = parser.parse_args(arguments).port

    from endow_exp.core.redaction import redact_secrets
    from endow_exp.tracking.store import (
        create_client,
        resolve_tracking_uri,
        translate_mlflow_errors,
        update_artifact_locations,
    )
    from endow_exp.tracking.ui_route import find_runs_route

    uri = resolve_tracking_uri()
    if uri.startswith("http"):
        print(f"The runs are on a server, which has its own UI: {redact_secrets(uri)}")
        return 0
    with translate_mlflow_errors(uri):
        route = find_runs_route(create_client(uri, create=False))
        update_artifact_locations(uri)
    _check_port(port)
    print(f"MLflow is starting, and Ctrl-C stops it. The runs are at\nhttp://{_HOST}:{port}/{route}", flush=True)
    command = [sys.executable, "-m", "mlflow", "server", "--host", _HOST, "--port", str(port), "--workers", "1"]
    # The URI is passed in the environment, because other users can read a database password in a command line.
    variables = {"MLFLOW_BACKEND_STORE_URI": uri, "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    return os.execve(sys.executable, [*command, "--uvicorn-opts", "--log-level warning"], os.environ | variables)


def _check_port(port: int) -> None:
    if not 1 <= port <= _MAX_PORT:
        raise EndowError(f"--port is {port}; expected a number from 1 to {_MAX_PORT}")
    try:
        socket.create_server((_HOST, port)).close()
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else str(error)
        raise EndowError(f"cannot listen on port {port} ({cause}); choose another with --port") from error
