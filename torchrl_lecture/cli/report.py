"""`torchrl-lecture report`."""

import argparse
from collections.abc import Sequence

SUMMARY = "compare run folders in figures and one HTML page"


def run(words: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog="torchrl-lecture report", description=SUMMARY)
    parser.add_argument("paths", nargs="+", metavar="DIR", help="a run folder, or a sweep's")
    parser.add_argument("--out", metavar="DIR", help="default: report/ in the first DIR")
    arguments = parser.parse_args(words)

    from ..api import make_report

    print(f"Wrote {make_report(*arguments.paths, out=arguments.out)}, and its figures beside it.")
    return 0
