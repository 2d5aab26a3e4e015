"""The least that a job's work can cost: its steps, features and updates, each done bare."""

import time
from functools import cache
from itertools import pairwise

import gymnasium as gym
import numpy as np
import pyarrow.parquet
import torch

import torchrl_lecture as rl
from torchrl_lecture.acting.actor import Actor
from torchrl_lecture.acting.lanes import Lanes, Limit
from torchrl_lecture.acting.policies import Fixed
from torchrl_lecture.acting.predictors import Predictor
from torchrl_lecture.acting.rollout import Rollout
from torchrl_lecture.kernels.random import Purpose


def seconds(work, repeats: int = 1) -> float:
    """The best of three timings of `work()`."""
    best = np.inf
    for _ in range(3):
        started = time.perf_counter()
        for _ in range(repeats):
            work()
        best = min(best, (time.perf_counter() - started) / repeats)
    return best


@cache
def compiled_step() -> float:
    """MountainCar's dynamics under a random policy."""
    lanes = Lanes(rl.envs.MountainCar(), 0, Purpose.TRAINING, np.zeros(1, int))
    rollout = Rollout(lanes, Actor.following(Fixed([1, 1, 1]), 1), Predictor())
    return seconds(lambda: rollout.run(Limit(int(lanes["steps"][0]) + 10**6))) / 10**6


@cache
def gymnasium_step(env_id: str = "MountainCar-v0") -> float:
    env = gym.make(env_id)
    env.reset(seed=0)
    action = env.action_space.sample()
    return seconds(lambda: any(env.step(action)[2:4]) and env.reset(), 20_000)


def file_row(path: str) -> float:
    rows = pyarrow.parquet.read_metadata(path).num_rows
    return seconds(lambda: pyarrow.parquet.read_table(path, use_threads=False)) / rows


@cache
def product(size: int, threads: int = 1, rows: int = 8192) -> float:
    """One row's share of a float64 matrix product."""
    torch.set_num_threads(threads)
    left, right = torch.randn(2, rows, size, dtype=torch.float64)
    return seconds(lambda: left.T @ right) / rows


@cache
def rank_one_update(size: int) -> float:
    torch.set_num_threads(1)
    matrix, vector = (
        torch.zeros(size, size, dtype=torch.float64),
        torch.ones(size, dtype=torch.float64),
    )
    return seconds(lambda: matrix.addr_(torch.mv(matrix, vector) * 0, vector), 20)


@cache
def gradient_step(widths: tuple[int, ...], batch: int) -> float:
    """Forward, backward and plain SGD for one network, as anyone would write it in torch."""
    torch.set_num_threads(1)
    layers = [
        part for pair in pairwise(widths) for part in (torch.nn.Linear(*pair), torch.nn.ReLU())
    ]
    network, inputs = torch.nn.Sequential(*layers[:-1]), torch.randn(batch, widths[0])
    optimiser = torch.optim.SGD(network.parameters(), lr=0.0)

    def step() -> None:
        optimiser.zero_grad()
        network(inputs).square().mean().backward()
        optimiser.step()

    return seconds(step, 50)


def learning(result: "rl.Result") -> float:
    """The floor of a finished job, less its source of steps."""
    agent, steps = rl.load(result.path), result.summary["steps"]
    algo, basis = agent.config["algo"], agent.encoder.basis
    outputs = agent.model(agent.encoder(np.zeros((1, agent.spaces.dimensions)))).shape[-1]
    states = np.random.default_rng(0).random((1000, agent.spaces.dimensions)) / 20
    features = seconds(lambda: basis.sparse(states)) / len(states)
    if algo["learner"] == "least_squares":
        solver = rank_one_update if algo["loss"] == "rlstd" else product
        rows = steps
        if agent.config["job"] == "control":  # each solve goes through all the data again
            ends = np.minimum(np.arange(0, steps, algo["round"]) + algo["round"], steps)
            rows = algo["solves"] * np.minimum(ends, algo["memory"]).sum()
        return rows * (features + solver(basis.size * outputs))
    if algo["learner"] == "online" and not algo["replay"] and "hidden" not in agent.config["model"]:
        return steps * 2 * features  # a dot product and an update cost no less than encoding

    if algo.get("replay"):
        rounds = (steps - algo["warmup"]) / (algo["round"] * algo["copies"])
        updates, batch = rounds * algo["updates"], algo["batch"]
    elif "epochs" in algo:
        batch = algo["batch"] or algo["round"] * algo["copies"]
        updates = steps * algo["epochs"] / batch
    elif algo["learner"] == "episodes":
        updates, batch = steps / 200, 200
    else:
        updates, batch = steps / algo["batch"], algo["batch"]
    widths = (basis.size, *agent.config["model"].get("hidden", ()), outputs)
    networks = 3 if algo["loss"] == "sac" else 2 if "epochs" in algo else 1
    return steps * features + updates * networks * gradient_step(widths, batch)
