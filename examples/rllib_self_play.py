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
from common import (
    REWARD,
    REWARD_SCALE,
    agent_from_logits,
    argument_parser,
    legal_slots,
    print_strength,
)
from redpoint_env import redpoint_v1

STEPS_PER_UPDATE = 1024
ILLEGAL_LOGIT = -1e9

# The options are read before Ray is imported, since one of them decides how Ray is set up.
parser = argument_parser(__doc__, steps=24 * STEPS_PER_UPDATE)
parser.add_argument("--address", help="a running Ray cluster, such as auto or HOST:6379")
parser.add_argument("--runners", type=int, default=1, help="processes that play games")
args = parser.parse_args()
if not args.address:
    # Ray reads this on import. Without it, Ray swaps 127.0.0.1 for the machine's outward address.
    os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"

# ruff: noqa: E402
import ray
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.algorithms.ppo.torch.default_ppo_torch_rl_module import DefaultPPOTorchRLModule
from ray.rllib.core import Columns
from ray.rllib.core.rl_module import RLModuleSpec
from ray.rllib.env.wrappers.pettingzoo_env import PettingZooEnv
from ray.tune import register_env


class MaskedModule(DefaultPPOTorchRLModule):
    """RLlib's stock network, with the empty slots ruled out."""

    def _forward(self, batch, **kwargs):
        return masked(super()._forward(batch, **kwargs), batch)

    def _forward_train(self, batch, **kwargs):
        return masked(super()._forward_train(batch, **kwargs), batch)


def masked(outputs, batch):
    """A module's outputs for a batch, with no chance left for the empty slots."""
    logits = outputs[Columns.ACTION_DIST_INPUTS]
    legal = legal_slots(batch[Columns.OBS])
    return outputs | {Columns.ACTION_DIST_INPUTS: logits.masked_fill(~legal, ILLEGAL_LOGIT)}


def start_local_ray(home):
    """Start a Ray that stays on this machine. `home` is an empty folder for it to use."""
    # Even with reporting off, Ray asks the network which cloud it is in, unless the home folder
    # describes a cluster.
    Path(home, "ray_bootstrap_config.yaml").write_text("{}")
    quiet = {"HOME": home, "PYTHONUSERBASE": site.getuserbase(), "RAY_USAGE_STATS_ENABLED": "0"}
    with mock.patch.dict(os.environ, quiet):
        ray.init("local", include_dashboard=False, _node_ip_address="127.0.0.1")


def make_env(_config):
    return PettingZooEnv(redpoint_v1.env(reward=REWARD, mask_in_info=True))


def train():
    """Train the policy that all seats share, and return its RLlib module."""
    ray.cloudpickle.register_pickle_by_value(common)  # Other machines need not have that file.
    register_env("redpoint", make_env)
    ppo = (
        PPOConfig()
        .environment("redpoint", disable_env_checking=True)  # Its check plays without masks.
        .env_runners(num_env_runners=args.runners, num_envs_per_env_runner=8)
        .multi_agent(policies={"shared"}, policy_mapping_fn=lambda *_, **__: "shared")
        .rl_module(rl_module_spec=RLModuleSpec(module_class=MaskedModule))
        .training(
            train_batch_size_per_learner=STEPS_PER_UPDATE,
            minibatch_size=256,
            num_epochs=4,
            lr=1e-3,
            gamma=1.0,
            lambda_=0.0,  # This reward already looks to the end of the deal.
            vf_loss_coeff=REWARD_SCALE**2,  # The rewards are not scaled, so their loss is.
            vf_clip_param=float("inf"),
            use_kl_loss=False,
        )
        .debugging(seed=args.seed)
        .build_algo()
    )
    for _ in range(args.steps // STEPS_PER_UPDATE):
        ppo.train()
    module = ppo.get_module("shared")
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


def logits_of(observations):
    return module({Columns.OBS: observations})[Columns.ACTION_DIST_INPUTS]


print_strength(agent_from_logits(logits_of))
