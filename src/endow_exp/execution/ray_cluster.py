"""The connection to a Ray cluster, its resources, and the environment that its processes need."""

import logging
import os
import socket
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from endow_exp.core.errors import EndowError, format_error

logger = logging.getLogger(__name__)

_STORAGE_PREFIXES = ("ENDOW_", "MLFLOW_TRACKING_")
_MAX_CAUSE_LENGTH = 80
_CREDENTIAL_VARIABLES = ("HF_TOKEN", "PGHOST", "PGPORT", "PGUSER", "PGPASSWORD", "PGSSLMODE")


@dataclass(frozen=True)
class DriverEnvironment:
    """Environment variables for a process of a running cluster, which does not inherit the driver's.

    It holds API keys. Send it as an argument of a remote call: Ray writes a `runtime_env` to its log files.
    """

    variables: dict[str, str] = field(repr=False)
    unset_names: frozenset[str]

    @classmethod
    def capture_variables(cls, extra_names: Iterable[str] = ()) -> DriverEnvironment:
        """Capture the variables that select the store and the cache, their credentials, and `extra_names`."""
        required_names = {*extra_names, *(name for name in os.environ if name.startswith(_STORAGE_PREFIXES))}
        names = [name for name in (*required_names, *_CREDENTIAL_VARIABLES) if name in os.environ]
        return cls({name: os.environ[name] for name in names}, frozenset(required_names - set(names)))

    def apply_variables(self) -> None:
        for name in list(os.environ):
            if name in self.unset_names or name.startswith(_STORAGE_PREFIXES):
                del os.environ[name]
        os.environ.update(self.variables)


def connect_cluster(address_setting: str, address: str | None = None, **init_options: Any) -> None:
    """Call `ray.init` once. `address_setting` is the config key that an error message names."""
    import ray

    if ray.is_initialized():
        return
    logger.debug("connecting to the Ray cluster at %s", address or "auto")
    try:
        ray.init(address, **init_options)
    except ray.exceptions.AuthenticationError as error:
        raise EndowError(
            f"the Ray cluster at {address or 'auto'} needs its token; copy ~/.ray/auth_token from its head node"
        ) from error
    except ConnectionError as error:
        raise EndowError(
            f"no Ray cluster at {address or 'auto'} ({format_error(error)[:_MAX_CAUSE_LENGTH]}); "
            f"start one with `ray start --head`, or set {address_setting}"
        ) from error


def count_slots(cpus: float, gpus: float) -> int:
    """Return how many processes with these resource requests the cluster can run concurrently."""
    requests = {resource: amount for resource, amount in (("CPU", cpus), ("GPU", gpus)) if amount}
    slot_count = 0
    for node in _get_live_nodes():
        limits = [int(node["Resources"].get(resource, 0) / amount) for resource, amount in requests.items()]
        slot_count += min(limits, default=1)
    return slot_count


def has_gpus() -> bool:
    return any(node["Resources"].get("GPU", 0) >= 1 for node in _get_live_nodes())


def has_remote_nodes() -> bool:
    return any(node["NodeManagerHostname"] != socket.gethostname() for node in _get_live_nodes())


def _get_live_nodes() -> list[dict[str, Any]]:
    import ray

    return [node for node in ray.nodes() if node["Alive"]]
