"""RLlib: PPO in self-play, with one policy in every seat of the PettingZoo environment.

It starts its own Ray on loopback. With --address it joins a cluster, and spreads --runners
processes that play games over its machines.
"""

import os
import site
import tempfile
from pathlib import Path
from unittest import mock

import torch

import common
from common import ENV_ARGUMENTS, REWARD_SCALE, CardScorer, options, score
from redpoint_env import redpoint_v0

BATCH = 1024

parser = options(__doc__, steps=8 * BATCH)
parser.add_argument("--address", help="a running Ray cluster, such as auto or HOST:6379")
parser.add_argument("--runners", type=int, default=1, help="processes that play games")
args = parser.parse_args()
if not args.address:
    # Ray reads this on import. Without it, Ray swaps 127.0.0.1 for the machine's outward address.
    os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"

# ruff: noqa: E402
import ray
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core import Columns
from ray.rllib.core.rl_module import RLModuleSpec
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.torch import TorchRLModule
from ray.rllib.env.wrappers.pettingzoo_env import PettingZooEnv
from ray.tune import register_env


class MaskedModule(TorchRLModule, ValueFunctionAPI):
    def setup(self):
        self.scorer = CardScorer()

    def _forward(self, batch, **kwargs):
        scores, _ = self.scorer(batch[Columns.OBS]["observation"])
        illegal = batch[Columns.OBS]["action_mask"] == 0
        return {Columns.ACTION_DIST_INPUTS: scores.masked_fill(illegal, -1e9)}

    def compute_values(self, batch, embeddings=None):
        return self.scorer(batch[Columns.OBS]["observation"])[1].squeeze(-1) / REWARD_SCALE


def start_local_ray(home):
    # Even with reporting off, Ray asks the network which cloud it is in, unless the home folder
    # describes a cluster.
    Path(home, "ray_bootstrap_config.yaml").write_text("{}")
    quiet = {"HOME": home, "PYTHONUSERBASE": site.getuserbase(), "RAY_USAGE_STATS_ENABLED": "0"}
    with mock.patch.dict(os.environ, quiet):
        ray.init("local", include_dashboard=False, _node_ip_address="127.0.0.1")


def train():
    ray.cloudpickle.register_pickle_by_value(common)  # Other machines need not have that file.
    register_env("redpoint", lambda _: PettingZooEnv(redpoint_v0.env(**ENV_ARGUMENTS)))
    ppo = (
        PPOConfig()
        .environment("redpoint", disable_env_checking=True)  # Its check plays without masks.
        .env_runners(num_env_runners=args.runners, num_envs_per_env_runner=8)
        .multi_agent(policies={"shared"}, policy_mapping_fn=lambda *_, **__: "shared")
        .rl_module(rl_module_spec=RLModuleSpec(module_class=MaskedModule))
        .training(
            train_batch_size_per_learner=BATCH,
            minibatch_size=256,
            num_epochs=4,
            lr=3e-3,
            gamma=1.0,
            lambda_=0.0,
            vf_loss_coeff=REWARD_SCALE**2,
            vf_clip_param=float("inf"),
            use_kl_loss=False,
        )
        .debugging(seed=args.seed)
        .build_algo()
    )
    for _ in range(args.steps // BATCH):
        ppo.train()
    module = MaskedModule()
    module.set_state(ppo.learner_group.get_weights()["shared"])
    ppo.stop()
    return module


torch.set_num_threads(1)
with tempfile.TemporaryDirectory() as home:
    if args.address:
        ray.init(args.address)
    else:
        start_local_ray(home)
    try:
        module = train()
    finally:
        ray.shutdown()


def policy(seen, masks):
    batch = {"observation": torch.as_tensor(seen), "action_mask": torch.as_tensor(masks)}
    return module.forward_inference({Columns.OBS: batch})[Columns.ACTION_DIST_INPUTS].argmax(-1)


score(policy)
