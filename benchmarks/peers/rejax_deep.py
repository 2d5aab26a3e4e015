"""PPO or DQN on CartPole with rejax: training and one final evaluation as one compiled program.

Runs in an environment of its own.
Usage: rejax_deep.py DEVICES CONFIG, where CONFIG is a run's config.yaml as JSON. Prints the seconds
of training without compilation, and the final greedy policy's mean return over all runs. rejax has
no n-step returns, Huber loss or schedule for PPO's clip.
"""

import json
import os
import sys
import time

DEVICES, config = int(sys.argv[1]), json.loads(sys.argv[2])
os.environ["XLA_FLAGS"] = f"--xla_force_host_platform_device_count={DEVICES}"

import jax  # noqa: E402
import numpy as np  # noqa: E402
import optax  # noqa: E402
import rejax  # noqa: E402
from gymnax.environments import CartPole  # noqa: E402
from rejax.evaluate import evaluate  # noqa: E402

algo, features, steps, runs = (config[key] for key in ("algo", "features", "steps", "runs"))
hidden, per_round = tuple(config["model"]["hidden"]), algo["copies"] * algo["round"]


class ScaledCartPole(CartPole):
    def get_obs(self, state, params=None, key=None):
        low, high = np.float32(features["low"]), np.float32(features["high"])
        return (super().get_obs(state) - (low + high) / 2) * (2 / (high - low))


def shared(updates):
    return {
        "env": ScaledCartPole() if features["name"] == "scaled" else CartPole(),
        "total_timesteps": steps,
        "eval_freq": steps,
        "skip_initial_evaluation": True,
        "gamma": config["gamma"],
        "learning_rate": optax.linear_schedule(
            algo["lr"], algo["lr"] * (1 - algo["lr_decay"]), updates
        ),
        "max_grad_norm": algo["max_grad_norm"] or np.inf,
        "normalize_observations": algo["normalise"],
        "normalize_rewards": algo.get("normalise_reward", False),
    }


def ppo():
    batches = max(per_round // (algo["batch"] or per_round), 1)
    return rejax.PPO.create(
        **shared(steps * algo["epochs"] * batches // per_round),
        agent_kwargs={"hidden_layer_sizes": hidden, "activation": config["model"]["activation"]},
        num_envs=algo["copies"],
        num_steps=algo["round"],
        num_epochs=algo["epochs"],
        num_minibatches=batches,
        gae_lambda=algo["lam"],
        clip_eps=algo["clip"],
        ent_coef=algo["entropy"],
        vf_coef=algo["value_weight"],
        reward_normalization_discount=config["gamma"],
    )


def dqn():
    # rejax updates after every step, so the number of environments sets the steps per update.
    interval = per_round / algo["updates"]
    learner = rejax.DQN.create(
        **shared(int((steps - algo["warmup"]) / interval)),
        agent="DuelingQNetwork" if algo["dueling"] else "QNetwork",
        agent_kwargs={"activation": config["model"]["activation"]},
        num_envs=max(round(interval), 1),
        num_epochs=max(round(1 / interval), 1),
        buffer_size=min(algo["replay"], steps),  # a draw costs as much as the buffer is long
        fill_buffer=algo["warmup"],
        batch_size=algo["batch"],
        ddqn=algo["target"] == "double",
        target_update_freq=max(round(algo["target_every"] * interval), 1),
        polyak=1 - algo["tau"],
        eps_start=algo["epsilon"],
        eps_end=algo["epsilon"] * (1 - algo["epsilon_decay"]),
        exploration_fraction=algo["epsilon_span"],
    )
    return learner.replace(agent=learner.agent.clone(hidden_layer_sizes=hidden))


def greedy_score(learner, state, key):
    def act(obs, _):
        obs = learner.normalize_obs(state.obs_rms_state, obs) if algo["normalise"] else obs
        if algo["name"] == "dqn":
            return learner.agent.apply(state.q_ts.params, obs[None]).argmax()
        policy = learner.actor.apply(state.actor_ts.params, obs[None], method="_action_dist")
        return policy.logits.argmax()

    return evaluate(act, key, learner.env, learner.env_params, 10)[1].mean()


learner = (ppo() if algo["name"] == "ppo" else dqn()).replace(eval_callback=greedy_score)


def one_run(seed):
    return learner.train(jax.random.PRNGKey(seed))[1]


seeds = config["seed"] + np.arange(runs, dtype=np.int32)
if runs == 1:
    train, seeds = jax.jit(one_run), seeds[0]
elif DEVICES == 1:
    train = jax.jit(jax.vmap(one_run))
else:
    train, seeds = jax.pmap(jax.vmap(one_run)), seeds.reshape(DEVICES, -1)

compiled = train.lower(seeds).compile()
started = time.perf_counter()
scores = np.asarray(compiled(seeds))
print(json.dumps({"seconds": time.perf_counter() - started, "score": float(scores.mean())}))
