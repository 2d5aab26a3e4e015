"""Expected updates: each step applies the mean of a rule's update over a whole table.

States are weighted by the behaviour's visits. Control without a given behaviour weights every
legal state and action alike.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ..acting.lanes import Limit
from ..acting.policies import Greedy
from ..acting.schedule import anneal
from ..data.batch import each_tensor
from ..envs import FiniteMDP
from ..exact import Chain, LinearTheory, optimal_values
from ..exact.solve import discounted_solver, discounted_sum
from ..kernels import Array, Frozen, compile_kernel
from ..losses import EmphaticTD, Regression, Step
from ..losses.rule import dual_penalty
from .learner import Learner, Setup
from .online import rule_for_all_runs
from .optimiser import optimiser_for


class SweepLearner(Learner):
    def __init__(self, setup: Setup, mdp: FiniteMDP) -> None:
        super().__init__(setup)
        self.mdp, actor = mdp, setup.actor
        self.control = actor.policy.uses_values
        self.behaviour = actor.behaviour.tabulate(mdp.observations, mdp.legal)
        self.chain = self.chain_of(actor.policy.tabulate(mdp.observations, mdp.legal))
        self._schedule = actor.schedule.freeze()
        self._anneal = compile_kernel(_anneal_all, self._schedule, self.lanes.array)

    def chain_of(self, policy: Array) -> Chain:
        setup, legal = self.setup, self.mdp.legal
        chain = Chain(self.mdp, setup.gamma, policy, self.behaviour, setup.actor.action_values)
        if setup.actor.behaviour.uses_values:
            chain.weights = legal.ravel() / legal.sum()
        return chain

    def advance(self, limit: Limit) -> None:
        while (due := self.lanes.due(limit)).any():
            self._anneal(self._schedule, self.lanes.array)
            self.sweep(due)
            self.lanes["steps"][due] += 1
            self.flag_diverged()

    def sweep(self, due: Array) -> None:
        raise NotImplementedError

    def state(self) -> dict[str, Any]:
        return {}

    def restore(self, saved: dict[str, Any]) -> None:
        pass


class OptimisingSweepLearner(SweepLearner):
    def __init__(self, setup: Setup, mdp: FiniteMDP) -> None:
        super().__init__(setup, mdp)
        self.optimiser = optimiser_for(setup)

    def state(self) -> dict[str, Any]:
        return {"optimiser": self.optimiser.state()}

    def restore(self, saved: dict[str, Any]) -> None:
        self.optimiser.restore(saved["optimiser"])


class ExactLSTDLearner(SweepLearner):
    """TD's fixed point in one step. For control, each step is one round of policy iteration."""

    def sweep(self, due: Array) -> None:
        mdp, setup = self.mdp, self.setup
        outputs = setup.outputs_at(mdp.observations)
        for run in np.flatnonzero(due):
            setup.check_interrupt()
            chain = self.chain
            if self.control:
                chain = self.chain_of(Greedy().tabulate(mdp.observations, mdp.legal, outputs[run]))
            weights = LinearTheory(chain, setup.encoder.basis).td_fixed_point(setup.lam[run])
            self.runs.weights[run] = torch.from_numpy(weights)


class ExpectedLearner(OptimisingSweepLearner):
    """Calls the rule once on all the table's outcomes, and weights each by its chance.

    Outcomes are drawn from the policy with ρ = 1, which has the same mean as ρ under the behaviour.
    """

    def __init__(self, setup: Setup, mdp: FiniteMDP) -> None:
        super().__init__(setup, mdp)
        tensor, chain = setup.encoder.tensor, self.chain
        source, chance = mdp.pair, mdp.probability
        if not chain.action_values:
            source, chance = source // mdp.actions, chance * chain.policy.ravel()[mdp.pair]
        self.source, self.following = tensor(source), tensor(mdp.next_state)
        self.chance, self.visits = tensor(chance), tensor(chain.weights)
        self.continues = tensor(1.0 * ~mdp.terminated)
        self.reward, self.memory = tensor(mdp.reward), self.chance.new_zeros(len(source))
        if isinstance(setup.loss, Regression):
            known = optimal_values(mdp, setup.gamma).ravel() if self.control else chain.values
            self.reward = tensor(np.where(chain.weights > 0, known, 0.0)[source])
        if isinstance(setup.loss, EmphaticTD):  # the mean of ρ₋₁F₋₁ on entering each state
            follow_on = discounted_sum(chain.step.T, chain.weights, setup.gamma)
            arriving = chain.step.T @ follow_on / np.where(chain.weights > 0, chain.weights, 1.0)
            self.memory = tensor(arriving[source])
        features = setup.encoder(mdp.observations)
        self.features = each_tensor(lambda x: x.expand(len(self.runs), *x.shape), features)
        self.rule = rule_for_all_runs(setup)
        self.traced = bool(np.any(setup.loss.keeps_trace(setup.lam)))
        self._solvers: dict[float, Any] = {}

    def sweep(self, due: Array) -> None:
        outputs = self.runs.call(_outputs, self.features, True, due)
        values, gamma = outputs["value"].detach(), self.setup.gamma
        policy = self._policy(values)
        next_value = (policy * values).sum(-1)[:, self.following] * self.continues
        zero = torch.zeros_like(next_value)
        dual = outputs["dual"].detach().flatten(1)[:, self.source] if "dual" in outputs else zero
        step = Step(
            value=values.flatten(1)[:, self.source],
            next_value=next_value,
            reward=self.reward,
            discount=gamma * self.continues,
            second_discount=zero + gamma,  # u's chance of being terminal is applied below
            gamma=zero + gamma,
            rho=zero + 1,
            trace_discount=zero + gamma,
            lr=zero,
            overlap=zero,
            memory=self.memory,
            dual=dual,
        )
        update = self.rule.update(step)
        update = update if self.traced else update.without_trace()

        def mean(coefficient: Any) -> Tensor:
            """Over the outcomes of each node."""
            total = values.new_zeros(len(values), self.chain.size)
            return total.index_add_(1, self.source, (zero + coefficient) * self.chance)

        on_nodes = self.visits * mean(update.value)
        if self.traced:
            later = self._along_trace(mean(update.trace), zero + update.decay)
            on_nodes += self.visits * mean(update.increment) * later
        # The second sample is independent, so it meets only the mean of its coefficient.
        onward = update.next_value + mean(update.second_value)[:, self.source]
        onward = onward * self.visits[self.source] * self.chance * self.continues
        on_states = values.new_zeros(values.shape[:2]).index_add_(1, self.following, onward)
        coefficients = {
            "value": on_nodes.view_as(values) + on_states[..., None] * policy,
            "dual": (self.visits * mean(update.dual)).view_as(values),
            "dual_decay": (self.visits * mean(update.dual_decay)).sum(1),
        }
        total = torch.stack([(coefficients[name] * p).sum() for name, p in outputs.items()]).sum()
        runs = np.flatnonzero(due)
        gradient = self.runs.gradient(-total, _outputs)[runs]
        self.optimiser.step(runs, gradient, self.lanes["lr"][runs])

    def _policy(self, values: Tensor) -> Tensor:
        """The chance of each output at each state."""
        mdp, actor, tensor = self.mdp, self.setup.actor, self.setup.encoder.tensor
        if not actor.action_values:
            return values.new_ones(1)
        if not self.control:
            return tensor(self.chain.policy)
        runs = zip(values.cpu().numpy(), self.lanes["epsilon"].tolist(), strict=True)
        return tensor(
            np.array([actor.policy.tabulate(mdp.observations, mdp.legal, *r) for r in runs])
        )

    def _along_trace(self, errors: Tensor, decays: Tensor) -> Tensor:
        """(I − γλP)⁻¹ errors: what a state's share of the trace will go on to meet."""
        summed = []
        for error, decay in zip(errors.cpu().numpy(), decays[:, 0].tolist(), strict=True):
            if decay not in self._solvers:
                self._solvers[decay] = discounted_solver(self.chain.step, decay)
            summed.append(self._solvers[decay](error.astype(float)))
        return self.setup.encoder.tensor(np.array(summed))


def _outputs(model: nn.Module, rule: Any, features: Any) -> dict[str, Tensor]:
    outputs = {"value": model(features)}
    if "dual" in rule.terms:
        outputs["dual"] = rule.dual(features)
        if "dual_decay" in rule.terms:
            outputs["dual_decay"] = -dual_penalty(rule.dual)
    return outputs


def _anneal_all(schedule: Frozen, lanes: Array) -> None:
    for i in range(len(lanes)):
        anneal(schedule, lanes[i])
