"""A saved Stable-Baselines3 model opens in another process."""

from processes import python_with_torch

SAVE = """
from sb3_contrib import MaskablePPO
from redpoint_training import CardPolicy, RankPolicy, RedPointVecEnv, SelfPlayPPO, train
from redpoint_env import redpoint_v0
SelfPlayPPO(RankPolicy, redpoint_v0.env(), n_steps=8).learn(8).save("ranks.zip")
MaskablePPO(CardPolicy, RedPointVecEnv(8, features=True), n_steps=8).learn(64).save("own.zip")
small = dict(steps=1000, rounds=1, batch_size=64, validation_deals=10, eval_deals=10)
train(out="menu", method="ppo", encoding="menu", **small)
"""
LOAD = """
import sys
from sb3_contrib import MaskablePPO
for path in ("ranks.zip", "own.zip", "menu/best.zip"):
    model = MaskablePPO.load(path)
    for kind in (type(model.policy), type(model.policy.optimizer)):
        print(kind.__name__, kind is getattr(sys.modules[kind.__module__], kind.__name__))
"""


def test_a_saved_model_names_our_classes_and_holds_no_copy_of_them(tmp_path):
    python_with_torch(SAVE, tmp_path)
    classes = ["RankPolicy", "Adam", "CardPolicy", "Adam", "MaskableActorCriticPolicy", "Muon"]
    assert python_with_torch(LOAD, tmp_path).splitlines() == [f"{name} True" for name in classes]
