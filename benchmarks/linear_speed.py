"""The compiled engine beside JAX and MushroomRL

Steps a second over all runs, without compilation: medians of three, with their range, each pair in
turn. JAX runs a `scan`, under `vmap` for many runs, in float32. Each of its unroll and device
settings is timed at full length, and the fastest is kept. Ours is float64 and includes 50 log
points with their value errors, and checkpoints, but no evaluation episodes. Both take the same
number of steps.
"""

import json
import os
import subprocess

import numpy as np

from torchrl_lecture import envs

from .common import HERE, Table, fresh_folder, peer_python, rate, spread, train

CAR = "env=mountain_car algo.lr=0.01 eval.episodes=0"
WORK = {
    "sarsa": ("SARSA(0.9), 8 tilings of 8×8", f"algo=sarsa {CAR} algo.lam=0.9", 4),
    "td": ("TD(0), the same tiles", f"algo=td {CAR} policy=random", 4),
    "tdc": ("TDC, the same tiles", f"algo=tdc {CAR} policy=random", 4),
    "table": ("Q-learning on the cliff", "algo=q_learning env=cliff eval.episodes=0", 4),
    "fourier": (
        "SARSA(0.9), Fourier order 5",
        f"algo=sarsa {CAR} features=fourier features.order=5 algo.lr=0.002",
        2,
    ),
}
SIZES = [(1, 3_000_000), (256, 50_000)]
MUSHROOM = ("mushroom", "mushroom-rl==1.10.1", "torch==2.13.0", "gymnasium==1.4.0")


def run(table: Table) -> None:
    beside_jax(table)
    beside_mushroom(table)


def beside_mushroom(table: Table) -> None:
    def peer(threads: int, *words: object) -> float:
        command = [peer_python(*MUSHROOM), str(HERE / "peers" / "mushroom.py"), *map(str, words)]
        env = os.environ | {"OMP_NUM_THREADS": str(threads), "PYTHONWARNINGS": "ignore"}
        return json.loads(subprocess.check_output(command, env=env))["rate"]

    table.say(
        "\nOne run. MushroomRL has the better of one thread and all. Its LSPI makes one pass over "
        "20,000 stored transitions with vectorised features; our LSTD also takes the steps."
    )
    table.header("Work", "Ours, k steps/s", "MushroomRL 1.10.1", "Ratio", "Target", "Met")
    lstd = "algo=lstd env=mountain_car policy=random features=fourier log.every=1e9 eval.every=1e9"
    for title, job, words, target in [
        *((WORK[k][0], f"{WORK[k][1]} steps=3e6", (k, 10_000), None) for k in ("sarsa", "table")),
        ("LSTD, 256 features", f"{lstd} features.order=15 steps=4e5", ("lspi", 20_000, 256), 30),
        ("LSTD, 1,024 features", f"{lstd} features.order=31 steps=1e5", ("lspi", 20_000, 1024), 30),
    ]:
        threads = max((1, os.cpu_count()), key=lambda count: peer(count, *words)) if target else 1
        ours, theirs = np.array([(rate(train(job)), peer(threads, *words)) for _ in range(3)]).T
        ratio = np.median(ours) / np.median(theirs)
        verdict = (target, ratio >= target) if target else ("", "")
        table.row(title, spread(ours / 1e3), spread(theirs / 1e3), ratio, *verdict)


def beside_jax(table: Table) -> None:
    python, cliff, file = (
        peer_python("jax", "jax==0.10.2"),
        envs.from_id("CliffWalking-v1"),
        f"{fresh_folder()}.npz",
    )
    np.savez(
        file, *(part.reshape(48, 4) for part in (cliff.next_state, cliff.reward, cliff.terminated))
    )

    def peer(*words: object) -> float:
        command = [python, str(HERE / "peers" / "jax_linear.py"), *map(str, words), file]
        return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)["rate"]

    table.header("Work", "Runs × steps", "Ours, M steps/s", "JAX 0.10.2", "Ratio", "Target", "Met")
    for work, (title, words, target) in WORK.items():
        for runs, steps in SIZES:
            choices = (
                [(1, 1), (1, 2), (1, 8)]
                if runs == 1
                else [(1, 1), (os.cpu_count(), 1), (os.cpu_count(), 2)]
            )
            best = max(choices, key=lambda choice: peer(work, runs, steps, *choice))
            job = f"{words} runs={runs} steps={steps} eval.every={steps}"
            train(f"{job} steps=100")
            pairs = [(rate(train(job)), peer(work, runs, steps, *best)) for _ in range(3)]
            ours, theirs = np.array(pairs).T / 1e6
            ratio = np.median(ours) / np.median(theirs)
            table.row(
                title,
                f"{runs} × {steps:,}",
                spread(ours),
                spread(theirs),
                ratio,
                target,
                ratio >= target,
            )
