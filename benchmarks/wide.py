"""Every algorithm, model and source of steps, beside a floor

Each job has its default settings, on one thread, with MountainCar (SAC: Pendulum) as compiled
dynamics, as Gymnasium's own environment, or as a Parquet log of 100,000 steps. `td`, `lstd`,
`rlstd` and the methods that only evaluate get a random policy. The floor is the bare steps, the
features, and for each update one plain torch step of each network, or for least squares one matrix
product. A small job has a floor of 0.1 s, and a large one takes ten times the steps. Through
Python, the time is `train_seconds`, with logging and checkpoints but no evaluation episodes. The
command line is timed on the small job as a whole process, and its floor includes `import torch`.
The last three numbers are ratios to the floor; rows are ranked by the large job's.
"""

import contextlib
import itertools
import shutil
import sys
from collections.abc import Iterator

import numpy as np
import pyarrow.parquet

import torchrl_lecture as rl
from torchrl_lecture.config.files import options

from . import floors
from .common import TRAIN, Table, fresh_folder, train, wall_seconds

SMALL_SECONDS = 0.1
FEWEST_STEPS = {"dqn": 3000, "ppo": 2048, "npg": 2048, "sac": 608, "lspi": 2500}  # to learn at all
COMMON = "threads=1 eval.episodes=0"
ALGOS = options("algo")
EVALUATING = ("td", "lstd", "rlstd")  # for control there are sarsa and lspi


def recorded_log() -> str:
    problem, rng = rl.envs.MountainCar(), np.random.default_rng(0)
    state, words, rows = np.zeros(2), rng.integers(2**64, size=4, dtype=np.uint64), []
    for step in range(100_000):
        if step % 200 == 0:
            with np.errstate(over="ignore"):
                problem.reset(state, words)
        rows.append([step // 200, *state, action := int(rng.integers(3)), -1.0, False, 1 / 3])
        problem.step(state, action, words)
    names = ["episode", "obs_0", "obs_1", "action", "reward", "terminated", "action_prob"]
    path = f"{fresh_folder()}.parquet"
    pyarrow.parquet.write_table(pyarrow.table(list(np.array(rows).T), names=names), path)
    return path


def sources(algo: str, log: str) -> dict[str, tuple[str, float]]:
    name, env_id = (
        ("pendulum", "Pendulum-v1") if algo == "sac" else ("mountain_car", "MountainCar-v0")
    )
    return {
        "compiled": (f"env={name}", floors.compiled_step()),
        "Gymnasium": (f"env=gym env.id={env_id}", floors.gymnasium_step(env_id)),
        "file": (f"data=file data.path={log} gamma=0.99", floors.file_row(log)),
    }


def first_that_runs(algo: str, job: str) -> tuple[str, "rl.Result"] | None:
    for words in (job, f"{job} policy=random")[algo in EVALUATING :]:
        with contextlib.suppress(rl.UsageError):
            return words, train(f"{words} steps={FEWEST_STEPS.get(algo, 300)}")
    return None


def measure(words: str, probe: "rl.Result", source_step: float, importing: float) -> list[float]:
    """Microseconds a step and their floor; then the ratios when small, large, and as a process."""
    step = source_step + floors.learning(probe) / probe.summary["steps"]
    steps, times = max(int(SMALL_SECONDS / step), probe.summary["steps"]), []
    for size in (steps, 10 * steps):
        result = train(f"{words} steps={size}")
        if result.summary["runs"][0]["status"] != "ok":
            raise RuntimeError(f"{words} diverged, so its time says nothing.")
        floor = source_step * result.summary["steps"] + floors.learning(result)
        times.append((result.summary["train_seconds"], floor))
        shutil.rmtree(result.path)
    command = [*TRAIN, *words.split(), f"steps={steps}", f"out={fresh_folder()}"]
    times.append((wall_seconds(command) if importing else 0.0, importing + times[0][1]))
    per_step = [1e6 * seconds / result.summary["steps"] for seconds in times[1]]
    return [*per_step, *(seconds / floor for seconds, floor in times)]


def rows(algos: list[str], importing: float) -> Iterator[tuple[str, str, list[float]]]:
    log = recorded_log()
    for algo, model in itertools.product(algos, ("linear", "mlp")):
        for source, (words, step) in sources(algo, log).items():
            if found := first_that_runs(algo, f"algo={algo} model={model} {words} {COMMON}"):
                row = f"`{algo}` `{model}`", source, measure(*found, step, importing)
                print(*row[:2], *np.round(row[2], 2), file=sys.stderr, flush=True)
                yield row


def run(table: Table) -> None:
    importing = floors.seconds(lambda: wall_seconds([sys.executable, "-c", "import torch"]))
    ranked = sorted(rows(ALGOS, importing), key=lambda row: -row[2][3])
    table.header("Job", "Source", "µs a step", "Floor", "Small", "Large", "Process", "Large ≤ 3")
    for job, source, numbers in ranked:
        table.row(job, source, *numbers, numbers[3] <= 3)
