"""Semi-gradient temporal-difference learning. With a target for Q: SARSA and Q-learning."""

from .primitives import clip, where
from .rule import Rule, Step, Update, td_error


class TD(Rule):
    """TD(λ):  z ← ρ(γλz + ∇V(s)),  w ← w + αδz."""

    lam: float = 0.0

    def update(self, step: Step) -> Update:
        decay = self.lam * step.trace_discount
        return Update(decay=decay, increment=step.rho, trace=td_error(step))


class TrueOnlineTD(Rule):
    """True online TD(λ), which for a linear V equals the online λ-return algorithm.

    z ← ρ(γλz + (1 − αργλ z·x) x)
    w ← w + α(δ + V − V_old) z − αρ(V − V_old) x,  then V_old ← V(s′)
    """

    lam: float = 0.0

    def update(self, step: Step) -> Update:
        decay = self.lam * step.trace_discount
        drift = step.value - step.memory
        return Update(
            decay=decay,
            increment=step.rho * (1 - step.lr * decay * step.overlap),
            trace=td_error(step) + drift,
            value=-step.rho * drift,
            memory=step.next_value,
        )


class EmphaticTD(Rule):
    """Emphatic TD(λ), stable off-policy because it weights states by how they are reached.

    F ← γρ₋₁F + 1,  M = λ + (1 − λ)F,  z ← ρ(γλz + M∇V(s)),  w ← w + αδz
    """

    lam: float = 0.0

    def update(self, step: Step) -> Update:
        # For V the memory carries ρ₋₁F; for Q, whose rho is 1, the ratio is this step's own.
        follow_on = 1 + step.memory * step.trace_discount / where(step.rho > 0, step.rho, 1.0)
        emphasis = self.lam + (1 - self.lam) * follow_on
        return Update(
            decay=self.lam * step.trace_discount,
            increment=step.rho * emphasis,
            trace=td_error(step),
            memory=step.rho * follow_on,
        )


class HuberTD(Rule):
    """w ← w + αρ clip(δ, −1, 1) ∇V(s): DQN's loss, on which no single error weighs too much."""

    def update(self, step: Step) -> Update:
        return Update(value=step.rho * clip(td_error(step), -1.0, 1.0))
