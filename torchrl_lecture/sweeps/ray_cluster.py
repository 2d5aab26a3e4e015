"""A sweep on Ray, through Ray's own API: a task whose worker dies is run again, and resumes."""

import os
from collections.abc import Sequence

from ..errors import UsageError, one_line
from .jobs import SweepJob

SETTINGS = {"address": "", "cpus_per_job": "1", "gpus_per_job": "0", "retries": "3"}


def launch_on_ray(jobs: Sequence[SweepJob], words: Sequence[str]) -> list[str | None]:
    """Every node needs the package, and the same paths to the working and output folders."""
    typed = dict(word.removeprefix("hydra.launcher.").partition("=")[::2] for word in words)
    settings = SETTINGS | typed
    if settings.keys() != SETTINGS.keys() or not all(
        settings[k].isdigit() for k in list(SETTINGS)[1:]
    ):
        raise UsageError(
            "hydra/launcher=ray takes hydra.launcher.address, and whole numbers for "
            "cpus_per_job, gpus_per_job and retries; correct the others."
        )
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    try:
        import ray

        ray.init(address=settings["address"] or None, include_dashboard=False)
    except (ImportError, ConnectionError) as error:
        raise UsageError(
            f'Cannot reach Ray ({one_line(error)}); pip install ".[ray]", and check '
            "hydra.launcher.address."
        ) from error

    cores, causes = max(int(settings["cpus_per_job"]), 1), []
    needs = {"num_gpus": int(settings["gpus_per_job"]), "max_retries": int(settings["retries"])}
    task = ray.remote(num_cpus=cores, **needs)(lambda job: job(cores))
    try:
        for job, pending in [(job, task.remote(job)) for job in jobs]:
            try:
                causes.append(ray.get(pending))
            except ray.exceptions.RayError as error:
                causes.append(job.failed(one_line(error)))
    finally:
        ray.shutdown()
    return causes
