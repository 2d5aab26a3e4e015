"""Measures that a table makes exact."""

import numpy as np

from ..architecture.networks import ACTION_VALUES
from ..assembly.job import Job
from ..envs import FiniteMDP
from ..exact import Chain, LinearTheory, optimal_values, start_value
from ..features import Tabular
from ..kernels import Array
from ..losses import TD, TrueOnlineTD
from .measure import Measure

MOST_DENSE_WEIGHTS = 2048  # for the projection and for eigenvalues, which cost their cube
CHEAP_STATES = 20_000


class ExactErrors(Measure):
    """Root mean squares, weighted by how often the behaviour visits each state."""

    def __init__(self, job: Job, mdp: FiniteMDP) -> None:
        self.setup, actor = job.setup, job.setup.actor
        policy, behaviour = (
            p.tabulate(mdp.observations, mdp.legal) for p in (actor.policy, actor.behaviour)
        )
        self.chain = Chain(mdp, self.setup.gamma, policy, behaviour, job.head == ACTION_VALUES)
        self.costly = mdp.states > CHEAP_STATES
        self.theory = LinearTheory(self.chain, self.setup.encoder.basis) if job.linear else None
        self.small = self.setup.runs.model_size <= MOST_DENSE_WEIGHTS
        if self.theory and not (self.small or self.theory.is_one_hot):
            self.theory = None
        self.names = (
            "error/value",
            "error/bellman",
            *["error/projected_bellman"] * bool(self.theory),
        )

    def take(self) -> dict[str, Array]:
        outputs = self.setup.outputs_at(self.chain.mdp.observations)
        estimates = outputs.reshape(len(outputs), -1)
        residuals = self.chain.residuals(estimates)
        errors = [self.chain.value_error(estimates), self.chain.norm(residuals)]
        if self.theory:
            errors.append(self.theory.projected_norm(residuals))
        return dict(zip(self.names, errors, strict=True))

    def true_values(self, observations: Array) -> Array | None:
        chain = self.chain
        values = chain.values.reshape(chain.mdp.states, -1)
        return np.asarray(
            (values * chain.policy).sum(axis=1) if chain.action_values else values[:, 0]
        )

    def warnings(self) -> list[str]:
        setup, chain = self.setup, self.chain
        if not np.isfinite(chain.values[chain.weights > 0]).all():
            return [
                "This policy's value is not finite, or could not be found; try a gamma below 1."
            ]
        is_td = type(setup.loss) in (TD, TrueOnlineTD) and setup.algo.get("n", 1) == 1
        # A table is always stable, and so is on-policy TD unless a time limit skews the weighting.
        at_risk = chain.mdp.time_limit or not np.array_equal(chain.policy, chain.behaviour)
        is_table = isinstance(setup.encoder.basis, Tabular)
        if not (self.theory and self.small and is_td and at_risk) or is_table:
            return []
        return [
            f"TD(λ={lam:g}) is bound to diverge here, at any step size: A has an eigenvalue with "
            f"real part {self.theory.eigenvalues(lam).real.min():.3g}. algo=tdc would converge."
            for lam in np.unique(setup.lam)
            # A's formula knows nothing of traces that a time limit cuts.
            if not (lam and chain.mdp.time_limit) and self.theory.td_diverges(lam)
        ]


class ExactReturn(Measure):
    """The final policy's expected discounted return from the start, and its gap to the optimum."""

    names = ("eval/exact_return", "eval/gap")
    costly = True

    def __init__(self, job: Job, mdp: FiniteMDP) -> None:
        self.setup, self.mdp, self.policy = job.setup, mdp, job.final_policy
        self.best = optimal_values(mdp, self.setup.gamma).max(axis=1)
        self.optimum = mdp.start[mdp.start_states] @ self.best[mdp.start_states]

    def true_values(self, observations: Array) -> Array | None:
        return np.asarray(self.best)

    def take(self) -> dict[str, Array]:
        mdp, known, returns = self.mdp, {}, []
        for outputs in self.setup.outputs_at(mdp.observations):
            self.setup.check_interrupt()
            policy = self.policy.tabulate(mdp.observations, mdp.legal, outputs)
            if (key := policy.tobytes()) not in known:  # many runs share one greedy policy
                usable = np.isfinite(policy).all()
                known[key] = start_value(mdp, self.setup.gamma, policy) if usable else np.nan
            returns.append(known[key])
        gap = np.round(self.optimum - np.array(returns), 9) + 0.0
        return {"eval/exact_return": np.round(returns, 9), "eval/gap": gap}
