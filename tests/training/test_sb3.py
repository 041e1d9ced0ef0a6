"""Our policies for Stable-Baselines3."""

import pytest
from sb3_contrib import MaskablePPO

from redpoint_env import BatchEnv
from redpoint_training import CardPolicy, RankPolicy, RedPointVecEnv, SelfPlayPPO, evaluate


@pytest.mark.parametrize(
    ("policy", "arguments", "message"),
    [
        (CardPolicy, {}, "features=True"),
        (CardPolicy, {"encoding": "menu", "features": True}, "'cards'"),
        (RankPolicy, {"encoding": "menu", "planes": True}, "'cards'"),
    ],
)
def test_a_policy_says_which_observations_it_needs(policy, arguments, message):
    with pytest.raises(ValueError, match=message):
        MaskablePPO(policy, RedPointVecEnv(2, **arguments))


@pytest.mark.parametrize(
    ("algorithm", "make"), [(MaskablePPO, RedPointVecEnv), (SelfPlayPPO, BatchEnv)]
)
def test_the_rank_policy_plays_the_same_live_saved_and_compiled(algorithm, make, tmp_path):
    rules, size = "players=3,black_aces=both", {"width": 8, "blocks": 1}
    env = make(4, rules=rules, history=True)
    model = algorithm(RankPolicy, env, n_steps=16, n_epochs=1, seed=0, policy_kwargs=size).learn(64)
    model.save(tmp_path / "model.zip")
    model.policy.network.save(tmp_path / "policy.safetensors")
    live, saved, compiled = (
        evaluate(agent, deals=10, rules=rules, workers=1).scores.tolist()
        for agent in (model, tmp_path / "model.zip", tmp_path / "policy.safetensors")
    )
    assert live == saved == compiled
