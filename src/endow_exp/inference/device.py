"""Device selection and hardware detection."""

import os
import platform
import shutil
import sys
from functools import cache
from pathlib import Path

from endow_exp.core.errors import EndowError


@cache
def resolve_device(device: str, supports_mps: bool = False) -> str:
    """Resolve "auto" to "cuda" or, if the caller `supports_mps`, to Apple's "mps". Without such a GPU it is "cpu"."""
    if device != "auto":
        return device
    # Importing torch takes seconds, so a cached job on a machine without a GPU avoids it.
    may_use_mps = supports_mps and sys.platform == "darwin" and platform.machine() == "arm64"
    if not may_use_mps and not shutil.which("nvidia-smi") and not shutil.which("rocm-smi"):
        return "cpu"
    import torch

    if torch.cuda.is_available():
        return "cuda"
    return "mps" if may_use_mps and torch.backends.mps.is_available() else "cpu"


def is_discrete_gpu(device: str) -> bool:
    """Whether `device` has its own memory. Apple's GPU has none, and takes the CPU's precision and batch sizes."""
    return device.partition(":")[0] not in ("cpu", "mps")


def get_visible_gpus() -> tuple[str, ...]:
    """Return the GPUs that this process may use, as entries of CUDA_VISIBLE_DEVICES."""
    if (visible_devices := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        return tuple(filter(None, visible_devices.split(",")))
    if resolve_device("auto") == "cpu":
        return ()
    import torch

    return tuple(map(str, range(torch.cuda.device_count())))


@cache
def has_cpu_feature(flag: str) -> bool:
    """Whether this is x86-64 Linux and /proc/cpuinfo lists `flag`. Asking torch would slow down cached jobs."""
    if sys.platform != "linux" or platform.machine() != "x86_64":
        return False
    return flag in Path("/proc/cpuinfo").read_text().split()


def get_synchronization_interval(device: str) -> int:
    """Return the number of decoding steps between two checks for finished rows. Each check stalls a GPU."""
    return 1 if device == "cpu" else 4


def count_cpu_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def create_out_of_memory_error(allocation: str) -> EndowError:
    return EndowError(
        f"out of GPU memory for {allocation}; stop other processes on the GPU, or use a smaller model or context"
    )
