"""The features and the model of a configuration. Loading an agent needs only this."""

from __future__ import annotations

import copy
import inspect
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import nn

from ..acting.policies import Policy
from ..acting.steering import policy_over
from ..config.objects import recall
from ..config.targets import arguments, call, locate
from ..config.tree import Config
from ..data.batch import Encoder
from ..envs import Problem, Spaces
from ..errors import UsageError, one_line, suggest
from ..features import ActionBlocks, Basis, Identity
from ..kernels import Array
from ..models import (
    MLP,
    Dueling,
    FactoredPolicy,
    GaussianPolicy,
    Linear,
    PerAction,
    SoftmaxPolicy,
    Twin,
)
from ..models.mlp import initialise_orthogonally
from ..models.normalise import Normalise
from .bounds import estimate_bounds

STATE_VALUES, ACTION_VALUES, POLICY = "v", "q", "policy"
NUMBERS_TO_CHECK = 2**24


@dataclass
class Networks:
    """Makes models of one `head`. Without a `problem`, the configuration must be a saved one."""

    config: Config
    spaces: Spaces
    head: str
    objects: dict[str, Any]
    problem: Problem | None = None

    def __post_init__(self) -> None:
        algo = self.config["algo"]
        self.outputs = 1 if self.head == STATE_VALUES else self.spaces.policy_outputs
        self.twin = algo.get("target") == "double" and not algo.get("target_every")
        self.squashed = bool(algo.get("squash"))
        self.basis: Basis = Identity(self.spaces)
        features = self._features()
        self.learned_features = isinstance(features, nn.Module)
        if not self.learned_features:
            if not isinstance(features, Basis):
                raise UsageError(
                    f"features cannot be a {type(features).__name__}; use a Basis or an nn.Module."
                )
            self.basis = features
        if self.config["state_action"] and not self.basis.actions:
            self.basis = ActionBlocks(self.basis, self.spaces.actions)
        if self.basis.actions and self.head == STATE_VALUES:
            raise UsageError("State-action features give action values; add algo.values=q.")

    def network(self, outputs: int, extra_inputs: int = 0, make: Any = None) -> nn.Module:
        """A new network on the features, initialised from torch's global generator."""
        inputs, make = self.basis.size + extra_inputs, make or self._model
        front: list[nn.Module] = []
        if self.config["algo"].get("normalise"):
            front.append(Normalise(inputs))
        if self.learned_features and not extra_inputs:
            features = self._features()
            inputs = features.eval()(torch.zeros(1, inputs, dtype=dtype_of(features))).shape[-1]
            front.append(features.train())
        network = make(inputs, 1 if self.basis.actions else outputs)
        if front:
            dtype = dtype_of(front[-1] if self.learned_features else network)
            network = nn.Sequential(*front, network).to(dtype)
        return PerAction(network) if self.basis.actions else network

    def values(self) -> nn.Module:
        if self.config["algo"].get("dueling"):
            if self.basis.actions or self.head == STATE_VALUES:
                raise UsageError("algo.dueling needs one output for each action; leave it out.")
            return Dueling(self.network(self.outputs + 1))
        return self.network(self.outputs)

    def model(self) -> nn.Module:
        if self.head != POLICY:
            return Twin(self.values(), self.values()) if self.twin else self.values()
        spaces = self.spaces
        free_deviations = spaces.is_continuous and not self.squashed
        network = self._started(self.network(self.outputs // (1 + free_deviations)), 0.01)
        if spaces.is_continuous:
            return GaussianPolicy(network, spaces, self.squashed).to(dtype_of(network))
        if spaces.control_space:
            return FactoredPolicy(network, spaces.control_space.categories.tolist())
        return SoftmaxPolicy(network)

    def critic(self, extra_inputs: int = 0) -> nn.Module:
        """V, or with the action as extra inputs Q. A model given as an object has the wrong
        number of outputs, so its critic is an MLP.
        """
        if self.basis.actions:
            raise UsageError("A critic needs features of the state alone; use features=identity.")
        given = isinstance(recall("model", self.config["model"], self.objects), nn.Module)
        make = MLP if given else Linear if self.config["model"]["name"] == "linear" else None
        return self._started(self.network(1, extra_inputs, make), 1.0)

    def _started(self, network: nn.Module, last_gain: float) -> nn.Module:
        built_in = self.config["model"]["name"] in ("mlp", "cnn") and not self.learned_features
        if built_in and not self.config["algo"].get("replay"):
            initialise_orthogonally(network, last_gain)
        return network

    def final_policy(self, sampling: bool) -> Policy:
        """How the model's outputs become actions when it is not exploring."""
        return policy_over(self.spaces, self.squashed, sampling and self.head == POLICY)

    def dual(self, like_model: bool) -> nn.Module:
        """The second network of the gradient TD family. A linear one starts at 0."""
        if like_model and self.config["algo"].get("dual", "model") == "model":
            return self.network(self.outputs)
        network = Linear(self.basis.size, 1 if self.basis.actions else self.outputs)
        return PerAction(network) if self.basis.actions else network

    def is_linear(self, model: nn.Module) -> bool:
        """Whether compiled code can stand in for the model's forward pass."""
        wrappers = (PerAction, SoftmaxPolicy, Twin)
        return all(type(part) in (Linear, *wrappers) for part in model.modules())

    def encoder(self, model: nn.Module, device: torch.device, dense: bool = False) -> Encoder:
        sparse = not dense and self.is_linear(model) and self.basis.active < self.basis.size
        return Encoder(self.basis, sparse, dtype_of(model), device, self.spaces.controls > 0)

    def check(self, model: nn.Module) -> None:
        """Refuse a user's model or basis that does not fit, before it can do harm."""
        indices, _ = self.basis.sparse(self.sample_observations())
        if indices.min() < 0 or indices.max() >= self.basis.size:
            raise UsageError(
                f"The features have indices outside 0 to {self.basis.size - 1}; correct their size."
            )
        features = self.encoder(model, torch.device("cpu"))(self.sample_observations()[:2])
        outputs = self.outputs // (1 + (self.spaces.is_continuous and not self.squashed))
        wanted = f"it must map [batch, {self.basis.size}] to [batch, {max(outputs, 1)}]"
        try:
            with torch.no_grad():
                shape = list(model.eval()(features).shape)
        except RuntimeError as error:
            raise UsageError(
                f"The model fails on these features ({one_line(error)}); {wanted}."
            ) from error
        finally:
            model.train()
        if shape != [2, self.outputs]:
            raise UsageError(f"The model gives shape {shape} for a batch of 2; {wanted}.")
        if not any(parameter.requires_grad for parameter in model.parameters()):
            raise UsageError("The model has no trainable parameter; give it one.")

    def sample_observations(self) -> Array:
        """Points spread over the space, for checks that should not step the environment."""
        section = self.config["features"]
        low = np.array(section.get("low") or np.nan_to_num(self.spaces.low, neginf=-1.0))
        high = np.array(section.get("high") or np.nan_to_num(self.spaces.high, posinf=1.0))
        count = int(np.clip(NUMBERS_TO_CHECK // self.basis.entries, 2, 64))
        shares = np.random.default_rng(0).random((count, self.spaces.dimensions))
        categories = self.spaces.categories
        return np.where(categories > 0, np.floor(shares * categories), low + shares * (high - low))

    def _features(self) -> Any:
        section = self.config["features"]
        source = recall("features", section, self.objects) or locate("features", section)
        if isinstance(source, Basis | nn.Module):
            return copy.deepcopy(source) if isinstance(source, nn.Module) else source
        return call(
            "features",
            source,
            arguments("features", section),
            spaces=lambda: self.spaces,
            inputs=lambda: Identity(self.spaces).size,
            low=lambda: self._bound("low"),
            high=lambda: self._bound("high"),
            matrix=self._own_matrix,
            **({"bias": self._needs_bias} if section.get("bias", False) is None else {}),
        )

    def _needs_bias(self) -> bool:
        return bool(self.config["model"]["name"] == "linear" and self.spaces.states is None)

    # What is found out here goes into the configuration, so that the run folder keeps it.

    def _bound(self, side: str) -> Array:
        section = self.config["features"]
        if section.get(side) is None:
            assert self.problem
            estimates = estimate_bounds(self.problem, self.config["seed"])
            for name, estimate in zip(("low", "high"), estimates, strict=True):
                section[name] = section.get(name) or estimate.tolist()
        low, high = np.array(section["low"] or [], float), np.array(section["high"] or [], float)
        for bound in (low, high):
            if len(bound) not in (0, self.spaces.dimensions) or (
                len(low) == len(high) and any(low > high)
            ):
                raise UsageError(
                    f"features.low and features.high need {self.spaces.dimensions} numbers each, "
                    "with no low above its high."
                )
        return low if side == "low" else high

    def _own_matrix(self) -> Array:
        section = self.config["features"]
        if section.get("matrix") is None:
            assert self.problem
            sets = self.problem.feature_sets()
            if section["name"] not in sets:
                hint = suggest(section["name"], sets) if sets else "leave features= out."
                raise UsageError(
                    f"env={self.config['env']['name']} has no features={section['name']}; {hint}"
                )
            section["matrix"] = sets[section["name"]].tolist()
        return np.array(section["matrix"], float)

    def _model(self, inputs: int, outputs: int) -> nn.Module:
        section = self.config["model"]
        source = recall("model", section, self.objects)
        source = locate("model", section) if source is None else source
        if isinstance(source, nn.Module):
            return copy.deepcopy(source)
        settings = arguments("model", section)
        # The two sizes go to `inputs` and `outputs`, or else to the first parameters left open.
        parameters = inspect.signature(source).parameters
        left_open = [
            name
            for name, p in parameters.items()
            if name not in (*settings, "spaces")
            and p.default is p.empty
            and p.kind is p.POSITIONAL_OR_KEYWORD
        ]
        if not {"inputs", "outputs"} & parameters.keys():
            settings |= dict(zip(left_open, (inputs, outputs), strict=False))
        offered = {"inputs": inputs, "outputs": outputs, "spaces": self.spaces}
        model = call("model", source, settings, **{k: partial(offered.get, k) for k in offered})
        if not isinstance(model, nn.Module):
            raise UsageError(f"model made a {type(model).__name__}; it must make an nn.Module.")
        return model


def dtype_of(module: nn.Module) -> torch.dtype:
    return next((parameter.dtype for parameter in module.parameters()), torch.float32)
