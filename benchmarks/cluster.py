"""A sweep on a Ray cluster

Two nodes are started with `ray start` on loopback, with usage statistics and the dashboard off. One
worker is killed in the middle of a job. Needs the ray extra. Run it in a network namespace that
has only loopback.
"""

import json
import os
import secrets
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from tests.helpers import rows, weights

from .common import TRAIN, Table, fresh_folder

SWEEP = (
    "-m algo=sarsa env=mountain_car seed=0,1,2,3 steps=3e7 threads=1 checkpoint.every=2e6 "
    "progress=false"
)
ADDRESS = "127.0.0.1:6399"
RAY_SETTINGS = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_AUTH_TOKEN": secrets.token_hex(32)}


def worker_in(folder: Path) -> int:
    """The process that holds a job's lock."""
    inode = f":{(folder / '.lock').stat().st_ino} "
    return int(
        next(
            line for line in Path("/proc/locks").read_text().splitlines() if inode in line
        ).split()[4]
    )


def run(table: Table) -> None:
    serial, spread, env = fresh_folder(), fresh_folder(), os.environ | RAY_SETTINGS
    subprocess.run([*TRAIN, *SWEEP.split(), f"out={serial}"], check=True, capture_output=True)
    start = [
        str(Path(sys.executable).with_name("ray")),
        "start",
        "--block",
        "--num-cpus=1",
        "--disable-usage-stats",
        "--node-ip-address=127.0.0.1",
    ]
    nodes = []
    with tempfile.TemporaryDirectory(prefix="ray") as scratch:
        try:
            for role in (
                ["--head", "--port=6399", "--include-dashboard=false", f"--temp-dir={scratch}"],
                [f"--address={ADDRESS}"],
            ):
                nodes.append(subprocess.Popen([*start, *role], env=env, stdout=subprocess.DEVNULL))
                time.sleep(10)
            launcher = ["hydra/launcher=ray", f"hydra.launcher.address={ADDRESS}", f"out={spread}"]
            sweep = subprocess.Popen(
                [*TRAIN, *SWEEP.split(), *launcher], env=env, stdout=subprocess.PIPE, text=True
            )
            while sweep.poll() is None and len([*spread.glob("[01]_*/checkpoints/step-*.pt")]) < 4:
                time.sleep(0.05)
            workers = {worker_in(spread / name) for name in ("0_0", "1_1")}
            os.kill(worker_in(spread / "1_1"), signal.SIGKILL)
            said = sweep.communicate(timeout=300)[0]
        finally:
            for node in reversed(nodes):
                node.terminate()
                node.wait()

    table.header("Check", "Held")
    table.row("Both nodes, of one core each, trained at once", len(workers) == 2)
    table.row("The killed job resumed from its checkpoint", "resumed at step" in said)
    table.row("The sweep exited with 0", sweep.returncode == 0)
    for job in sorted(serial.iterdir()):
        other = spread / job.name
        finished = json.loads((other / "summary.json").read_text())["status"] == "finished"
        same = np.array_equal(weights(job), weights(other)) and rows(job) == rows(other)
        table.row(f"Job {job.name} has the serial sweep's weights and metrics", finished and same)
