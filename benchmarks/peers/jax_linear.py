"""Linear methods on MountainCar, and a Q-table, each as one JAX scan.

Runs in an environment of its own.
Usage: jax_linear.py WORK RUNS STEPS DEVICES UNROLL [TABLE.npz]. Prints steps/s over all runs,
without compilation, and the mean episode length of the second half, which shows the work was done.
"""

import json
import os
import sys
import time

WORK, (RUNS, STEPS, DEVICES, UNROLL) = sys.argv[1], map(int, sys.argv[2:6])
os.environ["XLA_FLAGS"] = f"--xla_force_host_platform_device_count={DEVICES}"

import jax  # noqa: E402
import jax.numpy as jnp  # noqa: E402

TILINGS, TILES, ORDER, ACTIONS, TIME_LIMIT = 8, 8, 5, 3, 200
LR, LAM, GAMMA, EPSILON = 0.01, 0.9, 1.0, 0.0
LOW, WIDTH = jnp.array([-1.2, -0.07]), jnp.array([1.8, 0.14])
SHIFTS = jnp.outer(jnp.arange(TILINGS), jnp.array([1, 3])) % TILINGS / TILINGS
SIDE = TILES + 1
FREQUENCIES = jnp.indices((ORDER + 1, ORDER + 1)).reshape(2, -1).T
AMPLITUDES = jnp.maximum(jnp.linalg.norm(FREQUENCIES, axis=1), 1.0) ** -0.5
START = jnp.array([-0.5, 0.0])


def active_tiles(state):
    cell = ((state - LOW) / WIDTH * TILES + SHIFTS).astype(jnp.int32)
    return (jnp.arange(TILINGS) * SIDE + cell[:, 0]) * SIDE + cell[:, 1]


def cosines(state):
    return AMPLITUDES * jnp.cos(jnp.pi * FREQUENCIES @ ((state - LOW) / WIDTH))


def move(state, action, age, noise):
    """The next state and a start state; whether the episode terminated, and whether it ended."""
    velocity = state[1] + (action - 1) * 0.001 - 0.0025 * jnp.cos(3 * state[0])
    velocity = jnp.clip(velocity, -0.07, 0.07)
    position = jnp.clip(state[0] + velocity, -1.2, 0.6)
    velocity = jnp.where((position == -1.2) & (velocity < 0), 0.0, velocity)
    terminated = (position >= 0.5) & (velocity >= 0)
    states = jnp.array([[position, velocity], [-0.6 + 0.2 * noise, 0.0]])
    return states, terminated, terminated | (age + 1 == TIME_LIMIT)


def sarsa(dense):
    encode = cosines if dense else active_tiles

    def step(carry, noise):
        w, z, state, x, action, age = carry
        states, terminated, ended = move(state, action, age, noise[0])
        both = jax.vmap(encode)(states)
        q = both @ w if dense else w[both].sum(axis=1)
        explored = (noise[2] * ACTIONS).astype(jnp.int32)
        actions = jnp.where(noise[1] < EPSILON, explored, q.argmax(axis=1))

        value = x @ w[:, action] if dense else w[x, action].sum()
        delta = -1.0 + GAMMA * jnp.where(terminated, 0.0, q[0, actions[0]]) - value
        z = z * jnp.where(age > 0, GAMMA * LAM, 0.0)
        z = z.at[:, action].add(x) if dense else z.at[x, action].add(1.0, unique_indices=True)
        w = w + (LR / 5 if dense else LR) * delta * z
        which = ended.astype(jnp.int32)
        return (
            w,
            z,
            states[which],
            both[which],
            actions[which],
            jnp.where(ended, 0, age + 1),
        ), ended

    zeros = jnp.zeros(((ORDER + 1) ** 2 if dense else TILINGS * SIDE * SIDE, ACTIONS))
    return step, (zeros, zeros, START, encode(START), jnp.int32(0), jnp.int32(0))


def prediction(corrected):
    """TD(0) or TDC for the random policy, with γ = 0.99. Column 1 of w is TDC's h."""

    def step(carry, noise):
        w, state, x, age = carry
        states, terminated, ended = move(state, jnp.floor(noise[1] * ACTIONS), age, noise[0])
        both, discount = jax.vmap(active_tiles)(states), jnp.where(terminated, 0.0, 0.99)
        here = w[x].sum(axis=0)
        delta = -1.0 + discount * w[both[0], 0].sum() - here[0]
        if corrected:
            cells = jnp.concatenate([x, x, both[0]]), jnp.repeat(jnp.array([0, 1, 0]), TILINGS)
            amounts = jnp.stack([delta, delta - here[1], -discount * here[1]])
            w = w.at[cells].add(LR * jnp.repeat(amounts, TILINGS))
        else:
            w = w.at[x, 0].add(LR * delta, unique_indices=True)
        which = ended.astype(jnp.int32)
        return (w, states[which], both[which], jnp.where(ended, 0, age + 1)), ended

    return step, (
        jnp.zeros((TILINGS * SIDE * SIDE, 1 + corrected)),
        START,
        active_tiles(START),
        jnp.int32(0),
    )


def q_table():
    """Q-learning on the cliff, whose moves are deterministic."""
    following, rewards, ends = map(jnp.asarray, jnp.load(sys.argv[6]).values())

    def step(carry, noise):
        q, state = carry
        action = jnp.where(noise[1] < 0.1, (noise[2] * 4).astype(jnp.int32), q[state].argmax())
        reached, ended = following[state, action], ends[state, action]
        delta = rewards[state, action] + jnp.where(ended, 0.0, q[reached].max()) - q[state, action]
        return (q.at[state, action].add(0.5 * delta), jnp.where(ended, 36, reached)), ended

    return step, (jnp.zeros(following.shape), jnp.int32(36))


step, start = (
    q_table()
    if WORK == "table"
    else prediction(WORK == "tdc")
    if WORK in ("td", "tdc")
    else sarsa(WORK == "fourier")
)


def one_run(key):
    final, ended = jax.lax.scan(step, start, jax.random.uniform(key, (STEPS, 3)), unroll=UNROLL)
    return ended[STEPS // 2 :].sum(), final[0]


keys = jax.random.split(jax.random.PRNGKey(0), RUNS)
if RUNS == 1:
    train, keys = jax.jit(one_run), keys[0]
elif DEVICES == 1:
    train = jax.jit(jax.vmap(one_run))
else:
    train, keys = jax.pmap(jax.vmap(one_run)), keys.reshape(DEVICES, RUNS // DEVICES, 2)

compiled = train.lower(keys).compile()
started = time.perf_counter()
episodes, _ = jax.block_until_ready(compiled(keys))
seconds = time.perf_counter() - started
print(json.dumps({"rate": RUNS * STEPS / seconds, "length": STEPS / 2 / float(episodes.mean())}))
