"""The value of the next state, which is all that sets SARSA, Expected SARSA and Q-learning apart.

sampled    Q(s′, a′), with a′ drawn from the policy; for state values, V(s′)
expected   Σ_a π(a|s′) Q(s′, a)
max        max_a Q(s′, a)
double     Q₂(s′, argmax_a Q₁(s′, a))
"""

from typing import NamedTuple

from ..kernels import kernel
from .primitives import Number, best_action, expectation, pick

SAMPLED, EXPECTED, MAX, DOUBLE = range(4)
TARGETS = {"sampled": SAMPLED, "expected": EXPECTED, "max": MAX, "double": DOUBLE}


class Successor(NamedTuple):
    values: Number  # Q(s′, ·) by the estimator that is learning
    other_values: Number  # by its twin, if it has one
    legal: Number
    action: Number
    policy: Number


@kernel
def bootstrap_action(target: int, successor: Successor) -> Number:
    """The action whose value a residual method differentiates."""
    if target in (MAX, DOUBLE):
        return best_action(successor.values, successor.legal)
    return successor.action


@kernel
def bootstrap_value(target: int, successor: Successor) -> Number:
    if target == EXPECTED:
        return expectation(successor.values, successor.policy)
    judge = successor.other_values if target == DOUBLE else successor.values
    return pick(judge, bootstrap_action(target, successor))
