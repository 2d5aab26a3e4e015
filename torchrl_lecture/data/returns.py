"""Monte Carlo, n-step and λ-returns: one recursion, over a stretch of one episode."""

import numpy as np

from ..kernels import Array, compile_kernel, kernel, record_type

_NEEDED = record_type(reward=np.float64, trace_ratio=np.float64, terminated=np.bool_)


@kernel
def lambda_returns(
    steps: Array, values: Array, next_values: Array, gamma: float, lam: float, returns: Array
) -> None:
    """G_t = r_t + γ [next_value_t + λ c_{t+1} (G_{t+1} − value_{t+1})], written into `returns`.

    c is the trace ratio, 1 on-policy. With λ = 1 the values cancel, which leaves the n-step return
    over the stretch, or the Monte Carlo return if the stretch ends in a terminal state.
    """
    later_error = 0.0
    for t in range(len(steps) - 1, -1, -1):
        future = 0.0 if steps[t].terminated else next_values[t] + later_error
        returns[t] = steps[t].reward + gamma * future
        later_error = lam * steps[t].trace_ratio * (returns[t] - values[t])


def rewards_and_ends(steps: Array) -> Array:
    """A copy of the fields that a return depends on."""
    return steps[list(_NEEDED.names or ())].astype(_NEEDED, order="C")


def returns_of(steps: Array, values: Array, next_values: Array, gamma: float, lam: float) -> Array:
    """The same for each row of `steps`. A row may span episodes: c is 0 where one begins."""
    rows = rewards_and_ends(steps)
    rows["trace_ratio"][..., 0] = 0.0
    returns = np.empty(steps.shape)
    flat = ((np.zeros(steps.shape) + part).ravel() for part in (values, next_values))
    args = (rows.ravel(), *flat, float(gamma), float(lam), returns.reshape(-1))
    compile_kernel(lambda_returns, *args)(*args)
    return returns


def sums_of_rewards(rewards: Array, gamma: float) -> Array:
    """The discounted sum from each entry to the end of its row."""
    steps = np.zeros(rewards.shape, _NEEDED)
    steps["reward"], steps["trace_ratio"] = rewards, 1.0
    return returns_of(steps, np.zeros(1), np.zeros(1), gamma, 1.0)
