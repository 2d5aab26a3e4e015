"""Presets of the deep methods

Seeds from 6000 up, on which nothing was tuned. The final policy, without exploration, plays 100
episodes of Gymnasium's own environment. On CartPole nine seeds of ten must reach the target, and
elsewhere the median. Seeds train side by side, one thread each; seconds are the median for one.
Needs the box2d and mujoco extras.
"""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import numpy as np

import torchrl_lecture as rl

from .common import Table, agent_of, gymnasium_score, train

JOBS = [
    *(
        (f"algo={a} env=cartpole", "CartPole-v1", 475, 10)
        for a in ("dqn", "ppo", "a2c", "reinforce")
    ),
    *((f"algo={a} env=acrobot", "Acrobot-v1", -80, 10) for a in ("dqn", "ppo")),
    ("algo=dqn env=mountain_car", "MountainCar-v0", -110, 10),
    ("algo=sac env=pendulum", "Pendulum-v1", -170, 10),
    ("algo=ppo env=pendulum", "Pendulum-v1", -190, 10),
    ("algo=ppo env=lunar_lander", "LunarLander-v3", 240, 5),
    ("algo=ppo env=gym env.id=InvertedPendulum-v5", "InvertedPendulum-v5", 950, 2),
    ("algo=ppo env=pacman_image", None, 10, 2),
]


def one_seed(job: str, env_id: str | None, seed: int) -> tuple[float, int, float]:
    result = train(f"{job} seed={seed} threads=1 subprocesses=false eval.every=1e9 eval.episodes=0")
    score = gymnasium_score(agent_of(result), env_id) if env_id else rl.evaluate(result.path).mean
    return score, result.summary["steps"], result.summary["train_seconds"]


def run(table: Table) -> None:
    table.header("Job", "Steps", "Seconds", "Median", "Target", "Met", "Every seed")
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as pool:
        pending = [
            [pool.submit(one_seed, job, env_id, 6000 + k) for k in range(seeds)]
            for job, env_id, _, seeds in JOBS
        ]
        for (job, env_id, target, _), futures in zip(JOBS, pending, strict=True):
            scores, steps, seconds = np.array([future.result() for future in futures]).T
            met = (np.sort(scores)[1] if env_id == "CartPole-v1" else np.median(scores)) >= target
            every = ", ".join(f"{score:.0f}" for score in sorted(scores))
            table.row(
                f"`{job}`",
                steps[0],
                np.median(seconds),
                f"{np.median(scores):.1f}",
                target,
                met,
                every,
            )
    table.say(
        "\nA random player scores below 0 at Pac-Man; that policy is scored on its own draws."
    )
