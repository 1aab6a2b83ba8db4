"""The execution backend that distributes batches to Ray actors, each of which loads its model once."""

import contextlib
import logging
import os
import pickle
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from endow_exp.core.component import require_extra
from endow_exp.core.errors import EndowError, format_error
from endow_exp.core.hashing import compute_digest
from endow_exp.execution import ray_cluster
from endow_exp.execution.backend import Batch, BatchOutputs, ExecutionBackend
from endow_exp.execution.ray_cluster import DriverEnvironment
from endow_exp.execution.stage import BatchFunctions, Stage

logger = logging.getLogger(__name__)

_MAX_ACTOR_RESTARTS = 3
_MAX_CAUSE_LENGTH = 200


class _Actor:
    def __init__(
        self, working_directory: str, import_paths: list[str], environment: DriverEnvironment, pickled_functions: bytes
    ) -> None:
        environment.apply_variables()
        # Unpickling a plug-in imports its module, so the driver's paths are set first.
        with contextlib.suppress(OSError):  # a node need not have the directory
            os.chdir(working_directory)
        sys.path += [path for path in import_paths if path not in sys.path]
        self._functions: BatchFunctions[Any] = pickle.loads(pickled_functions)

    def run_batch(self, inputs: Any) -> list[Any]:
        compute, preprocess = self._functions
        return list(compute(preprocess(inputs) if preprocess else inputs))


@dataclass
class RayBackend(ExecutionBackend):
    component_id = "RayWorkers"

    address: str = "auto"
    cpus: int = 1
    """For each worker."""
    gpus: float | None = None
    """For each worker. None means 1 if the cluster has GPUs, and 0 otherwise."""
    count: int | None = None
    """None for as many workers as the cluster's resources allow."""

    def check(self) -> None:
        require_extra("ray", "ray", "workers=ray")
        ray_cluster.connect_cluster("workers.address", self.address, logging_level=logging.ERROR, log_to_driver=False)
        self._count_workers(can_use_gpu=True)

    def run_batches(self, stage: Stage[Any, Any], batches: Iterator[Batch]) -> BatchOutputs:
        import ray

        stage_digest = compute_digest(stage.name, stage.identity)
        if stage_digest not in self._actors_by_stage:
            self.close()  # frees the weights of the previous stage
        actors = self._actors_by_stage.setdefault(stage_digest, [])
        idle_actors = list(actors)
        max_worker_count = self._count_workers(stage.can_use_gpu)
        pending_calls: dict[Any, tuple[Any, Batch]] = {}
        while True:
            while len(pending_calls) < max_worker_count and (next_batch := next(batches, None)):
                if not idle_actors:
                    actors.append(self._start_actor(stage))
                    idle_actors.append(actors[-1])
                actor = idle_actors.pop()
                pending_calls[actor.run_batch.remote(stage.load_inputs(next_batch.items))] = actor, next_batch
            if not pending_calls:
                return
            (object_ref,), _ = ray.wait(list(pending_calls))
            actor, batch = pending_calls.pop(object_ref)
            yield batch, _get_outputs(object_ref)
            idle_actors.append(actor)

    def close(self) -> None:
        import ray

        while self._actors_by_stage:
            for actor in self._actors_by_stage.popitem()[1]:
                ray.kill(actor)

    def _start_actor(self, stage: Stage[Any, Any]) -> Any:
        import ray

        gpus = self._get_gpu_request(stage.can_use_gpu)
        logger.debug("starting an actor for stage %s with %s CPUs and %s GPUs", stage.name, self.cpus, gpus)
        actor_class = ray.remote(
            num_cpus=self.cpus, num_gpus=gpus, max_restarts=_MAX_ACTOR_RESTARTS, max_task_retries=_MAX_ACTOR_RESTARTS
        )(_Actor)
        environment = DriverEnvironment.capture_variables()
        return actor_class.remote(
            str(Path.cwd()), sys.path, environment, ray.cloudpickle.dumps(stage.get_batch_functions())
        )

    def _get_gpu_request(self, can_use_gpu: bool) -> float:
        if self.gpus is not None:
            return self.gpus
        return 1 if can_use_gpu and ray_cluster.has_gpus() else 0

    def _count_workers(self, can_use_gpu: bool) -> int:
        gpus = self._get_gpu_request(can_use_gpu)
        slot_count = ray_cluster.count_slots(self.cpus, gpus)
        if not slot_count:
            raise EndowError(f"no Ray node has {self.cpus} CPUs and {gpus} GPUs; lower workers.cpus or workers.gpus")
        return min(slot_count, self.count or slot_count)

    @cached_property
    def _actors_by_stage(self) -> dict[str, list[Any]]:
        return {}


def _get_outputs(object_ref: Any) -> Any:
    import ray

    try:
        return ray.get(object_ref)
    except ray.exceptions.RayTaskError as error:
        raise error.cause from error
    except ray.exceptions.RayError as error:
        cause = format_error(error)[-_MAX_CAUSE_LENGTH:]
        raise EndowError(f"a Ray worker failed repeatedly ({cause}); check its memory and its files") from error
