"""Descending the Bellman error E[δ̄²], with δ̄ = E[δ | s].

Its gradient is a product of two expectations over the next state, so one sample cannot give it.
"""

from .rule import Rule, Step, Update, td_error


class MSBE(Rule):
    """w ← w + αρδ(s, s′) [∇V(s) − γ∇V(u)], with u a second successor of s.

    Double sampling draws u independently of s′, which makes the gradient unbiased. Borrowing from
    the future takes u = s + (s″ − s′) from the trajectory itself.
    """

    def update(self, step: Step) -> Update:
        error = step.rho * td_error(step)
        return Update(value=error, second_value=-step.second_discount * error)


class Residual(Rule):
    """The same with u = s′. This descends E[δ²], the Bellman error plus the variance of δ."""

    def update(self, step: Step) -> Update:
        error = step.rho * td_error(step)
        return Update(value=error, next_value=-step.discount * error)
