"""What things cost, beside simple floors

Whole processes are timed three times each, in turn with their floor; the medians are shown. First
use means an empty compilation cache.
"""

import os
import sys

import numpy as np

from . import floors
from .common import COMMAND, TRAIN, Table, fresh_folder, rate, train, wall_seconds

IMPORT_TORCH = [sys.executable, "-c", "import torch"]
WALK = "algo=td env=random_walk_19 steps=1000 log.every=100"
GRID = (
    "grid={algo.lr:[0.01,0.02,0.05,0.1,0.15,0.2,0.3,0.4,0.5,0.6],"
    "algo.lam:[0,0.2,0.4,0.6,0.8,0.9,0.95,1]}"
)


def job(words: str):
    return lambda: wall_seconds([*TRAIN, *words.split(), f"out={fresh_folder()}"])


def first_use() -> float:
    env = os.environ | {"NUMBA_CACHE_DIR": str(fresh_folder())}
    return wall_seconds([*TRAIN, "algo=lstd", "env=cartpole", f"out={fresh_folder()}"], env=env)


def command(*words: str):
    return lambda: wall_seconds([*COMMAND, *words], check=False)


def run(table: Table) -> None:
    def importing() -> float:
        return wall_seconds(IMPORT_TORCH)

    table.header("Whole process", "Seconds", "Floor", "Seconds", "Ratio", "Limit", "Met")
    for title, timed, floor_title, floor, limit in [
        (
            "`algo=lstd env=cartpole`",
            job("algo=lstd env=cartpole"),
            "`import torch`",
            importing,
            2.5,
        ),
        ("The same on first use", first_use, "`import torch`", importing, 10),
        ("`train --help`", command("train", "--help"), "`import torch`", importing, 1),
        ("`list`", command("list"), "`import torch`", importing, 1),
        ("A misspelt name", command("train", "algo=lsdt"), "`import torch`", importing, 1),
        (
            "8,000 runs of the 19-state walk",
            job(f"{WALK} runs=100 {GRID}"),
            "One run",
            job(WALK),
            2,
        ),
    ]:
        timed(), floor()
        ours, theirs = np.median([(timed(), floor()) for _ in range(3)], axis=0)
        table.row(title, ours, floor_title, theirs, ours / theirs, limit, ours / theirs <= limit)

    table.header("One step", "µs", "Floor", "µs", "Ratio", "Limit", "Met")

    def compare(title: str, words: str, floor_title: str, floor: float, limit: float) -> None:
        ours = microseconds(words)
        table.row(title, ours, floor_title, floor, ours / floor, limit, ours / floor <= limit)

    car = "algo=sarsa algo.lam=0.9 eval.episodes=0 algo.lr=0.01"
    small = microseconds(f"{car} env=mountain_car steps=5e6")
    compare(
        "SARSA(0.9), a million weights",
        f"{car} env=mountain_car steps=5e6 features.tiles=204",
        "2,000 weights",
        small,
        5,
    )
    compare(
        "SARSA(0.9), stepped in Python",
        f"{car} env=gym env.id=MountainCar-v0 steps=2e5",
        "`env.step`",
        1e6 * floors.gymnasium_step(),
        2,
    )
    lstd = "env=mountain_car policy=random features=fourier log.every=1e9 eval.every=1e9"
    for order, steps in ((15, 400_000), (31, 100_000)):
        size = (order + 1) ** 2
        product = min(floors.product(size, threads) for threads in (1, os.cpu_count()))
        words = f"algo=lstd {lstd} features.order={order} steps={steps}"
        compare(f"LSTD, {size:,} dense features", words, "A float64 product", 1e6 * product, 2)

    table.header("Recursive LSTD, features", "µs a step", "ns a step, over d²")
    for order in (7, 15, 23, 31):
        size = (order + 1) ** 2
        cost = microseconds(
            f"algo=rlstd {lstd} features.order={order} steps={2048 * (2 + 2**21 // size**2)}"
        )
        table.row(size, cost, 1000 * cost / size**2)


def microseconds(words: str) -> float:
    return 1e6 / np.median([rate(train(words)) for _ in range(3)])
