"""The parts of one step, in order: choose, interact, look ahead, move on."""

from dataclasses import dataclass, field

import numpy as np

from ..envs.problem import TERMINATED, borrow, branch, observe, overrule
from ..kernels import Compilable, Frozen, Record, kernel
from ..kernels.arrays import copy_into
from ..kernels.random import draw, uniform
from .labels import Labels, label
from .lanes import NO_ACTION, NOT_COVERED, OK, RAISED, begin_episode, check_step, take_step
from .policies import Policy, probabilities, steer
from .schedule import Schedule


@dataclass
class Actor(Compilable):
    """Follows `behaviour`, and records what a learner needs in order to learn about `policy`."""

    behaviour: Policy
    policy: Policy
    schedule: Schedule
    action_values: bool = False  # the learner estimates Q, not V
    weighs: bool = False  # record the ratio π/b
    cuts_traces: bool = False  # count that ratio up to 1: Retrace, or Watkins if π is greedy
    looks_ahead: bool = False  # record π at the next state, and an action drawn from it
    keeps_action: bool = False  # SARSA: execute that action
    branches: bool = False  # draw a second successor
    borrows: bool = False  # or make one from the following step
    flips_coin: bool = False
    labels: Labels = field(default_factory=Labels)

    kernel_constants = (
        *("action_values", "weighs", "cuts_traces", "looks_ahead", "keeps_action", "branches"),
        *("borrows", "flips_coin", "needs_values", "thread_safe"),
    )

    def __post_init__(self) -> None:
        self.needs_values = self.behaviour.uses_values or (self.weighs and self.policy.uses_values)
        self.thread_safe = all(p.thread_safe for p in (self.behaviour, self.policy, self.labels))

    @classmethod
    def following(cls, policy: Policy, runs: int) -> "Actor":
        return cls(policy, policy, Schedule.constant(runs))

    @property
    def error(self) -> BaseException | None:
        return self.behaviour.error or self.policy.error


@kernel
def choose(actor: Frozen, simulator: Frozen, lane: Record) -> None:
    now = lane.transition
    probabilities(actor.behaviour, now.obs, now.legal, lane.values, lane.epsilon, lane.behaviour)
    now.action = draw(lane.behaviour, lane.action_rng, actor.behaviour.uses_values)
    overrule(simulator, lane)
    now.chance = lane.behaviour[now.action]
    steer(actor.behaviour, lane.values, lane.action_rng, now.control, lane.command)
    ratio = 1.0
    if actor.weighs:
        probabilities(actor.policy, now.obs, now.legal, lane.values, lane.epsilon, lane.policy)
        ratio = lane.policy[now.action] / lane.behaviour[now.action]
        if actor.cuts_traces:
            ratio = min(ratio, 1.0)
        for action in range(len(lane.policy)):
            if lane.policy[action] > 0 and lane.behaviour[action] == 0 and not actor.cuts_traces:
                lane.status = NOT_COVERED
    # A policy in Python signals an exception with NaN.
    if not actor.thread_safe and np.isnan(lane.behaviour[0] + lane.policy[0]):
        lane.status = RAISED
    now.rho = 1.0 if actor.action_values else ratio
    now.trace_ratio = ratio if now.age > 0 else 0.0


@kernel
def interact(actor: Frozen, simulator: Frozen, lane: Record) -> None:
    if actor.flips_coin:
        lane.transition.coin = uniform(lane.branch_rng) < 0.5
    if actor.branches:
        _draw_second_sample(actor, simulator, lane)
    state = int(lane.state[0])
    take_step(simulator, lane)
    lane.transition.reward = label(actor.labels, state, lane.transition)


@kernel
def _draw_second_sample(actor: Frozen, simulator: Frozen, lane: Record) -> None:
    now, action = lane.transition, lane.transition.action
    if not actor.action_values:  # independent given the state alone, so the action is new too
        copy_into(lane.policy, lane.policy if actor.weighs else lane.behaviour)
        action = draw(lane.policy, lane.branch_rng)
    copy_into(lane.second_state, lane.state)
    reward, outcome = branch(simulator, lane.second_state, action, lane.branch_rng)
    observe(simulator, lane.second_state, now.second_obs, now.second_legal)
    check_step(lane, reward, outcome, now.second_obs, now.second_legal)
    now.second_terminated = outcome == TERMINATED
    _draw_second_action(actor, lane, now)


@kernel
def _draw_second_action(actor: Frozen, lane: Record, sample: Record) -> None:
    """For the action values of a given policy. Control takes the best action instead."""
    if actor.action_values and not actor.policy.uses_values and not sample.second_terminated:
        obs, legal = sample.second_obs, sample.second_legal
        probabilities(actor.policy, obs, legal, lane.values, 0.0, lane.policy)
        sample.second_action = draw(lane.policy, lane.branch_rng)


@kernel
def look_ahead(actor: Frozen, lane: Record) -> None:
    """Needs lane.values at the next state, if the policy uses values."""
    now = lane.transition
    obs, legal = now.next_obs, now.next_legal
    probabilities(actor.policy, obs, legal, lane.values, lane.epsilon, now.next_policy)
    now.next_action = draw(now.next_policy, lane.action_rng, actor.policy.uses_values)
    if not actor.thread_safe and np.isnan(now.next_policy[0]):
        lane.status = RAISED


@kernel
def borrow_from_future(actor: Frozen, simulator: Frozen, lane: Record) -> Record:
    """The step before this one, with this step's move as its second sample."""
    lane.borrowed = lane.delayed
    lane.delayed = lane.transition
    sample = lane.borrowed
    copy_into(sample.second_legal, sample.next_legal)
    if sample.terminated or sample.truncated:
        # No step follows. A terminal step serves as its own second sample; a cut-off is dropped.
        sample.second_terminated = True
        sample.rho = sample.rho if sample.terminated else 0.0
    else:
        sample.second_terminated = borrow(simulator, sample.obs, lane.delayed, sample.second_obs)
        _draw_second_action(actor, lane, sample)
    return sample


@kernel
def move_on(actor: Frozen, simulator: Frozen, lane: Record) -> bool:
    """Make the next state the current one, or begin a new episode and return True."""
    now = lane.transition
    if now.terminated or now.truncated:
        lane.episodes += 1
        lane.return_sum += lane.episode_return
        lane.return_count += 1
        if lane.status == OK:
            begin_episode(simulator, lane)
        return True
    copy_into(now.obs, now.next_obs)
    copy_into(now.legal, now.next_legal)
    now.age += 1
    now.action = now.next_action if actor.keeps_action else NO_ACTION
    now.trace_ratio = 1.0
    return False
