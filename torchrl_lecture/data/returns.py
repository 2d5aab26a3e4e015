"""Monte Carlo, n-step and λ-returns: one recursion, over a stretch of one episode."""

from ..kernels import Array, kernel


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
