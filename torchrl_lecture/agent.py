"""A trained agent, opened from its run folder."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike

from .acting.networks import predictor_for
from .acting.policies import EpsilonGreedy, InPython, Policy, Saved
from .acting.predictors import CompiledPredictor, Predictor
from .architecture.networks import ACTION_VALUES, POLICY, STATE_VALUES, Networks
from .config.groups_of_runs import parts_of
from .config.problem import EVALUATION
from .config.targets import require_trust
from .config.tree import Config
from .envs import Spaces
from .errors import UsageError
from .kernels import Array
from .kernels.random import WORDS
from .models.normalise import frozen
from .models.runs import Runs, Trainable
from .storage.checkpoints import find_checkpoint, read_checkpoint
from .storage.folder import RunFolder


class Agent:
    """Observations and actions are in the environment's own terms.

    `model` is a plain nn.Module, and `model(agent.encode(obs))` is its output at one observation.
    """

    def __init__(self, networks: Networks, parts: Trainable, steps: int) -> None:
        self.config: Config = networks.config
        self.spaces, self.model, self.steps = networks.spaces, parts.model.eval(), steps
        self._networks, self._head, self._helpers = networks, networks.head, parts.loss.eval()
        self.encoder = networks.encoder(self.model, torch.device("cpu"))
        self._chooser = networks.final_policy(sampling=True)

    def encode(self, obs: Any) -> torch.Tensor:
        """The features of one observation."""
        features = self.encoder(self.spaces.flatten(obs))
        return (
            features
            if isinstance(features, torch.Tensor)
            else features.dense(self.encoder.basis.size)
        )

    def act(
        self, obs: Any, mask: ArrayLike | None = None, rng: np.random.Generator | None = None
    ) -> Any:
        """The best action among those that `mask` allows. With `rng`, a draw from the policy."""
        if self.spaces.control_space:
            control, command = np.zeros((2, self.spaces.controls))
            words = rng.integers(2**64, size=WORDS, dtype=np.uint64) if rng else control
            with np.errstate(over="ignore"):
                steering = self.acting_policy(sample=rng is not None)
                steering.steer(self._outputs(self.spaces.flatten(obs)), words, control, command)
            return self.spaces.control_space.unflatten(command)
        if rng is not None:
            drawn = rng.choice(self.spaces.actions, p=self.probabilities(obs, mask))
            return self.spaces.action_names[drawn]
        self._needs((ACTION_VALUES, POLICY), "actions")
        outputs = self._outputs(self.spaces.flatten(obs))
        if mask is not None:
            outputs = np.where(self._legal(mask), outputs, -np.inf)
        return self.spaces.action_names[outputs.argmax()]

    def probabilities(self, obs: Any, mask: ArrayLike | None = None) -> Array:
        """π(· | obs). An agent with action values puts everything on the best action."""
        self._needs((ACTION_VALUES, POLICY), "actions")
        if self.spaces.controls:
            raise UsageError("Vector actions have no list of probabilities; use act, with rng=.")
        return self._chances(self._chooser, 0.0, self.spaces.flatten(obs), self._legal(mask))

    def q(self, obs: Any) -> Array:
        """Q(obs, ·), from the first action to the last."""
        self._needs((ACTION_VALUES,), "action values")
        return self._outputs(self.spaces.flatten(obs))

    def value(self, obs: Any, mask: ArrayLike | None = None) -> float:
        """V(obs), by the critic if there is one. From Q, the largest that `mask` allows."""
        if critic := getattr(self._helpers, "critic", None):
            with torch.no_grad():
                return float(
                    critic(self.encode(obs)[None]) * getattr(self._helpers, "reward_scale", 1)
                )
        self._needs((STATE_VALUES, ACTION_VALUES), "values")
        outputs = self._outputs(self.spaces.flatten(obs))
        if self._head == STATE_VALUES:
            return float(outputs[0])
        if self.config["job"] == EVALUATION and len(outputs) > 1:
            raise UsageError(
                "This agent has Q of a given policy; weight agent.q(obs) by that policy."
            )
        return float(outputs[self._legal(mask)].max())

    def acting_policy(self, sample: bool, epsilon: float = 0.0) -> Policy:
        """The kernel that turns the model's outputs into actions."""
        self._needs((ACTION_VALUES, POLICY), "actions")
        if epsilon and self._head == POLICY:
            raise UsageError("A learned policy explores by itself; leave its epsilon at 0.")
        return EpsilonGreedy() if epsilon else self._networks.final_policy(sample)

    def as_policy(self, epsilon: float = 0.0) -> Policy:
        """This agent as the fixed policy of another job."""
        chooser = self.acting_policy(True, epsilon)
        if isinstance(predictor := self.predictor(), CompiledPredictor):
            return Saved(predictor, chooser, epsilon)
        if self.spaces.controls:
            raise UsageError("With vector actions, only a model=mlp agent can be the policy.")
        return InPython(lambda obs, legal: self._chances(chooser, epsilon, obs, legal), self.spaces)

    def fits(self, spaces: Spaces) -> bool:
        """Whether observations and actions count the same way in these spaces as in its own."""

        def terms(of: Spaces) -> list[Any]:
            entries = of.categories.tolist(), of.starts.tolist(), of.layout.get("labels")
            return [entries, of.action_names, of.action_layout]

        return terms(self.spaces) == terms(spaces)

    def predictor(self, lanes: int = 1) -> Predictor:
        """The model, for the lanes of a rollout."""
        alone = [Trainable(self.model, torch.nn.Module())]
        runs = Runs(alone, np.zeros(1, int), [0], {}, torch.device("cpu"), print)
        return predictor_for(runs, self.encoder, self._networks.outputs, lanes)

    def _chances(self, chooser: Policy, epsilon: float, flat: Array, legal: Array) -> Array:
        return np.asarray(
            chooser.tabulate(flat[None], legal[None], self._outputs(flat)[None], epsilon)[0]
        )

    def _outputs(self, flat: Array) -> Array:
        with torch.no_grad():
            return np.asarray(self.model(self.encoder(flat[None])).numpy()[0], float)

    def _legal(self, mask: ArrayLike | None) -> Array:
        legal = np.ones(self.spaces.actions, bool) if mask is None else np.array(mask, bool)
        if legal.shape != (self.spaces.actions,) or not legal.any():
            raise UsageError(
                f"The mask needs {self.spaces.actions} entries, at least one of them true."
            )
        return legal

    def _needs(self, heads: tuple[str, ...], what: str) -> None:
        if self._head not in heads:
            has = "a policy, so use act" if self._head == POLICY else "state values, so use value"
            raise UsageError(f"This agent has no {what}; it learned {has}.")


def load(
    path: str | os.PathLike[str],
    run: int = 0,
    checkpoint: str | int = "final",
    trust: bool = False,
    **objects: Any,
) -> Agent:
    """One run's agent, with its "final" weights, its "best" ones, or those saved at a step.

    A model or features that were given as Python objects in another process are passed again
    here, as `model=` or `features=`.
    """
    step = checkpoint if isinstance(checkpoint, int) else None
    if step is None and checkpoint not in ("final", "best"):
        raise UsageError(f"checkpoint cannot be {checkpoint!r}; use 'final', 'best' or a step.")
    folder = RunFolder.existing(Path(path))
    config, first = folder.read_config(), 0
    if groups := parts_of(config):
        first = next(
            part.start for part in groups if _checked_run(run, groups[-1].stop, path) in part
        )
        folder = RunFolder.existing(folder.group(first).path)
        config = folder.read_config()
    require_trust(config, ("model", "features"), trust)
    saved = read_checkpoint(find_checkpoint(folder.checkpoints, step))
    weights = saved["best" if checkpoint == "best" else "final"]
    run = _checked_run(run - first if first else run, len(weights["steps"]), path)

    stored = {name: rows[run] for name, rows in weights["parameters"].items()}
    stored |= weights["fixed"].get(run, {})
    with torch.random.fork_rng(devices=[]):
        networks = Networks(config, Spaces(**saved["spaces"]), saved["head"], objects)
        parts = Trainable(networks.model(), torch.nn.Module())
        if config["loss"]["name"] != "custom" and any(n.startswith("loss.critic.") for n in stored):
            parts.loss.critic = networks.critic()
    if "loss.reward_scale" in stored:
        parts.loss.reward_scale = frozen(torch.ones(()))
    for name, tensor in [*parts.named_parameters(), *parts.named_buffers()]:
        found = stored.get(name)
        if found is None or (
            found.shape != tensor.shape and isinstance(tensor, torch.nn.Parameter)
        ):
            raise UsageError(
                f"{name} does not match the checkpoint; use the model that was trained."
            )
        tensor.data = found.clone()
    return Agent(networks, parts, int(weights["steps"][run]))


def _checked_run(run: Any, count: int, path: Any) -> int:
    if not (isinstance(run, int | np.integer) and 0 <= run < count):
        raise UsageError(f"There is no run {run!r} in {path}; choose from 0 to {count - 1}.")
    return int(run)
