"""`torchrl-lecture list`: the names that each group takes."""

import argparse
from collections.abc import Sequence

from ..config.files import CONF, options
from ..config.presets import describe_presets

SUMMARY = "show the algorithms, environments, features, models and presets"


def run(words: Sequence[str]) -> int:
    argparse.ArgumentParser(prog="torchrl-lecture list", description=SUMMARY).parse_args(words)

    for group in ("algo", "env", "features", "model", "optimizer", "policy", "data"):
        print(f"{group}=")
        for name in options(group):
            first_line = (CONF / group / f"{name}.yaml").read_text("utf-8").partition("\n")[0]
            print(f"  {name:26}{first_line.lstrip('# ')}")
    print("presets, applied by environment:")
    for name in options("presets"):
        print(f"  {name:26}{describe_presets(name)}")
    return 0
