"""`torchrl-lecture train`: one job, or with -m one for each combination of values."""

import argparse
from collections.abc import Sequence
from pathlib import Path

SUMMARY = "train, or resume a run"
EXAMPLES = """examples:
  algo=lstd env=cartpole                    learn to balance the pole
  algo=lstd env=cartpole policy=random      evaluate a fixed policy
  algo=td env=random_walk_5 runs=100        a hundred seeds in one process
  algo=sarsa env=gym env.id=Acrobot-v1      any Gymnasium environment
  resume=outputs/RUN steps=1e6              continue a run, to a new total
  -m algo=td,lstd env=random_walk_5         one job for each combination
  -m seed=0,1,2 hydra/launcher=joblib       the same, in parallel; also ray and slurm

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
        "--cfg", nargs="?", const="job", metavar="job", help="print the settings and stop"
    )
    arguments = parser.parse_intermixed_args(words)
    if arguments.cfg and arguments.multirun:
        parser.error("--cfg shows one job; leave out -m, and give one value for each key")
    if arguments.cfg not in (None, "job"):  # a bare --cfg took the setting after it
        arguments.settings.insert(0, arguments.cfg)
    config_dirs = [folder.resolve() for folder in arguments.config_dir]

    from ..config.request import Request
    from ..training.session import run_job

    if arguments.multirun:
        from ..sweeps.sweep import run_sweep

        return run_sweep(arguments.settings, config_dirs)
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
