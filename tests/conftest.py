"""Compiling a loop takes seconds, so most tests run the same kernels as plain Python.

A test marked `compiled` uses Numba, as users do.
"""

import shlex

import numba
import numpy as np
import pytest
from hypothesis import settings

import torchrl_lecture as rl

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=15)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _kernels_and_folder(request, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(numba.config, "DISABLE_JIT", "compiled" not in request.keywords)
    with np.errstate(over="ignore", invalid="ignore"):
        yield


@pytest.fixture(scope="session")
def train():
    def run(words="", **objects):
        return rl.train("progress=false", "threads=1", *shlex.split(words), **objects)

    return run
