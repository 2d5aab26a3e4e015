"""The true values that algo=regression is given."""

import numpy as np

from ..acting.labels import FunctionLabels, Labels, TableLabels
from ..acting.policies import Policy
from ..config.tree import Config
from ..envs import FiniteMDP, Problem
from ..errors import UsageError


def true_labels(config: Config, problem: Problem, policy: Policy | None, outputs: int) -> Labels:
    """V or Q of the policy; without one, Q*."""
    from ..exact import Chain, optimal_values

    gamma, mdp, dimensions = config["gamma"], problem.table, problem.spaces.dimensions
    if mdp is not None:
        if policy is None:
            values = optimal_values(mdp, gamma)
        else:
            chances = policy.tabulate(mdp.observations, mdp.legal)
            values = Chain(mdp, gamma, chances, action_values=outputs > 1).values
        values = values.reshape(mdp.states, outputs)
        if not np.isfinite(values[mdp.legal if outputs > 1 else slice(None)]).all():
            raise UsageError("The true values are not finite here; set gamma below 1.")
        if isinstance(problem, FiniteMDP):
            return TableLabels(values)
        if outputs == 1 and dimensions == 1:  # the table is a grid around a circle
            grid, period = mdp.observations[:, 0], problem.spaces.high[0]
            return FunctionLabels(lambda s: np.interp(s[0], grid, values[:, 0], period=period), 1)
    elif outputs == 1 and problem.true_values(np.zeros((1, dimensions)), gamma) is not None:
        return FunctionLabels(lambda s: np.asarray(problem.true_values(s, gamma)), dimensions)
    raise UsageError(
        "algo=regression needs the true values, which are not known for "
        f"env={config['env']['name']}"
        "; use algo=mc, which puts returns in their place."
    )
