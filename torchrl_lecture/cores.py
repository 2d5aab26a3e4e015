"""How many cores a job may use."""

import os
from contextlib import suppress
from pathlib import Path

CGROUP = Path("/sys/fs/cgroup")
CORES_VARIABLE = "TORCHRL_LECTURE_CORES"  # a sweep gives each of its workers a share


def usable_cores() -> int:
    """Those that this process may run on, within a container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    for files in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        with suppress(OSError, ValueError):
            quota, period = map(int, " ".join((CGROUP / f).read_text() for f in files).split())
            cores = min(cores or 1, max(quota // period, 1)) if quota > 0 else cores
    return min(cores or 1, int(os.environ.get(CORES_VARIABLE) or cores or 1))
