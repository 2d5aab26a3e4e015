import ast
from pathlib import Path

from helpers import ROOT

PACKAGE = ROOT / "torchrl_lecture"
# Each may import only those before it.
LAYERS = [
    "errors",
    "cores",
    "intervals",
    "kernels",
    "envs",
    "features",
    "data",
    "models",
    "losses",
    "acting",
    "exact",
    "logs",
    "storage",
    "config",
    "learners",
    "architecture",
    "agent",
    "assembly",
    "estimates",
    "measures",
    "training",
    "deploy",
    "report",
    "sweeps",
    "experiments",
    "api",
    "registration",
    "cli",
]


def imported_parts(path):
    depth = len(path.relative_to(PACKAGE).parts)
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.level == depth and node.module:
            yield node.module.partition(".")[0]


def test_imports_point_one_way():
    for path in set(PACKAGE.rglob("*.py")) - {PACKAGE / "__init__.py"}:
        layer = Path(path.relative_to(PACKAGE).parts[0]).stem
        for imported in imported_parts(path):
            assert LAYERS.index(imported) <= LAYERS.index(layer), f"{path} imports {imported}"


def test_hydra_stays_in_config():
    users = {p.parent.name for p in PACKAGE.rglob("*.py") if "\nfrom hydra" in p.read_text("utf-8")}
    assert users == {"config"}
