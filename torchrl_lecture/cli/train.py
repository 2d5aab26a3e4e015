"""`torchrl-lecture train`: one job, or with -m one for each combination of values."""

import argparse
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from ..errors import LectureError, UsageError

SUMMARY = "train, or resume a run"
EXAMPLES = """examples:
  algo=lstd env=cartpole                    learn to balance the pole
  algo=lstd env=cartpole policy=random      evaluate a fixed policy
  algo=td env=random_walk_5 runs=100        a hundred seeds in one process
  algo=sarsa env=gym env.id=Acrobot-v1      any Gymnasium environment
  resume=outputs/RUN steps=1e6              continue a run, to a new total
  -m algo=td,lstd env=random_walk_5         one job for each combination

`torchrl-lecture list` shows the names, and `--cfg` every setting of a job."""


def run(words: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="torchrl-lecture train",
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("settings", nargs="*", metavar="key=value")
    parser.add_argument("-m", "--multirun", action="store_true", help="a job for each listed value")
    parser.add_argument(
        "-cd",
        "--config-dir",
        action="append",
        default=[],
        type=Path,
        help="a folder of your own configs",
    )
    parser.add_argument(
        "--cfg", nargs="?", const="job", choices=["job"], help="print the settings and stop"
    )
    arguments = parser.parse_intermixed_args(words)
    config_dirs = [folder.resolve() for folder in arguments.config_dir]

    from ..config.request import Request
    from ..training.session import run_job

    if arguments.multirun:
        return _run_sweep(arguments.settings, config_dirs)
    request = Request.parse(arguments.settings, config_dirs=config_dirs)
    if arguments.cfg:
        import yaml

        from ..config.compose import compose

        print(
            yaml.safe_dump(compose(request, print)[0], sort_keys=False, allow_unicode=True), end=""
        )
    else:
        run_job(request)
    return 0


def _run_sweep(words: Sequence[str], config_dirs: Sequence[Path]) -> int:
    """Jobs run in turn, and one that is refused or fails does not stop the rest."""
    from ..config.request import sweep
    from ..storage.folder import fresh_path
    from ..training.session import OUTPUTS, run_job

    jobs = list(sweep(words, config_dirs=config_dirs))
    if "resume" in jobs[0][1].values:
        raise UsageError("resume= continues one run; leave -m out.")
    parent = Path(jobs[0][1].values.get("out") or fresh_path(OUTPUTS, "sweep"))
    failures = 0
    for number, (swept, request) in enumerate(jobs):
        name = re.sub(r"[^\w.-]+", "_", "_".join([str(number), *map(str, swept.values())]))
        request.values["out"] = str(parent / name)
        print(
            f"Job {number + 1} of {len(jobs)}:", *(f"{k}={v}" for k, v in swept.items()), flush=True
        )
        try:
            run_job(request)
        except LectureError as error:
            print(f"Error: {error}", file=sys.stderr, flush=True)
            failures += 1
    print(f"{len(jobs) - failures} of {len(jobs)} jobs finished, under {parent}")
    return int(failures > 0)
