"""SARSA(λ) on MountainCar with tile coding, as one JAX scan. Runs in an environment of its own.

Usage: jax_sarsa.py RUNS STEPS DEVICES UNROLL. Prints steps/s over all runs, without compilation,
and the mean return of the second half, which shows that the same work was done.
"""

import json
import os
import sys
import time

RUNS, STEPS, DEVICES, UNROLL = map(int, sys.argv[1:])
os.environ["XLA_FLAGS"] = f"--xla_force_host_platform_device_count={DEVICES}"

import jax  # noqa: E402
import jax.numpy as jnp  # noqa: E402

TILINGS, TILES, ACTIONS, TIME_LIMIT = 8, 8, 3, 200
LR, LAM, GAMMA, EPSILON = 0.01, 0.9, 1.0, 0.0
LOW, WIDTH = jnp.array([-1.2, -0.07]), jnp.array([1.8, 0.14])
SHIFTS = jnp.outer(jnp.arange(TILINGS), jnp.array([1, 3])) % TILINGS / TILINGS
SIDE = TILES + 1


def active_tiles(state):
    cell = ((state - LOW) / WIDTH * TILES + SHIFTS).astype(jnp.int32)
    return (jnp.arange(TILINGS) * SIDE + cell[:, 0]) * SIDE + cell[:, 1]


def move(state, action):
    velocity = state[1] + (action - 1) * 0.001 - 0.0025 * jnp.cos(3 * state[0])
    velocity = jnp.clip(velocity, -0.07, 0.07)
    position = jnp.clip(state[0] + velocity, -1.2, 0.6)
    velocity = jnp.where((position == -1.2) & (velocity < 0), 0.0, velocity)
    return jnp.stack([position, velocity]), (position >= 0.5) & (velocity >= 0)


def step(carry, noise):
    w, z, state, tiles, action, age = carry
    moved, terminated = move(state, action)
    ended = terminated | (age + 1 == TIME_LIMIT)
    states = jnp.stack([moved, jnp.array([-0.6 + 0.2 * noise[0], 0.0])])
    both_tiles = jax.vmap(active_tiles)(states)
    q = w[both_tiles].sum(axis=1)
    explored = (noise[2] * ACTIONS).astype(jnp.int32)
    actions = jnp.where(noise[1] < EPSILON, explored, q.argmax(axis=1))

    delta = -1.0 + GAMMA * jnp.where(terminated, 0.0, q[0, actions[0]]) - w[tiles, action].sum()
    z = (z * jnp.where(age > 0, GAMMA * LAM, 0.0)).at[tiles, action].add(1.0, unique_indices=True)
    w = w + LR * delta * z
    which = ended.astype(jnp.int32)
    age = jnp.where(ended, 0, age + 1)
    return (w, z, states[which], both_tiles[which], actions[which], age), ended


def one_run(key):
    zeros, state = jnp.zeros((TILINGS * SIDE * SIDE, ACTIONS)), jnp.array([-0.5, 0.0])
    start = (zeros, zeros, state, active_tiles(state), jnp.int32(0), jnp.int32(0))
    _, ended = jax.lax.scan(step, start, jax.random.uniform(key, (STEPS, 3)), unroll=UNROLL)
    return ended[STEPS // 2 :].sum()


keys = jax.random.split(jax.random.PRNGKey(0), RUNS)
if RUNS == 1:
    train, keys = jax.jit(one_run), keys[0]
elif DEVICES == 1:
    train = jax.jit(jax.vmap(one_run))
else:
    train, keys = jax.pmap(jax.vmap(one_run)), keys.reshape(DEVICES, RUNS // DEVICES, 2)

compiled = train.lower(keys).compile()
started = time.perf_counter()
episodes = compiled(keys).block_until_ready()
seconds = time.perf_counter() - started
print(json.dumps({"rate": RUNS * STEPS / seconds, "return": -STEPS / 2 / float(episodes.mean())}))
