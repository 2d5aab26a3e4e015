"""Estimates from logs

Coverage: 200 logs each of the five-state walk with noisy rewards, under a fair coin, by
`algo=lstd`. The width needed is ±1.96 standard deviations of the 200 estimates. Streaming:
whole processes on Parquet files of the ring, with 63 Fourier features and `data.intervals=false`.
"""

import time

import gymnasium as gym
import numba
import numpy as np
import pyarrow as pa
import pyarrow.parquet

import torchrl_lecture as rl

from .common import Table, agent_of, fresh_folder, gymnasium_score, peak_megabytes, train


def written(**columns: object) -> str:
    path = f"{fresh_folder()}.parquet"
    pa.parquet.write_table(pa.table(columns), path)
    return f"data=file data.path={path}"


def walk_log(rng: np.random.Generator, episodes: int) -> str:
    moves = rng.choice([-1, 1], (episodes, 300))
    reached = 2 + moves.cumsum(axis=1)
    over = (reached < 0) | (reached > 4)
    kept = over.cumsum(axis=1) - over == 0
    rewards = moves * over + 0.2 * rng.normal(size=moves.shape)
    columns = {"obs": reached - moves, "action": moves, "reward": rewards, "terminated": over}
    return written(
        episode=np.nonzero(kept)[0],
        action_prob=np.full(kept.sum(), 0.5),
        **{k: v[kept] for k, v in columns.items()},
    )


def ring_log(rows: int) -> str:
    @numba.njit
    def walk(noise):
        angles = np.zeros(len(noise))
        for t in range(1, len(noise)):
            s = angles[t - 1]
            angles[t] = (s + 0.1 * np.sin(2 * s) + 0.1**0.5 * (1 + np.cos(s) ** 2) * noise[t]) % (
                2 * np.pi
            )
        return angles

    angles = walk(np.random.default_rng(0).normal(size=rows))
    log = written(obs=angles, action=np.zeros(rows, np.int8), reward=1 + np.cos(2 * angles))
    return f"{log} data.period={2 * np.pi} gamma=0.9 policy=logged"


def run(table: Table) -> None:
    table.header(
        "Policy",
        "Episodes",
        "Sample size",
        "Estimate",
        "Mean error",
        "Covered, of 200",
        "Width over need",
        "Met",
    )
    rng = np.random.default_rng(0)
    for title, policy, truth, episodes in [
        ("logged", "logged", 0.0, 200),
        ("right with 0.6", lambda s: [0.4, 0.6], 0.542857, 300),
    ]:
        found = [
            train(f"algo=lstd {walk_log(rng, episodes)} gamma=1", policy=policy).metrics
            for _ in range(200)
        ]
        size = np.median([metrics["estimate/sample_size"] for metrics in found])
        for kind in ("fitted", "importance", "doubly_robust"):
            value, low, high = np.array(
                [
                    [m.get(f"estimate/{kind}{end}", np.nan) for end in ("", "_low", "_high")]
                    for m in found
                ]
            ).T
            covered, width = (
                ((low <= truth) & (truth <= high)).sum(),
                np.nanmean(high - low) / (3.92 * value.std()),
            )
            table.row(
                title,
                episodes,
                size,
                kind,
                value.mean() - truth,
                covered,
                width,
                covered >= 176 and width <= 1.5,
            )

    table.header("From one log", "Result", "Target", "Met")
    exact, log = rl.exact.Chain(rl.envs.SDERing().table, 0.9), ring_log(1_000_000)
    for algo, low, high in (("bff", 0, 0.2), ("residual", 1.048, 1.108)):
        agent = agent_of(train(f"algo={algo} {log}"))
        error = float(exact.value_error(np.array([agent.value(s) for s in exact.mdp.observations])))
        table.row(
            f"`algo={algo}` on a million steps of the ring: value error",
            error,
            f"{low} to {high}",
            low <= error <= high,
        )
    score = gymnasium_score(
        agent_of(train(f"algo=lspi {cartpole_log()} gamma=0.95")), "CartPole-v1"
    )
    table.row(
        "`algo=lspi` on 20,000 random steps of CartPole: return", score, "over 400", score > 400
    )

    table.header("Rows", "Seconds", "Rows a second", "Peak memory, MB")
    for rows in (10_000, 1_000_000, 10_000_000):
        words = f"algo=lstd {ring_log(rows)} features.order=31 data.intervals=false"
        started = time.perf_counter()
        peak = peak_megabytes(words)
        seconds = time.perf_counter() - started
        table.row(f"{rows:,}", seconds, rows / seconds, peak)


def cartpole_log() -> str:
    env, rng, rows = gym.make("CartPole-v1"), np.random.default_rng(0), []
    obs, episode = env.reset(seed=0)[0], 0
    for action in rng.integers(2, size=20_000):
        following, reward, terminated, *_ = env.step(action)
        rows.append((episode, obs.tolist(), action, reward, terminated))
        obs, episode = env.reset()[0] if terminated else following, episode + terminated
    return written(
        **dict(
            zip(
                ["episode", "obs", "action", "reward", "terminated"],
                map(list, zip(*rows, strict=True)),
                strict=True,
            )
        )
    )
