"""SIGKILL at random moments

Each learner's job is killed again and again, at random moments and during checkpoint writes, and
resumed. It must end with the same checkpoint, bit for bit, and the same metrics.csv as the job
that was left alone. Checkpoints are frequent, so that many kills land in one.
"""

import random
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

from tests.helpers import assert_same_state, last_checkpoint, rows

from .common import TRAIN, Table, fresh_folder

SMALL = "model.hidden=[16] eval.episodes=1"
JOBS = [
    "algo=sarsa env=mountain_car steps=1.5e7",
    "algo=mc env=random_walk_19 steps=2e7",
    "algo=lspi env=cartpole steps=40000",
    "algo=lstd env=boyan algo.lam=0.5 steps=4e6",
    f"algo=td env=cartpole model=mlp algo.lam=0.5 steps=2000 {SMALL}",
    f"algo=td env=boyan model=mlp algo.n=3 steps=2000 {SMALL}",
    "algo=tdc env=baird algo.expected=true steps=3000",
    "algo=reinforce env=cartpole steps=150000",
    f"algo=dqn env=cartpole steps=15000 {SMALL}",
    f"algo=ppo env=lunar_lander algo.copies=2 algo.round=100 steps=8000 {SMALL}",
    f"algo=npg env=cartpole steps=60000 {SMALL}",
    f"algo=sac env=pendulum steps=1500 {SMALL}",
]
KILLS_EACH = 9


def kill_and_resume(job: str) -> tuple[int, int, bool]:
    rng, whole, folder = random.Random(job), fresh_folder(), fresh_folder()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    words = [*job.split(), "threads=1"]
    subprocess.run([*TRAIN, *words, f"out={whole}"], check=True, **quiet)
    words += ["checkpoint.seconds=0.01", f"out={folder}"]
    kills = in_writes = 0
    for attempt in range(KILLS_EACH):
        before = {path: path.stat().st_mtime_ns for path in folder.glob("config.yaml")}
        process = subprocess.Popen([*TRAIN, *words], **quiet)
        while process.poll() is None and before == {
            p: p.stat().st_mtime_ns for p in folder.glob("config.yaml")
        }:
            time.sleep(0.002)  # training begins once the configuration is written
        time.sleep(rng.uniform(0, 0.2))
        while attempt % 2 and process.poll() is None and not any(folder.glob("checkpoints/.*")):
            pass
        kills += process.poll() is None
        process.kill()
        process.wait()
        in_writes += any(folder.glob("checkpoints/.*"))
        words = [f"resume={folder}"]
    subprocess.run([*TRAIN, *words], check=True, **quiet)
    try:
        assert_same_state(last_checkpoint(whole), last_checkpoint(folder))
    except AssertionError:
        return kills, in_writes, False
    return kills, in_writes, rows(whole) == rows(folder)


def run(table: Table) -> None:
    table.header("Job", "Kills", "Left a half-written checkpoint", "Identical")
    with ThreadPoolExecutor(2) as pool:
        for job, outcome in zip(JOBS, pool.map(kill_and_resume, JOBS), strict=True):
            table.row(f"`{job}`", *outcome)
