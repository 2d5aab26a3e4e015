import csv
import os
import subprocess
import sys
from pathlib import Path

import gymnasium as gym
import numpy as np
import torch
from gymnasium import spaces

import torchrl_lecture as rl

ROOT = Path(__file__).resolve().parents[1]
SMALL = "model.hidden=[8] eval.episodes=0 log.every=1e6 eval.every=1e6"
ROUNDS = "algo.copies=2 algo.round=8"
REPLAY = "algo.warmup=0 algo.batch=8 algo.round=4 algo.updates=2"
BOX, TARGET = spaces.Box(35, 45, (2,)), np.array([38, 41])
CHOICES = spaces.MultiDiscrete([3, 4], start=[36, 40])


def start(*words, **options):
    """train.py in a process of its own, which can import the examples and these helpers."""
    env = os.environ | {"PYTHONPATH": os.pathsep.join([str(ROOT), str(ROOT / "tests")])}
    command = [sys.executable, str(ROOT / "train.py"), *map(str, words)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(command, env=env | options.pop("env", {}), **pipes, **options)


def weights(result, run=0):
    model = rl.load(getattr(result, "path", result), run=run, trust=True).model
    return torch.nn.utils.parameters_to_vector(model.parameters()).detach().numpy()


def rows(result):
    with open(Path(getattr(result, "path", result)) / "metrics.csv", newline="") as file:
        return list(csv.DictReader(file))


def last_checkpoint(result):
    folder = Path(getattr(result, "path", result)) / "checkpoints"
    return torch.load(max(folder.glob("step-*.pt")), weights_only=True)


def assert_same_state(first, second, where="checkpoint"):
    if isinstance(first, dict):
        assert first.keys() == second.keys(), where
        for key in first.keys() - {"train_seconds"}:
            assert_same_state(first[key], second[key], f"{where}.{key}")
    elif isinstance(first, list):
        for i, pair in enumerate(zip(first, second, strict=True)):
            assert_same_state(*pair, f"{where}[{i}]")
    elif isinstance(first, torch.Tensor):
        np.testing.assert_array_equal(first.numpy(), second.numpy(), err_msg=where)
    else:
        assert first == second, where


class Scripted(gym.Env):
    """Always shows `obs` and pays 1. `script(env, action)` may return other fields of a step."""

    def __init__(self, script=None, observations=None, actions=None, obs=0, info=None):
        self.observation_space = observations or spaces.Discrete(1)
        self.action_space = actions or spaces.Discrete(1)
        self.script, self.obs, self.info, self.total = script, obs, info or {}, 0

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.age = 0
        return self.obs, self.info

    def step(self, action):
        self.age, self.total = self.age + 1, self.total + 1
        return self.sample_step(action, self.np_random)

    def sample_step(self, action, rng):
        assert self.action_space.contains(action)
        usual = {"obs": self.obs, "reward": 1.0, "terminated": False, "truncated": False}
        changed = self.script(self, action) if self.script else {}
        return tuple((usual | {"info": self.info} | changed).values())


def wants(target, actions):
    def reward(env, action):
        return {"reward": -float(np.square(action - target).sum()), "terminated": True}

    return Scripted(reward, spaces.Box(-1, 1, (2,)), actions, obs=np.zeros(2, np.float32))
