"""Every built-in problem under a Gymnasium id: env=baird is torchrl_lecture/baird-v0."""

from typing import Any

import gymnasium as gym

from .config.files import options

NAMESPACE = "torchrl_lecture"


def register_problems() -> None:
    for name in set(options("env")) - {"gym", "custom"}:
        gym.register(f"{NAMESPACE}/{name}-v0", f"{__name__}:make", kwargs={"name": name})


def make(name: str, render_mode: None = None, **settings: Any) -> gym.Env[Any, Any]:
    from .config.groups import compose_groups
    from .config.problem import build_problem
    from .envs.as_gym import ProblemEnv

    config = compose_groups({"env": name})
    own = {key: value for key, value in settings.items() if key in config["env"]}
    config["env"] |= own if "id" in config["env"] else settings
    if "id" in config["env"]:  # Gymnasium's own, which takes the other settings
        config["env"]["kwargs"] |= {key: settings[key] for key in settings.keys() - own}
        made = gym.make(config["env"]["id"], disable_env_checker=True, **config["env"]["kwargs"])
        env, limit = made.unwrapped, made.spec and made.spec.max_episode_steps
    else:
        problem = build_problem(config, {})
        env, limit = ProblemEnv(problem), problem.time_limit
    return gym.wrappers.TimeLimit(env, limit) if limit else env
