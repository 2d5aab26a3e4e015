"""From the words after -m to finished jobs and an exit code."""

import re
from collections.abc import Sequence
from pathlib import Path

from ..config.launchers import launch_with_hydra
from ..config.request import sweep
from ..errors import UsageError
from ..storage.folder import fresh_path
from ..training.running import OUTPUTS
from .jobs import SweepJob
from .ray_cluster import launch_on_ray


def run_sweep(words: Sequence[str], config_dirs: Sequence[Path]) -> int:
    """A job that is refused or fails does not stop the rest."""
    for_hydra = [word for word in words if re.match(r"\+*hydra[./]", word)]
    combinations = list(sweep([w for w in words if w not in for_hydra], config_dirs=config_dirs))
    if "resume" in combinations[0][1].values:
        raise UsageError("resume= continues one run; to continue a sweep, repeat it with its out=.")
    parent = Path(combinations[0][1].values.get("out") or fresh_path(OUTPUTS, "sweep")).expanduser()
    jobs = []
    for number, (swept, request) in enumerate(combinations):
        name = re.sub(r"[^\w.-]+", "_", "_".join([str(number), *map(str, swept.values())]))[:100]
        title = " ".join(
            [f"Job {number + 1} of {len(combinations)}:", *(f"{k}={v}" for k, v in swept.items())]
        )
        jobs.append(SweepJob(title, request, (parent / name).resolve(), Path.cwd()))

    if "hydra/launcher=ray" in for_hydra:
        causes = launch_on_ray(jobs, [word for word in for_hydra if word != "hydra/launcher=ray"])
    elif for_hydra:
        causes = launch_with_hydra(jobs, for_hydra, parent.resolve(), config_dirs)
    else:
        causes = [job() for job in jobs]
    failed = [job.folder.name for job, cause in zip(jobs, causes, strict=True) if cause]
    print(f"{len(jobs) - len(failed)} of {len(jobs)} jobs finished, under {parent}")
    if failed:
        print(f"Failed, each with the cause in its error.txt: {', '.join(failed)}")
    return int(bool(failed))
