"""PPO or DQN on CartPole with Stable-Baselines3, or with SBX, which shares its interface.

Runs in an environment of its own.
Usage: sb3.py stable_baselines3|sbx CONFIG, where CONFIG is a run's config.yaml as JSON. Prints the
seconds of training and the final greedy policy's mean return. Neither library has double or dueling
Q-learning, and SBX's DQN keeps its first step size.
"""

import importlib
import json
import sys
import time

import gymnasium as gym
import numpy as np
import torch
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.utils import LinearSchedule
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

library, config = importlib.import_module(sys.argv[1]), json.loads(sys.argv[2])
algo, features, activation = config["algo"], config["features"], config["model"]["activation"]
ON_JAX, ON_POLICY = sys.argv[1] == "sbx", algo["name"] == "ppo"


def cartpole():
    env = gym.make("CartPole-v1", disable_env_checker=True)
    if features["name"] != "scaled":
        return env
    low, high = np.float32(features["low"]), np.float32(features["high"])
    centre, gain = (low + high) / 2, 2 / (high - low)
    return gym.wrappers.TransformObservation(env, lambda obs: (obs - centre) * gain, None)


def decaying(name):
    return LinearSchedule(algo[name], algo[name] * (1 - algo.get(f"{name}_decay", 0)), 1.0)


network = {"net_arch": config["model"]["hidden"]}
if ON_JAX:
    network["activation_fn"] = getattr(importlib.import_module("jax.nn"), activation)
else:
    network["activation_fn"] = {"tanh": torch.nn.Tanh, "relu": torch.nn.ReLU}[activation]
    # Both are faster than the defaults. The values of eps are the library's own.
    network["optimizer_kwargs"] = {"fused": True, "eps": 1e-5 if ON_POLICY else 1e-8}
    torch.distributions.Distribution.set_default_validate_args(False)

env, per_round = DummyVecEnv([cartpole] * algo["copies"]), algo["copies"] * algo["round"]
judge = DummyVecEnv([cartpole] * 10)
if algo["normalise"] or algo.get("normalise_reward"):
    scaled = {"norm_obs": algo["normalise"], "norm_reward": algo.get("normalise_reward", False)}
    env = VecNormalize(env, gamma=config["gamma"], **scaled)
    if algo["normalise"]:
        judge = VecNormalize(judge, training=False, norm_reward=False)
        judge.obs_rms = env.obs_rms

if ON_POLICY:
    settings = {
        "n_steps": algo["round"],
        "n_epochs": algo["epochs"],
        "gae_lambda": algo["lam"],
        "clip_range": decaying("clip"),
        "ent_coef": algo["entropy"],
        "vf_coef": algo["value_weight"],
        "normalize_advantage": algo["normalise_advantage"],
    }
else:
    settings = {
        "buffer_size": algo["replay"],
        "learning_starts": algo["warmup"],
        "train_freq": algo["round"],
        "gradient_steps": algo["updates"],
        "target_update_interval": max(algo["target_every"] * per_round // algo["updates"], 1),
        "tau": algo["tau"],
        "n_steps": algo["n"],
        "exploration_initial_eps": algo["epsilon"],
        "exploration_final_eps": algo["epsilon"] * (1 - algo["epsilon_decay"]),
        "exploration_fraction": algo["epsilon_span"],
    }
if ON_POLICY or not ON_JAX:
    settings["max_grad_norm"] = algo["max_grad_norm"] or np.inf

model = getattr(library, algo["name"].upper())(
    "MlpPolicy",
    env,
    learning_rate=decaying("lr"),
    batch_size=algo["batch"] or per_round,
    gamma=config["gamma"],
    policy_kwargs=network,
    seed=config["seed"],
    device="cpu",
    **settings,
)
started = time.perf_counter()
model.learn(config["steps"], log_interval=None)
seconds = time.perf_counter() - started
judge.seed(config["seed"] + 10_000)
score, _ = evaluate_policy(model, judge, n_eval_episodes=10, warn=False)
print(json.dumps({"seconds": seconds, "score": float(score)}))
