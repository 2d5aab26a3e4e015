"""The compiled engine beside JAX

Steps a second over all runs, without compilation: medians of three, with their range, each pair in
turn. JAX runs a `scan`, under `vmap` for many runs, in float32, with the best of its unroll and
device settings. Ours is float64 and includes logging and checkpoints, but no evaluation episodes.
Both take the same number of steps.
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
LONGER = {"sarsa": [(256, 200_000)]}  # logging and checkpoints weigh less in a longer run


def run(table: Table) -> None:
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
        for runs, steps in [*SIZES, *LONGER.get(work, ())]:
            choices = (
                [(1, 1), (1, 2), (1, 8)]
                if runs == 1
                else [(1, 1), (os.cpu_count(), 1), (os.cpu_count(), 2)]
            )
            best = max(choices, key=lambda choice: peer(work, runs, 10**6 // max(runs, 3), *choice))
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
