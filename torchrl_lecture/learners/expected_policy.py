"""The exact policy gradient on a table:  ∇J = Σ_s η(s) Σ_a π(a|s) Adv(s, a) ∇log π(a|s)."""

import numpy as np

from ..config.defaults import is_natural
from ..data.batch import each_tensor
from ..envs import FiniteMDP
from ..exact import Chain
from ..exact.control import action_values
from ..exact.solve import discounted_sum
from ..kernels import Array
from .expected import OptimisingSweepLearner
from .learner import Setup
from .natural import log_probs, natural_step


class ExpectedPolicyLearner(OptimisingSweepLearner):
    """η is the discounted number of visits. As with all exact returns, no time limit applies."""

    def __init__(self, setup: Setup, mdp: FiniteMDP) -> None:
        super().__init__(setup, mdp)
        self.states, self.actions = np.nonzero(mdp.legal)
        pairs = {
            "obs": setup.encoder(mdp.observations[self.states]),
            "legal": setup.encoder.tensor(mdp.legal[self.states]),
            "action": setup.encoder.tensor(self.actions),
        }
        self.pairs = each_tensor(lambda x: x.expand(len(self.runs), *x.shape), pairs)

    def sweep(self, due: Array) -> None:
        setup, mdp, tensor = self.setup, self.mdp, self.setup.encoder.tensor
        visits, advantages = np.ones((2, len(due), len(self.states)))
        outputs = setup.outputs_at(mdp.observations)
        for run in np.flatnonzero(due):
            policy = setup.actor.policy.tabulate(mdp.observations, mdp.legal, outputs[run])
            chain = Chain(mdp, setup.gamma, policy)
            advantage = action_values(mdp, setup.gamma, chain.values) - chain.values[:, None]
            eta = discounted_sum(chain.step.T, mdp.start, setup.gamma)
            visits[run], advantages[run] = (eta[:, None] * policy)[mdp.legal], advantage[mdp.legal]
        columns = self.pairs | {"advantage": tensor(advantages)}
        if is_natural(setup.algo):
            natural_step(setup, columns, tensor(visits / visits.sum(axis=1, keepdims=True)), due)
            return
        gain = (tensor(visits * advantages) * self.runs.call(log_probs, columns, True, due)).sum()
        runs = np.flatnonzero(due)
        self.optimiser.step(
            runs, self.runs.gradient(-gain, log_probs)[runs], self.lanes["lr"][runs]
        )
