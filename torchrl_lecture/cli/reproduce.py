"""`torchrl-lecture reproduce`."""

import argparse
import time
from collections.abc import Sequence
from pathlib import Path

from ..config.files import options
from ..errors import UsageError, suggest

SUMMARY = "compute one of the textbook's figures afresh, or all"


def run(words: Sequence[str]) -> int:
    known = options("experiments")
    parser = argparse.ArgumentParser(prog="torchrl-lecture reproduce", description=SUMMARY)
    parser.add_argument("names", nargs="+", metavar="NAME", help=f"all, {', '.join(known)}")
    parser.add_argument("--out", metavar="DIR", type=Path, help="default: a new one in outputs/")
    arguments = parser.parse_args(words)
    for name in set(arguments.names) - {"all", *known}:
        raise UsageError(f"Unknown experiment {name}; {suggest(name, ['all', *known])}")

    from ..experiments.reproduce import reproduce
    from ..storage.folder import fresh_path
    from ..training.running import OUTPUTS

    out = arguments.out or fresh_path(OUTPUTS, "reproduce")
    for name in known if "all" in arguments.names else dict.fromkeys(arguments.names):
        started = time.perf_counter()
        print(f"{name}: ", end="", flush=True)
        print(f"{reproduce(name, out)} ({time.perf_counter() - started:.0f} s)")
    return 0
