"""Supervised learning of values."""

from .rule import Rule, Step, Update


class Regression(Rule):
    """w ← w + αρ(G − V(s))∇V(s), where the step's reward G is a whole return or a known value."""

    def update(self, step: Step) -> Update:
        return Update(value=step.rho * (step.reward - step.value))
