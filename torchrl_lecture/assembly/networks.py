"""The features and the model of a configuration. Loading an agent needs only this."""

from __future__ import annotations

import copy
import inspect
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import nn

from ..config.objects import recall
from ..config.targets import arguments, call, locate
from ..config.tree import Config
from ..data.batch import Encoder
from ..envs import Problem, Spaces
from ..errors import UsageError, one_line, suggest
from ..features import ActionBlocks, Basis, Identity
from ..kernels import Array
from ..models import Linear, PerAction, SoftmaxPolicy, Twin
from .bounds import estimate_bounds

STATE_VALUES, ACTION_VALUES, POLICY = "v", "q", "policy"


@dataclass
class Networks:
    """Makes models of one `head`. Without a `problem`, the configuration must be a saved one."""

    config: Config
    spaces: Spaces
    head: str
    objects: dict[str, Any]
    problem: Problem | None = None

    def __post_init__(self) -> None:
        self.outputs = 1 if self.head == STATE_VALUES else self.spaces.actions
        self.twin = self.config["algo"].get("target") == "double"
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

    def network(self) -> nn.Module:
        """A new network from features to `outputs`, initialised from torch's global generator."""
        inputs, outputs = self.basis.size, 1 if self.basis.actions else self.outputs
        if self.learned_features:
            features = self._features()
            dtype = dtype_of(features)
            inputs = features.eval()(torch.zeros(1, inputs, dtype=dtype)).shape[-1]
            network: nn.Module = nn.Sequential(
                features.train(), self._model(inputs, outputs).to(dtype)
            )
        else:
            network = self._model(inputs, outputs)
        return PerAction(network) if self.basis.actions else network

    def model(self) -> nn.Module:
        if self.head == POLICY:
            return SoftmaxPolicy(self.network())
        return Twin(self.network(), self.network()) if self.twin else self.network()

    def dual(self, like_model: bool) -> nn.Module:
        """The second network of the gradient TD family. A linear one starts at 0."""
        if like_model and self.config["algo"].get("dual", "model") == "model":
            return self.network()
        network = Linear(self.basis.size, 1 if self.basis.actions else self.outputs)
        return PerAction(network) if self.basis.actions else network

    def is_linear(self, model: nn.Module) -> bool:
        """Whether compiled code can stand in for the model's forward pass."""
        wrappers = (PerAction, SoftmaxPolicy, Twin)
        return all(type(part) in (Linear, *wrappers) for part in model.modules())

    def encoder(self, model: nn.Module, device: torch.device, dense: bool = False) -> Encoder:
        sparse = not dense and self.is_linear(model) and self.basis.active < self.basis.size
        return Encoder(self.basis, sparse, dtype_of(model), device)

    def check(self, model: nn.Module) -> None:
        """Refuse a user's model or basis that does not fit, before it can do harm."""
        indices, _ = self.basis.sparse(self.sample_observations())
        if indices.min() < 0 or indices.max() >= self.basis.size:
            raise UsageError(
                f"The features have indices outside 0 to {self.basis.size - 1}; correct their size."
            )
        features = self.encoder(model, torch.device("cpu"))(self.sample_observations()[:2])
        wanted = f"it must map [batch, {self.basis.size}] to [batch, {self.outputs}]"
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
        shares = np.random.default_rng(0).random((64, self.spaces.dimensions))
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
            if name not in settings and p.default is p.empty and p.kind is p.POSITIONAL_OR_KEYWORD
        ]
        if not {"inputs", "outputs"} & parameters.keys():
            settings |= dict(zip(left_open, (inputs, outputs), strict=False))
        model = call("model", source, settings, inputs=lambda: inputs, outputs=lambda: outputs)
        if not isinstance(model, nn.Module):
            raise UsageError(f"model made a {type(model).__name__}; it must make an nn.Module.")
        return model


def dtype_of(module: nn.Module) -> torch.dtype:
    return next((parameter.dtype for parameter in module.parameters()), torch.float32)
