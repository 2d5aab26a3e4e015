"""A policy as one torch.export program, which runs without this package."""

import copy
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from ..agent import Agent
from ..errors import UsageError, one_line
from ..features import Identity
from ..storage.folder import replacing


class Exported(nn.Module):
    """Flat observations [batch, entries] to the actions that `agent.act` gives."""

    def __init__(self, agent: Agent) -> None:
        super().__init__()
        basis, spaces, like = agent.encoder.basis, agent.spaces, next(agent.model.parameters())
        if not isinstance(basis, Identity):
            raise UsageError(
                f"export needs features=identity or scaled, and this agent has "
                f"{agent.config['features']['name']}; open it with rl.load."
            )
        names = spaces.action_names
        if "labels" in spaces.layout or not all(isinstance(name, int | float) for name in names):
            raise UsageError(
                "export needs actions that are numbers, and state ids without gaps; use rl.load."
            )
        self.actions = torch.tensor(names)
        self.model, self.dtype = copy.deepcopy(agent.model), like.dtype
        self.spaces, self.squashed = spaces, bool(agent.config["algo"].get("squash"))
        # Each feature reads one entry: its value if continuous, or else whether it is `category`.
        source = np.repeat(np.arange(spaces.dimensions), np.maximum(spaces.categories, 1))
        category = np.arange(len(source)) - basis.first_index[source] + spaces.starts[source]
        self.source, self.category = torch.from_numpy(source), torch.from_numpy(category)
        self.discrete, self.centre, self.gain = (
            torch.from_numpy(array[source]) for array in (basis.discrete, basis.centre, basis.gain)
        )
        self.ones = basis.size - len(source)

    def forward(self, obs: Tensor, mask: Tensor | None = None) -> Tensor:
        entries = obs[:, self.source].double()
        features = torch.where(
            self.discrete, entries == self.category, (entries - self.centre) * self.gain
        )
        outputs = self.model(nn.functional.pad(features, (0, self.ones), value=1.0).to(self.dtype))
        controls = self.spaces.control_space
        if controls is None:
            outputs = outputs if mask is None else outputs.masked_fill(~mask, -torch.inf)
            return self.actions[outputs.argmax(-1)]
        if self.spaces.is_continuous:
            centre, half_width, low, high = outputs.new_tensor(self.spaces.control_range.tolist())
            unit = outputs[:, : controls.dimensions]
            action = torch.clamp(
                centre + half_width * (unit.tanh() if self.squashed else unit), low, high
            )
        else:
            best = [part.argmax(-1) for part in outputs.split(controls.categories.tolist(), dim=-1)]
            action = torch.stack(best, dim=-1) + torch.tensor(controls.starts.tolist())
        return action.reshape(-1, *controls.layout["shape"])


def write_program(agent: Agent, path: Path, with_mask: bool) -> None:
    agent.acting_policy(sample=False)  # refuses an agent that has no actions
    dtype = torch.from_numpy(np.zeros(0, agent.spaces.dtype)).dtype
    example = [torch.zeros(2, agent.spaces.dimensions, dtype=dtype)]
    example += [torch.ones(2, agent.spaces.actions, dtype=torch.bool)] * with_mask
    module, batch = Exported(agent).eval().requires_grad_(False), {0: torch.export.Dim.AUTO}
    try:
        program = torch.export.export(module, tuple(example), dynamic_shapes=[batch] * len(example))
    except RuntimeError as error:
        raise UsageError(
            f"torch.export cannot trace this model ({one_line(error)}); use rl.load."
        ) from error
    with replacing(path) as file:
        torch.export.save(program, file)
