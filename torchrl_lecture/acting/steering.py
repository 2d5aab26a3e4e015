"""Policies over vector actions, as kernels; and the choice of kernel for a model's outputs."""

import math

import numpy as np

from ..envs import Spaces
from ..kernels import Array
from ..kernels.random import normal, uniform
from ..models.distributions import LOG_STD_RANGE
from .policies import Fixed, Greedy, Policy, Softmax


class Steering(Policy):
    uses_values = True

    def probabilities(
        self, obs: Array, legal: Array, values: Array, epsilon: float, out: Array
    ) -> None:
        out[0] = 1.0


class Gaussian(Steering):
    """The outputs are means, then log deviations. A draw is squashed by tanh, or else clipped."""

    def __init__(self, spaces: Spaces, squashed: bool, sampling: bool) -> None:
        self.range, self.squashed, self.sampling = spaces.control_range, squashed, sampling

    def steer(self, values: Array, rng: Array, control: Array, command: Array) -> None:
        for i in range(len(control)):
            log_std = min(max(values[len(control) + i], LOG_STD_RANGE[0]), LOG_STD_RANGE[1])
            control[i] = values[i] + (math.exp(log_std) * normal(rng) if self.sampling else 0.0)
            unit = math.tanh(control[i]) if self.squashed else control[i]
            unit = 0.0 if math.isnan(unit) else unit  # a diverged run is stopped after its round
            wanted = self.range[0, i] + self.range[1, i] * unit
            command[i] = min(max(wanted, self.range[2, i]), self.range[3, i])


class Factored(Steering):
    """A softmax for each entry of a MultiDiscrete action, drawn by adding Gumbel noise."""

    def __init__(self, counts: Array, sampling: bool) -> None:
        self.counts, self.sampling = counts, sampling

    def steer(self, values: Array, rng: Array, control: Array, command: Array) -> None:
        first = 0
        for i in range(len(control)):
            highest, control[i] = -np.inf, 0
            for choice in range(self.counts[i]):
                noise = -math.log(1e-300 - math.log(1.0 - uniform(rng))) if self.sampling else 0.0
                if values[first + choice] + noise > highest:
                    highest, control[i] = values[first + choice] + noise, choice
            command[i], first = control[i], first + self.counts[i]


class UniformControls(Steering):
    uses_values = False

    def __init__(self, spaces: Spaces) -> None:
        assert spaces.control_space
        self.range, self.counts = spaces.control_range, spaces.control_space.categories

    def steer(self, values: Array, rng: Array, control: Array, command: Array) -> None:
        for i in range(len(control)):
            share = uniform(rng)
            anywhere = self.range[0, i] + self.range[1, i] * (2 * share - 1)
            anywhere = min(max(anywhere, self.range[2, i]), self.range[3, i])
            control[i] = command[i] = int(share * self.counts[i]) if self.counts[i] else anywhere


def random_policy(spaces: Spaces) -> Policy:
    return UniformControls(spaces) if spaces.controls else Fixed(np.ones(spaces.actions))


def policy_over(spaces: Spaces, squashed: bool, sampling: bool) -> Policy:
    """Draws from a policy network's outputs or, if not `sampling`, takes their mode."""
    if spaces.is_continuous:
        return Gaussian(spaces, squashed, sampling)
    if spaces.control_space:
        return Factored(spaces.control_space.categories, sampling)
    return Softmax() if sampling else Greedy()
