"""A second network y(s) tracks the mean TD error:  h ← h + β(ρδ − y(s))∇y(s)."""

from ..kernels import kernel
from .rule import Rule, Step, Update, td_error


class PrimalDual(Rule):
    """w ← w + αρ y(s) [∇V(s) − γ∇V(s′)], from ½δ̄² = max_y (δ̄y − ½y²).

    With y linear in the features of V, this is GTD2.
    """

    def update(self, step: Step) -> Update:
        error = step.rho * step.dual
        return Update(
            value=error,
            next_value=-step.discount * error,
            dual=step.rho * td_error(step) - step.dual,
        )


class TDC(Rule):
    """TD with a gradient correction:  w ← w + αρ [δ∇V(s) − γ y(s)∇V(s′)]."""

    def update(self, step: Step) -> Update:
        return _corrected(step, 0.0)


class TDRC(Rule):
    """TDC whose second network is also pulled towards 0:  h ← h − βκh."""

    kappa: float = 1.0

    def update(self, step: Step) -> Update:
        return _corrected(step, self.kappa)


@kernel
def _corrected(step: Step, kappa: float) -> Update:
    error = step.rho * td_error(step)
    correction = -step.rho * step.discount * step.dual
    return Update(value=error, next_value=correction, dual=error - step.dual, dual_decay=kappa)
