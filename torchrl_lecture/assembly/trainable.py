"""One run's model, and the networks that its loss needs beside it."""

import copy

import torch
from torch import nn

from ..architecture.networks import Networks, dtype_of
from ..kernels.random import Purpose, seed_words
from ..losses import Rule
from ..models.heads import Critics
from ..models.normalise import frozen
from ..models.runs import Trainable

INITIAL_WEIGHTS, DROPOUT, MINIBATCHES = range(3)


def seed_for(use: int, seed: int, repeat: int) -> int:
    return int(seed_words(seed, Purpose.WEIGHTS, repeat, use, count=1)[0])


def build_trainable(networks: Networks, loss: nn.Module, repeat: int) -> Trainable:
    """A network that the loss already has is kept."""
    algo, controls = networks.config["algo"], networks.spaces.controls
    torch.default_generator.manual_seed(seed_for(INITIAL_WEIGHTS, networks.config["seed"], repeat))
    model, loss = networks.model(), copy.deepcopy(loss)
    if isinstance(loss, Rule) and "dual" in loss.terms and not hasattr(loss, "dual"):
        loss.dual = networks.dual(like_model=not networks.is_linear(model))
    has_critic = algo["learner"] == "on_policy" or algo.get("baseline")
    if has_critic and not algo.get("expected") and not hasattr(loss, "critic"):
        loss.critic = networks.critic()
    if algo["learner"] == "off_policy" and not hasattr(loss, "critics"):
        loss.critics = Critics(networks.critic(controls) for _ in range(2))
    if algo.get("target_every"):
        loss.lagged = copy.deepcopy(getattr(loss, "critics", model)).requires_grad_(False)
    if algo.get("normalise_reward"):
        loss.reward_scale = frozen(torch.ones(()))
    return Trainable(model, loss.to(dtype_of(model)))
