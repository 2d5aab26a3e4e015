"""python -m benchmarks [NAME …]: run benchmarks, and rewrite their tables in docs/results/."""

import argparse
import importlib
import os
import platform
import sys
from importlib.metadata import version

from llvmlite.binding import get_host_cpu_name

from .common import HERE, Table

NAMES = sorted({path.stem for path in HERE.glob("[a-z]*.py")} - {"common", "floors"})

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(NAMES)}; or all")
names = parser.parse_args().names or NAMES
if unknown := set(names) - set(NAMES):
    parser.error(f"unknown benchmark {unknown.pop()}; choose from {', '.join(NAMES)}")

failures = 0
for name in names:
    module, table = importlib.import_module(f".{name}", __package__), Table()
    title, _, method = module.__doc__.strip().partition("\n\n")
    versions = ", ".join(f"{p} {version(p)}" for p in ("torch", "numba", "gymnasium"))
    table.say(f"# {title}\n\n{method}\n")
    table.say(
        f"Written by `python -m benchmarks {name}` on {os.cpu_count()} cores ({platform.machine()} "
        f"{get_host_cpu_name()}), Python {platform.python_version()}, {versions}."
    )
    module.run(table)
    page = HERE.parent / "docs" / "results" / f"{name}.md"
    page.parent.mkdir(parents=True, exist_ok=True)
    page.write_text("\n".join(table.lines) + "\n", "utf-8")
    failures += table.failures
sys.exit(f"{failures} checks fell short." if failures else 0)
