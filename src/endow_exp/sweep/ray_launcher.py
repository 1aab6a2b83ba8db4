"""The cluster connection, GPU request and environment for `launcher=ray`."""

from typing import Any

from omegaconf import OmegaConf

from endow_exp.config.hydra_composer import HydraComposer
from endow_exp.core.errors import EndowError
from endow_exp.execution import ray_cluster
from endow_exp.execution.ray_cluster import DriverEnvironment
from endow_exp.sweep.description import SweepDescription


def connect_launcher(composer: HydraComposer) -> None:
    """Hydra's launcher reuses this connection."""
    ray_config: Any = OmegaConf.to_container(composer.hydra_config.launcher.ray, resolve=True)
    ray_cluster.connect_cluster("hydra.launcher.ray.init.address", **ray_config["init"])
    resource_requests = ray_config["remote"]
    if not ray_cluster.count_slots(resource_requests.get("num_cpus", 1), resource_requests.get("num_gpus", 0)):
        raise EndowError(f"no Ray node has {resource_requests}; lower them in hydra.launcher.ray.remote")


def get_gpu_overrides(composer: HydraComposer, description: SweepDescription) -> list[str]:
    """Request one GPU for each task, unless `num_gpus` is set or the Ray workers of the jobs need the GPUs."""
    is_configured = "num_gpus" in composer.hydra_config.launcher.ray.remote
    if is_configured or description.uses_workers or not ray_cluster.has_gpus():
        return []
    return ["+hydra.launcher.ray.remote.num_gpus=1"]


def capture_environment(composer: HydraComposer, description: SweepDescription) -> DriverEnvironment:
    # XDG_CACHE_HOME locates the default cache.
    variable_names = {"XDG_CACHE_HOME", *composer.referenced_variables, *description.environment_variables}
    return DriverEnvironment.capture_variables(variable_names)


def stop_tasks() -> None:
    """Ray terminates the tasks of a driver that disconnects."""
    import ray

    ray.shutdown()
