"""Every algorithm, model and source of steps, beside a floor

Each job has its default settings, on one thread, with MountainCar (SAC: Pendulum) as compiled
dynamics, as Gymnasium's own environment, or as a Parquet log of 100,000 steps. Methods that only
evaluate get a random policy. The floor is the bare steps, the features, and for each update one
plain torch step of each network, or for least squares one matrix product. A small job has a floor
of 0.1 s, and a large one takes ten times the steps. Through Python, the time is `train_seconds`,
with logging and checkpoints but no evaluation episodes. The command line is timed as a whole
process, and its floor includes `import torch`.
"""

import itertools
import shutil
import sys

import numpy as np

import torchrl_lecture as rl
from torchrl_lecture.config.files import options

from . import floors
from .common import TRAIN, Table, fresh_folder, train, wall_seconds

SMALL_SECONDS = 0.1
COMMON = "threads=1 eval.episodes=0"
ALGOS = [algo for algo in options("algo") if algo not in ("sarsa", "lspi")]  # only other names


def recorded_log() -> str:
    import pyarrow.parquet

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


def first_that_runs(job: str) -> tuple[str, "rl.Result"] | None:
    steps = 4096 if any(f"={algo} " in job for algo in ("dqn", "ppo", "npg", "a2c")) else 1200
    for words in (job, f"{job} policy=random"):
        try:
            return words, train(f"{words} steps={steps}")
        except rl.UsageError:
            continue
    return None


def measure(job: str, source_step: float, importing: float) -> list[float] | None:
    """Microseconds a step, its floor, and the ratios: small, large, and large as a process."""
    if not (found := first_that_runs(job)):
        return None
    words, probe = found
    step = source_step + floors.learning(probe) / probe.summary["steps"]
    steps, ratios = max(int(SMALL_SECONDS / step), probe.summary["steps"] // 4), []
    for size in (steps, 10 * steps):
        result = train(f"{words} steps={size}")
        floor = source_step * result.summary["steps"] + floors.learning(result)
        ratios.append(result.summary["train_seconds"] / floor)
        shutil.rmtree(result.path)
    if importing:
        command = [*TRAIN, *words.split(), f"steps={steps}", f"out={fresh_folder()}"]
        ratios.append(wall_seconds(command) / (importing + floor / 10))
    micro = 1e6 / result.summary["steps"]
    return [micro * result.summary["train_seconds"], micro * floor, *ratios]


def run(table: Table) -> None:
    log, rows = recorded_log(), {}
    importing = floors.seconds(lambda: wall_seconds([sys.executable, "-c", "import torch"]))
    for algo, model in itertools.product(ALGOS, ("linear", "mlp")):
        for source, (words, step) in sources(algo, log).items():
            if found := measure(f"algo={algo} model={model} {words} {COMMON}", step, importing):
                rows[algo, model, source] = found
                print(algo, model, source, *np.round(found, 2), file=sys.stderr, flush=True)
    table.header("Job", "Source", "µs a step", "Floor", "Small", "Large", "Process", "Within 3")
    for (algo, model, source), row in sorted(rows.items(), key=lambda item: -item[1][3]):
        table.row(f"`{algo}` `{model}`", source, *row, row[3] <= 3)
