"""Linear SARSA(λ), tabular Q-learning and LSPI with MushroomRL.

Runs in an environment of its own.
Usage: mushroom.py sarsa|table STEPS, or mushroom.py lspi TRANSITIONS FEATURES. Prints steps or
transitions a second, and for the first two the mean episode length of the second half, which shows
the work was done. FEATURES counts the columns of the least-squares problem: half for each action.
"""

import json
import sys
import time

import gymnasium as gym
import numpy as np
from mushroom_rl.algorithms.value import LSPI, QLearning, SARSALambdaContinuous
from mushroom_rl.approximators.parametric import LinearApproximator
from mushroom_rl.core import Core, Environment, MDPInfo
from mushroom_rl.features import Features
from mushroom_rl.features.tiles import Tiles
from mushroom_rl.policy import EpsGreedy
from mushroom_rl.utils.parameters import Parameter
from mushroom_rl.utils.spaces import Box, Discrete

WORK, STEPS = sys.argv[1], int(sys.argv[2])


class Gymnasium(Environment):
    """MushroomRL's own adapter needs the retired `gym` package."""

    def __init__(self, name, gamma, horizon):
        self.env, self.steps, self.starts = gym.make(name).unwrapped, 0, []
        self.env.reset(seed=0)
        space = self.env.observation_space
        states = Discrete(space.n) if space.shape == () else Box(space.low, space.high)
        super().__init__(MDPInfo(states, Discrete(self.env.action_space.n), gamma, horizon))

    def reset(self, state=None):
        self.starts.append(self.steps)
        return np.atleast_1d(self.env.reset()[0])

    def step(self, action):
        self.steps += 1
        obs, reward, terminated, _, info = self.env.step(int(action[0]))
        return np.atleast_1d(obs), reward, terminated, info


def linear(features, actions):
    return {"input_shape": (features.size,), "output_shape": (actions,), "n_actions": actions}


def online(agent, env):
    started = time.perf_counter()
    Core(agent, env).learn(n_steps=STEPS, n_steps_per_fit=1, quiet=True)
    rate, episodes = (
        STEPS / (time.perf_counter() - started),
        np.sum(np.array(env.starts) > STEPS / 2),
    )
    return {"rate": rate, "length": STEPS / 2 / max(episodes, 1)}


def sarsa():
    env = Gymnasium("MountainCar-v0", 1.0, 200)
    box = env.info.observation_space
    tiles = Features(tilings=Tiles.generate(8, [8, 8], box.low, box.high))
    policy, lr = EpsGreedy(Parameter(0.0)), Parameter(0.01)
    shapes = linear(tiles, 3)
    agent = SARSALambdaContinuous(env.info, policy, LinearApproximator, lr, 0.9, tiles, shapes)
    return online(agent, env)


def table():
    env = Gymnasium("CliffWalking-v1", 1.0, np.inf)
    return online(QLearning(env.info, EpsGreedy(Parameter(0.1)), Parameter(0.5)), env)


def lspi():
    env, size = Gymnasium("CartPole-v1", 0.95, 500), int(sys.argv[3]) // 2
    # One NumPy expression is much faster than the library's list of basis functions. Frequencies
    # this high keep the matrix of full rank, which spares it a pseudo-inverse.
    frequencies, phases = np.random.normal(0, 10, (size, 4)), np.random.uniform(0, 7, size)
    cosines = Features(n_outputs=size, function=lambda obs: np.cos(frequencies @ obs + phases))
    # With so large a tolerance, `fit` makes one pass and one solve.
    agent = LSPI(env.info, EpsGreedy(Parameter(1.0)), linear(cosines, 2), 1e300, features=cosines)
    transitions = Core(agent, env).evaluate(n_steps=STEPS, quiet=True)
    started = time.perf_counter()
    agent.fit(transitions)
    return {"rate": STEPS / (time.perf_counter() - started)}


np.random.seed(0)
print(json.dumps({"sarsa": sarsa, "table": table, "lspi": lspi}[WORK]()))
