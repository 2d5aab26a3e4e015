"""What the benchmarks share."""

import contextlib
import io
import shlex
import subprocess
import sys
import tempfile
import time
import uuid
import venv
from pathlib import Path

import gymnasium as gym
import numpy as np

import torchrl_lecture as rl

HERE = Path(__file__).resolve().parent
TRAIN = [sys.executable, str(HERE.parent / "train.py")]
COMMAND = [sys.executable, "-c", "import torchrl_lecture.cli.main as m; m.console_script()"]
SCRATCH = tempfile.TemporaryDirectory(prefix="benchmarks-")


class Table:
    """Markdown tables, printed as they grow."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.failures = 0

    def header(self, *names: str) -> None:
        self.say("")
        self.say(f"| {' | '.join(names)} |")
        self.say("|" + "---|" * len(names))

    def row(self, *cells: object) -> None:
        self.failures += any(cell is False or cell is np.False_ for cell in cells)
        self.say(f"| {' | '.join(map(shown, cells))} |")

    def say(self, line: str) -> None:
        self.lines.append(line)
        print(line, flush=True)


def shown(cell: object) -> str:
    if isinstance(cell, bool | np.bool_):
        return "yes" if cell else "**no**"
    if isinstance(cell, float):
        return f"{cell:,.0f}" if abs(cell) >= 1000 else f"{cell:.3g}"
    return str(cell)


def fresh_folder() -> Path:
    return Path(SCRATCH.name) / uuid.uuid4().hex


def train(words: str, **settings: object) -> "rl.Result":
    with contextlib.redirect_stdout(io.StringIO()):
        return rl.train(*shlex.split(words), out=fresh_folder(), progress=False, **settings)


def agent_of(result: "rl.Result", run: int = 0) -> "rl.Agent":
    return rl.load(result.path, run=run)


def rate(result: "rl.Result") -> float:
    """Steps a second over all runs, with logging, evaluation and checkpoints."""
    return sum(run["steps"] for run in result.summary["runs"]) / result.summary["train_seconds"]


def wall_seconds(command: list[str], **options: object) -> float:
    started = time.perf_counter()
    subprocess.run(command, capture_output=True, **{"check": True} | options)
    return time.perf_counter() - started


def peak_megabytes(words: str) -> int:
    # Through a small process, as a child's peak memory counts what it inherits.
    script = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
        "print(resource.getrusage(-1).ru_maxrss)"
    )
    command = [TRAIN[0], "-c", script, *TRAIN, *words.split(), f"out={fresh_folder()}"]
    return int(subprocess.check_output(command, stderr=subprocess.DEVNULL).split()[-1]) // 1024


def spread(values: list[float]) -> str:
    return f"{shown(float(np.median(values)))} ({shown(min(values))} to {shown(max(values))})"


def peer_python(name: str, *requirements: str) -> str:
    """The interpreter of a peer's own environment, which is made on first use."""
    folder = HERE / ".peers" / name
    python, installed = str(folder / "bin" / "python"), folder / "installed"
    if not installed.exists():
        venv.create(folder, with_pip=True, clear=True)
        subprocess.run([python, "-m", "pip", "install", "-q", *requirements], check=True)
        installed.touch()
    return python


def gymnasium_score(agent: "rl.Agent", env_id: str, episodes: int = 100) -> float:
    """The mean return on Gymnasium's own environment."""
    env, total = gym.make(env_id), 0.0
    for episode in range(episodes):
        (obs, info), over = env.reset(seed=10_000 + episode), False
        while not over:
            obs, reward, terminated, truncated, info = env.step(
                agent.act(obs, info.get("action_mask"))
            )
            total, over = total + float(reward), terminated or truncated
    return total / episodes
