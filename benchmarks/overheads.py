"""What goes with training: logging, evaluation, checkpoints, memory and the other commands

The share is of a job with default settings that is lengthened to about a minute, without
compilation. Peak memory is that of a whole process. The last table has the best of three timings.
"""

import contextlib
import os
import sys
import time
from functools import partial
from unittest import mock

import numpy as np
import torch

import torchrl_lecture as rl
from torchrl_lecture.training.recorder import Recorder
from torchrl_lecture.training.trainer import Trainer

from .common import COMMAND, Table, agent_of, fresh_folder, peak_megabytes, train, wall_seconds
from .floors import compiled_step, seconds


@contextlib.contextmanager
def timing(owner: type, name: str):
    """Collects the duration of each call of a method."""
    method, durations = getattr(owner, name), []

    def timed(*args: object, **kwargs: object) -> None:
        started = time.perf_counter()
        method(*args, **kwargs)
        durations.append(time.perf_counter() - started)

    with mock.patch.object(owner, name, timed):
        yield durations


def shares(table: Table) -> None:
    table.header("Job", "Seconds", "Logging, evaluation and checkpoints, %", "Under 15")
    for job, steps in (("algo=sarsa env=mountain_car", 6e8), ("algo=dqn env=acrobot", 3e5)):
        train(f"{job} steps=2000")
        with timing(Recorder, "record") as records, timing(Trainer, "_save") as saves:
            total = train(f"{job} steps={steps}").summary["train_seconds"]
        share = 100 * sum(records + saves) / total
        table.row(f"`{job} steps={steps:.0f}`", total, share, share < 15)


def memory(table: Table) -> None:
    table.header("Job", "Peak MB", "Ten times as long", "Within 5%")
    for job, steps in (
        ("algo=sarsa env=mountain_car", 5e6),
        ("algo=ppo env=cartpole", 1e5),
        ("algo=dqn env=cartpole algo.replay=20000", 3e4),
        ("algo=sarsa env=gym env.id=MountainCar-v0", 5e4),
    ):
        train(f"{job} steps=2000")
        short, long = (peak_megabytes(f"{job} steps={n}") for n in (steps, 10 * steps))
        table.row(f"`{job} steps={steps:.0f}`", short, long, long <= 1.05 * short)


def operations(table: Table) -> None:
    def compare(title: str, ours: float, floor_title: str, floor: float) -> None:
        table.row(title, 1e3 * ours, floor_title, 1e3 * floor, ours / floor)

    table.header("Operation", "ms", "Floor", "ms", "Ratio")
    for job in ("algo=sarsa env=mountain_car", "algo=ppo env=cartpole", "algo=sac env=pendulum"):
        agent = agent_of(train(f"{job} steps=10"))
        obs = agent.spaces.in_gymnasium()[0].sample()
        features = agent.encoder(obs[None])
        with torch.no_grad():
            forward = seconds(partial(agent.model, features), 2000)
        compare(
            f"`agent.act`, `{job}`", seconds(partial(agent.act, obs), 2000), "`model(x)`", forward
        )

    walks = "algo=td env=random_walk_1000 runs=100 steps=100 log.every=1 eval.every=1"
    with timing(Recorder, "record") as records:
        train(walks)
    left, right = np.ones((100, 1000)), np.ones((1000, 1000))
    title = "A log point with exact errors, 100 runs on 1,000 states"
    compare(title, np.median(records), "One product with P", seconds(lambda: left @ right, 10))

    car = train("algo=sarsa env=mountain_car")
    steps = -rl.evaluate(car.path, 10_000).returns.sum()
    ours = seconds(lambda: rl.evaluate(car.path, 10_000))
    compare("`evaluate`, 10,000 episodes", ours, "As many random steps", steps * compiled_step())

    with timing(Trainer, "_save") as saves:
        full = train("algo=dqn env=cartpole steps=1e6 algo.replay=1e6 algo.warmup=1e6")
    size = max(file.stat().st_size for file in (full.path / "checkpoints").glob("*.pt"))
    title = f"A checkpoint with a million replayed steps, {size / 1e6:.0f} MB"
    compare(title, saves[-1], "Writing as many bytes", seconds(partial(write, bytes(size))))
    whole = torch.ones(size, dtype=torch.uint8)
    saving = seconds(lambda: torch.save(whole, fresh_folder()))
    compare("The same", saves[-1], "`torch.save` of one tensor that large", saving)

    study = train("algo=td env=random_walk_19 runs=100 grid={algo.lr:[0.05,0.1,0.2]} steps=2000")
    for words, floor in (
        (["report", study.path], "import matplotlib.pyplot"),
        (["export", full.path], "import torch, torch._dynamo"),
    ):
        ours = seconds(lambda words=words: wall_seconds([*COMMAND, *words]))
        theirs = seconds(lambda floor=floor: wall_seconds([sys.executable, "-c", floor]))
        compare(f"`{words[0]}`, whole process", ours, f"`{floor}`", theirs)


def write(data: bytes) -> None:
    with open(fresh_folder(), "wb") as file:
        file.write(data)
        os.fsync(file.fileno())


def run(table: Table) -> None:
    shares(table)
    memory(table)
    operations(table)
