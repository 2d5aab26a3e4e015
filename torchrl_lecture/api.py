"""The commands, from Python. What they need is imported when they are called."""

import copy
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .config.check import checked
from .config.defaults import episode_limit
from .config.groups import compose_groups
from .config.objects import remember
from .config.request import Request
from .config.targets import require_trust
from .errors import UsageError, one_line
from .training.running import Result
from .training.session import run_job

if TYPE_CHECKING:
    from .deploy.evaluate import Evaluation


def train(*overrides: str, config_dir: str | Path | None = None, **settings: Any) -> Result:
    """Run one job, with the same keys as on the command line.

    These three are the same:

        train("algo=td", "algo.lam=0.9", env="mountain_car")
        train(algo={"name": "td", "lam": 0.9}, env="mountain_car")
        train(algo="td", env="mountain_car", **{"algo.lam": 0.9})

    `env`, `model`, `loss`, `features`, `optimizer`, `policy` and `behaviour` also take objects.
    Those are copied and left as they are; `load(result.path)` gives the trained model.
    """
    request = Request.parse(
        overrides, config_dirs=[Path(config_dir).resolve()] if config_dir else []
    )
    for key, value in settings.items():
        request.set(key.lstrip("+"), value, added=True)
    return run_job(request)


def evaluate(
    path: str | Path,
    episodes: int = 100,
    *,
    run: int = 0,
    checkpoint: str = "final",
    seed: int = 0,
    sample: bool | None = None,
    epsilon: float = 0.0,
    video: str | Path | None = None,
    record: str | Path | None = None,
    trust: bool = False,
    **objects: Any,
) -> "Evaluation":
    """Play fresh episodes with a trained agent, in the environment that it was trained on.

    `sample` draws from a learned policy, and `epsilon` explores around action values. `video`
    names an .mp4 or .gif file for one episode, and `record` a .csv file for all their steps.
    """
    from .agent import load
    from .config.problem import build_problem
    from .deploy.evaluate import Player, play
    from .deploy.record import recording
    from .deploy.translate import covers, translated

    episodes, seed = checked("episodes", episodes), checked("seed", seed)
    epsilon = checked("algo.epsilon", epsilon)
    agent = load(path, run, checkpoint, trust, **objects)
    require_trust(agent.config, ("env",), trust)
    from_a_log = bool(agent.config.get("data"))
    if from_a_log and "env" not in objects:
        raise UsageError(
            "This agent learned from a log; name an environment to play in, with --env."
        )
    agent.config["data"] = None
    if isinstance(objects.get("env"), str):
        agent.config["env"] = compose_groups({"env": objects.pop("env")})["env"]
    elif "env" in objects:
        agent.config["env"] = {"name": "custom"} | remember(objects["env"])
    problem = build_problem(agent.config, objects)
    sample = agent.config["eval"]["sample"] if sample is None else sample
    if agent.fits(problem.spaces):
        player: Player = agent.acting_policy(sample, epsilon), agent.predictor
    elif from_a_log and covers(problem.spaces, agent.spaces):
        player = translated(agent, problem.spaces, epsilon)
    else:
        raise UsageError("The agent was trained on other spaces; use its own environment.")
    if video:
        from .deploy.video import film

        film(agent, _new_file(video, ".mp4", ".gif"), seed, sample, epsilon)
    problem = copy.copy(problem)
    problem.time_limit = episode_limit(agent.config["eval"], problem)
    with recording(_new_file(record, ".csv") if record else None, problem.spaces) as on_episode:
        return play(player, problem, episodes, seed, epsilon, on_episode)


def export(
    path: str | Path,
    to: str | Path | None = None,
    *,
    run: int = 0,
    checkpoint: str = "final",
    mask: bool = False,
    trust: bool = False,
    **objects: Any,
) -> Path:
    """Write the policy as a .pt2 file, by default policy.pt2 in the run folder.

    `torch.export.load(file).module()` maps flat observations [batch, entries] to actions. With
    `mask`, it also takes the legal actions [batch, actions].
    """
    from .agent import load
    from .deploy.export import write_program

    agent = load(path, run, checkpoint, trust, **objects)
    file = _new_file(to, ".pt2") if to else Path(path).expanduser() / "policy.pt2"
    write_program(agent, file, mask)
    return file


def make_report(*paths: str | Path, out: str | Path | None = None) -> Path:
    """Write figures and one HTML page on run folders, by default in the first one's report/."""
    from .report.compare import write_report

    folders = [Path(path).expanduser() for path in paths]
    try:
        return write_report(folders, Path(out).expanduser() if out else folders[0] / "report")
    except OSError as error:
        raise UsageError(
            f"Cannot write the report ({one_line(error)}); choose another --out."
        ) from error


def _new_file(name: str | Path, *suffixes: str) -> Path:
    path = Path(name).expanduser()
    if path.suffix not in suffixes or path.exists() or not path.parent.is_dir():
        raise UsageError(
            f"Cannot write {path}; name a new {' or '.join(suffixes)} file in a folder that exists."
        )
    return path
