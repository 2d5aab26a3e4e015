"""Presets of the value methods

Ten runs from seed 2000, on which nothing was tuned. The final greedy policy plays 100 episodes of
Gymnasium's own environment, or is evaluated exactly where there is a table.
"""

import numpy as np
import torch

from torchrl_lecture import envs

from .common import Table, agent_of, gymnasium_score, shown, spread, train

SEEDS = "seed=2000 runs=10 eval.every=1e9"
PLAYED = [
    ("lstd", "cartpole", "CartPole-v1", 475),
    ("sarsa", "cartpole", "CartPole-v1", 475),
    ("sarsa", "mountain_car", "MountainCar-v0", -105),
    ("sarsa", "acrobot", "Acrobot-v1", -85),
]
EXACT = {
    "frozen_lake": 0.99 * 0.542026,
    "taxi": 0.99 * 6.327464,
    "tic_tac_toe": 0.98,
    "tic_tac_toe_o": 0.90,
}


def run(table: Table) -> None:
    def row(job: str, scores: list[float], target: float) -> None:
        median, every = float(np.median(scores)), ", ".join(f"{s:.4g}" for s in sorted(scores))
        table.row(f"`{job}`", f"{median:.4g}", shown(target), median >= target, every)

    def metric(job: str, name: str) -> list[float]:
        return [run["metrics"][name] for run in train(f"{job} {SEEDS}").summary["runs"]]

    table.header("Job", "Median", "Target", "Met", "Every run")
    for algo, env, env_id, target in PLAYED:
        result = train(f"algo={algo} env={env} {SEEDS}")
        row(
            f"algo={algo} env={env}",
            [gymnasium_score(agent_of(result, k), env_id) for k in range(10)],
            target,
        )
    for env, target in EXACT.items():
        row(
            f"algo=q_learning env={env}",
            metric(f"algo=q_learning env={env}", "eval/exact_return"),
            target,
        )

    corridor = train(f"algo=reinforce env=short_corridor {SEEDS} eval.episodes=0")
    rights = [agent_of(corridor, k).probabilities(0)[1] for k in range(10)]
    at_random = train(
        "algo=lstd env=pacman features=scaled policy=random log.every=1e9 eval.every=1e9"
    )
    row(
        "algo=q_learning env=pacman",
        metric("algo=q_learning env=pacman eval.episodes=100", "eval/return"),
        10,
    )
    table.say(f"\nA random player scores {at_random.metrics['train/return']:.1f} at Pac-Man.")
    table.say(f"In the short corridor, REINFORCE goes right with chance {spread(rights)}.")
    table.say("The best chance is 0.586.")

    table.say(
        "\nOne run of `algo=q_learning env=eight_puzzle`, on 10,000 uniformly drawn "
        "boards, with 200 moves:"
    )
    agent = agent_of(train("algo=q_learning env=eight_puzzle seed=1000 eval.every=1e9"))
    table.header("Play", "Solved", "Mean moves", "Target", "Met")
    for title, may_undo in (("Greedy", True), ("Greedy, never undoing its last move", False)):
        solved, moves = solve_puzzles(agent, may_undo)
        table.row(title, solved, moves, 0.95, solved >= 0.95)


def solve_puzzles(agent, may_undo: bool) -> tuple[float, float]:
    puzzle = envs.EightPuzzle()
    following = np.zeros(puzzle.legal.shape, int)
    following.flat[puzzle.pair] = puzzle.next_state
    states = previous = np.random.default_rng(0).integers(1, puzzle.states, 10_000)
    moves = np.zeros(len(states))
    for _ in range(200):
        going = np.flatnonzero(states)
        with torch.no_grad():
            q = agent.model(agent.encoder(puzzle.observations[states[going]])).numpy()
        allowed = puzzle.legal[states[going]] & (
            may_undo | (following[states[going]] != previous[going, None])
        )
        previous = states.copy()
        states = states.copy()
        states[going] = following[states[going], np.where(allowed, q, -np.inf).argmax(axis=1)]
        moves[going] += 1
    return float(np.mean(states == 0)), float(moves[states == 0].mean())
