"""Deep methods beside rejax, SBX and Stable-Baselines3

Seconds on CartPole: medians, with their range. Only one process runs at a time. A ratio is the
peer's median over ours. A peer takes each of our settings that it supports, and `benchmarks/peers/`
says which it lacks.
"""

import contextlib
import json
import os
import subprocess
import time
from dataclasses import dataclass, replace

import numpy as np
import yaml

from .common import HERE, TRAIN, Table, fresh_folder, peer_python, spread, train, wall_seconds

JAX = "jax==0.10.2"
ENVIRONMENTS = {
    "rejax": ("rejax==0.1.3", "gymnax==0.0.9", JAX),
    "sb3": ("stable-baselines3==2.9.2", "sbx-rl==0.28.0", "torch==2.13.0", JAX),
}
REJAX, SBX, SB3 = "rejax 0.1.3", "SBX 0.28.0", "Stable-Baselines3 2.9.2"
SCRIPTS = {
    REJAX: ("rejax", "rejax_deep.py"),
    SBX: ("sb3", "sb3.py", "sbx"),
    SB3: ("sb3", "sb3.py", "stable_baselines3"),
}
# Spelt out in full, so that nothing comes from our presets.
ZOO = {
    "ppo": "algo=ppo env=cartpole features=identity model.hidden=[64,64] model.activation=tanh "
    "gamma=0.98 algo.copies=8 algo.round=32 algo.epochs=20 algo.batch=256 algo.lam=0.8 "
    "algo.entropy=0 algo.lr=0.001 algo.lr_decay=1 algo.clip=0.2 algo.value_weight=0.5 "
    "algo.max_grad_norm=0.5 algo.normalise=false algo.normalise_reward=false "
    "algo.normalise_advantage=true",
    "dqn": "algo=dqn env=cartpole features=identity model.hidden=[256,256] model.activation=relu "
    "gamma=0.99 algo.copies=1 algo.round=256 algo.updates=128 algo.batch=64 algo.lr=0.0023 "
    "algo.lr_decay=0 algo.replay=100000 algo.warmup=1000 algo.target_every=128 algo.tau=1 "
    "algo.epsilon=1 algo.epsilon_decay=0.96 algo.epsilon_span=0.16 algo.target=max "
    "algo.dueling=false algo.n=1 algo.max_grad_norm=10 algo.normalise=false",
}
ZOO_STEPS = {"ppo": 100_000, "dqn": 50_000}
TIMED_STEPS = {"ppo": 99_840, "dqn": 49_920}  # those, in whole rounds
SEEDS, SOLVED = range(3000, 3010), 475
ALLOWANCE = 30  # seconds for the seeds of a peer that is not the fastest
CORES = os.cpu_count()


@dataclass(frozen=True)
class Peer:
    name: str
    config: dict
    cores: int
    devices: int = 1
    cache: str = ""

    def __call__(self, timeout: float | None = None, **changes: object) -> dict[str, float]:
        """The whole process's seconds as `wall`, those of training, and the final score."""
        environment, script, *words = SCRIPTS[self.name]
        command = [peer_python(environment, *ENVIRONMENTS[environment]), HERE / "peers" / script]
        command += [*(words or [str(self.devices)]), json.dumps(self.config | changes)]
        variables = {"OMP_NUM_THREADS": str(self.cores), "PYTHONWARNINGS": "ignore"}
        if self.cache:
            variables["JAX_COMPILATION_CACHE_DIR"] = self.cache
            variables["JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS"] = "0"
        cores, started = sorted(os.sched_getaffinity(0))[-self.cores :], time.perf_counter()
        printed = subprocess.check_output(
            command,
            env=os.environ | variables,
            preexec_fn=lambda: os.sched_setaffinity(0, cores),  # XLA sizes its thread pool by this
            timeout=timeout,
        )
        return json.loads(printed) | {"wall": time.perf_counter() - started}


def config_of(words: str) -> dict:
    """Every setting of a job of ours. Running it also fills the cache of our kernels."""
    return yaml.safe_load((train(words).path / "config.yaml").read_text("utf-8"))


def ours(algo: str, seed: int) -> dict[str, float]:
    out = fresh_folder()
    wall = wall_seconds([*TRAIN, f"algo={algo}", "env=cartpole", f"seed={seed}", f"out={out}"])
    (run,) = json.loads((out / "summary.json").read_text("utf-8"))["runs"]
    return {"wall": wall, "score": run["metrics"]["eval/return"]}


def at_its_best(name: str, preset: dict, zoo: dict) -> tuple[Peer, dict[str, float]]:
    """The fastest on the first seed, and its result. A trial ends once it has lost."""
    best = Peer(name, preset, CORES)
    result = best(seed=SEEDS[0])
    for change in ({"cores": 1}, {"config": zoo}):
        trial = replace(best, **change)
        with contextlib.suppress(subprocess.TimeoutExpired):
            best, result = trial, trial(timeout=result["wall"], seed=SEEDS[0])
    return best, result


def race(table: Table, algo: str) -> None:
    preset = config_of(f"algo={algo} env=cartpole")
    zoo = config_of(f"{ZOO[algo]} steps=2048") | {"steps": ZOO_STEPS[algo]}
    zoo["algo"]["clip_decay"] = 1.0  # RL Zoo's schedule for PPO, which only peers have
    cold, cached = [at_its_best(name, preset, zoo) for name in SCRIPTS], []
    for peer in (replace(p, cache=str(fresh_folder())) for p, _ in cold if p.name != SB3):
        peer(seed=0)
        cached.append((peer, peer(seed=SEEDS[0])))

    entries, mine = [], []
    for group in (cold, cached):
        fastest = min(first["wall"] for _, first in group)
        for peer, first in group:
            seeds = len(SEEDS) if first["wall"] == fastest else ALLOWANCE / first["wall"]
            entries.append((peer, seeds, [first]))
    for count, seed in enumerate(SEEDS, 1):
        mine.append(ours(algo, seed))
        for peer, seeds, results in entries:
            if 1 < count <= seeds:
                results.append(peer(seed=seed))

    def summarise(results: list[dict[str, float]]) -> tuple[list[float], int]:
        return [r["wall"] for r in results], sum(r["score"] >= SOLVED for r in results)

    our_walls, solved = summarise(mine)
    cells = spread(our_walls), f"{solved} of {len(mine)}", "", ""
    table.row(algo.upper(), "Ours, cached", "ours", CORES, *cells, solved >= 0.9 * len(mine))
    for peer, _, results in entries:
        walls, solved = summarise(results)
        ratio = np.median(walls) / np.median(our_walls)
        table.row(
            algo.upper(),
            peer.name + ("" if peer.name == SB3 else ", cached" if peer.cache else ", cold"),
            "ours" if peer.config is preset else "RL Zoo's",
            peer.cores,
            spread(walls),
            f"{solved} of {len(walls)}",
            ratio,
            2,
            ratio >= 2,
        )


def same_work(table: Table, algo: str, runs: int, name: str, target: int) -> None:
    steps, job = TIMED_STEPS[algo], f"{ZOO[algo]} runs={runs} seed={SEEDS[0]}"
    config = config_of(f"{job} steps=2048") | {"steps": steps}
    choices = [Peer(name, config, 1), Peer(name, config, CORES)]
    if name == REJAX:
        choices.append(Peer(name, config, CORES, devices=np.gcd(CORES, runs)))
    peer = min(choices, key=lambda choice: choice(steps=3072)["seconds"])
    job += f" steps={steps} eval.every={steps}"
    pairs = [(train(job).summary["train_seconds"], peer()["seconds"]) for _ in range(3)]
    mine, theirs = np.array(pairs).T
    ratio = np.median(theirs) / np.median(mine)
    table.row(
        algo.upper(),
        f"{runs} × {steps:,}",
        spread(mine),
        name + (", `pmap` of `vmap`" if peer.devices > 1 else ", `vmap`" if runs > 1 else ""),
        peer.cores,
        spread(theirs),
        ratio,
        target,
        ratio >= target,
    )


def run(table: Table) -> None:
    table.say(f"""
## From the command to a score of {SOLVED}

The whole process: it starts, trains for its settings' number of steps, and plays 10 episodes with
the final greedy policy. A seed's time counts even if it stays below {SOLVED}, which favours a peer
that fails; nine of our ten must reach it. Ours is `train.py algo=… env=cartpole seed=…`, with its
usual logs, evaluations and checkpoint. Seeds start at {SEEDS[0]}.

On the first seed a peer is timed with our preset on all cores and on one, then with RL Zoo's
settings on the better of those, and keeps the fastest. The fastest peer with a compilation cache,
and the fastest without, run every seed; the others run as many as fit in {ALLOWANCE} seconds.
"Cached" means that an earlier process left compiled code on disk: our kernels, or JAX's persistent
cache, which is off by default. The JAX peers use {JAX.replace("jax==", "JAX ")}.""")
    reached = f"Seeds at {SOLVED}"
    table.header(
        "Method", "Library", "Settings", "Cores", "Seconds", reached, "Ratio", "Target", "Met"
    )
    for algo in ZOO:
        race(table, algo)

    table.say("""
## The same work on both sides

Training time without start-up or compilation, over three pairs. Both sides have RL Zoo's settings,
but a constant clip. Ours includes logging, a checkpoint and one evaluation; rejax's includes the
evaluation. Beside rejax the goal is a ratio of 2.""")
    table.header(
        "Method", "Runs × steps", "Ours", "Peer", "Cores", "Seconds", "Ratio", "Target", "Met"
    )
    same_work(table, "ppo", 1, SB3, 3)
    same_work(table, "dqn", 1, SB3, 3)
    same_work(table, "ppo", 32, REJAX, 1)
    table.say("\nOn a GPU: not measured.")
