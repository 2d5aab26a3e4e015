"""Filming one episode, in Gymnasium's own rendering."""

from contextlib import closing
from pathlib import Path

import numpy as np

from ..agent import Agent
from ..config.presets import gymnasium_twin
from ..config.problem import env_arguments
from ..envs.gym_source import make_by_id
from ..errors import UsageError, one_line


def film(agent: Agent, path: Path, seed: int, sample: bool, epsilon: float) -> None:
    section = env_arguments(agent.config["env"])
    env_id = section.get("id") or gymnasium_twin(agent.config["env"]["name"])
    if not env_id or env_id.startswith("torchrl_lecture/"):
        raise UsageError("Only environments with a Gymnasium id can be drawn; leave the video out.")
    try:
        import imageio.v2 as imageio
        import pygame  # noqa: F401 (Gymnasium draws with it)
    except ImportError as error:
        raise UsageError(
            f'A video needs the video extra ({one_line(error)}); pip install ".[video]".'
        ) from error

    rng, actions = np.random.default_rng(seed), agent.spaces.action_names
    legal = np.ones(len(actions), bool)
    kwargs = section.get("kwargs", {}) | {"render_mode": "rgb_array"}
    with closing(make_by_id(env_id, kwargs, section.get("wrappers", ()))) as env:
        fps = env.metadata.get("render_fps", 30)
        pace = (
            {"duration": 1000 / fps}
            if path.suffix == ".gif"
            else {"fps": fps, "macro_block_size": 2}
        )
        with imageio.get_writer(path, **pace) as writer:
            obs, info = env.reset(seed=seed)
            for _ in range(agent.config["eval"]["max_steps"]):
                writer.append_data(np.asarray(env.render()))
                mask = info.get("action_mask")
                action = agent.act(obs, mask, rng if sample else None)
                if rng.random() < epsilon:
                    action = rng.choice(np.compress(legal if mask is None else mask, actions))
                obs, _, terminated, truncated, info = env.step(action)
                if terminated or truncated:
                    break
