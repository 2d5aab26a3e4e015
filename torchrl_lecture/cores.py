"""How many cores a job may use, and the limits that a container or a scheduler has set."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

CGROUP, MEMBERSHIP = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")
CORES_VARIABLE = "TORCHRL_LECTURE_CORES"  # a sweep gives each of its workers a share


def usable_cores() -> int:
    """Those that this process may run on, within a container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    for files in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        for quota, period in cgroup_limits(*files):
            cores = min(cores or 1, max(quota // period, 1)) if quota > 0 else cores
    return min(cores or 1, int(os.environ.get(CORES_VARIABLE) or cores or 1))


def cgroup_limits(*files: str) -> Iterator[list[int]]:
    """The numbers in these files, for this process's control group and each one above it."""
    groups = {PurePosixPath()}
    with suppress(OSError):
        for line in MEMBERSHIP.read_text().splitlines():
            own = PurePosixPath(line.split(":", 2)[2].lstrip("/"))
            groups |= {own, *own.parents}
    for group in groups:
        paths = [CGROUP / file.parent / group / file.name for file in map(Path, files)]
        with suppress(OSError, ValueError):  # "max" means no limit
            yield [int(word) for path in paths for word in path.read_text().split()]
