"""Jobs that cannot fit are refused with their size, before they fill the memory."""

import os
import subprocess
import sys

import pytest

from torchrl_lecture import cores
from torchrl_lecture.assembly.sizes import memory_bytes

TOO_LARGE = {
    "algo=td env=cartpole features=fourier features.order=99": "100,000,000, above",
    "algo=td env=cartpole features=polynomial features.degree=200": "70,058,751, above",
    "algo=td env=pacman_image features=fourier": "about 10^",
    "algo=lstd env=mountain_car features=tiles features.tiles=352": "GiB",
    "algo=ppo env=cartpole model.hidden=[100000,100000]": "10,000,600,000 weights",
    "algo=dqn env=cartpole algo.batch=1e9": "A batch of 1,000,000,000",
    "algo=dqn env=cartpole algo.replay=3e7": "A replay buffer of 30,000,000",
}
UNDER_A_CAP = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (6 * 2**30,) * 2)
import torchrl_lecture as rl
for job in sys.argv[1:]:
    try:
        rl.train(*job.split(), "steps=1")
    except rl.UsageError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_under_a_memory_cap_each_is_refused_with_its_size():
    env = os.environ | {"NUMBA_DISABLE_JIT": "1", "OMP_NUM_THREADS": "1"}
    command = [sys.executable, "-c", UNDER_A_CAP, *TOO_LARGE]
    printed = subprocess.run(command, env=env, capture_output=True, text=True, timeout=120)
    assert printed.returncode == 0, printed.stderr
    for line, size in zip(printed.stdout.splitlines(), TOO_LARGE.values(), strict=True):
        assert size in line


def test_the_limits_of_a_nested_control_group_count(monkeypatch, tmp_path):
    job = tmp_path / "slurm" / "job"
    job.mkdir(parents=True)
    (tmp_path / "own").write_text("0::/slurm/job\n")
    (job / "memory.max").write_text("max\n")
    (job.parent / "memory.max").write_text("12345\n")
    (job / "cpu.max").write_text("100000 100000\n")
    monkeypatch.setattr(cores, "CGROUP", tmp_path)
    monkeypatch.setattr(cores, "MEMBERSHIP", tmp_path / "own")
    assert (memory_bytes(), cores.usable_cores()) == (12345, 1)
