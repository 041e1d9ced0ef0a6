"""Learning, evaluation, and the `redpoint` command.

Names are imported on first use, so that scoring a bot does not wait for torch.
"""

# ruff: noqa: F401 (`__all__` is made from _HOMES)

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from redpoint_training.analysis import analyze, exploitability, review
    from redpoint_training.arena import (
        Group,
        compare,
        evaluate,
        evaluate_table,
        payoffs,
        tournament,
    )
    from redpoint_training.benchmarking import Task, benchmark, load_benchmark
    from redpoint_training.learning.config import TrainConfig
    from redpoint_training.learning.curves import learning_curves
    from redpoint_training.learning.exploit import exploit
    from redpoint_training.learning.generation import generate
    from redpoint_training.learning.per_seat import seat_advantages, seat_transitions
    from redpoint_training.learning.run import train
    from redpoint_training.learning.stable_baselines.callback import ArenaCallback
    from redpoint_training.learning.stable_baselines.league_callback import LeagueCallback
    from redpoint_training.learning.stable_baselines.self_play import SelfPlayPPO
    from redpoint_training.learning.stable_baselines.vec_env import RedPointVecEnv
    from redpoint_training.muon import Muon
    from redpoint_training.networks import CardNetwork, RankNetwork
    from redpoint_training.sb3 import CardPolicy, RankPolicy
    from redpoint_training.table.terminal import play
    from redpoint_training.table.web.replay_page import replay

# The module that each public name is imported from.
_HOMES = {
    "ArenaCallback": "learning.stable_baselines.callback",
    "CardNetwork": "networks",
    "CardPolicy": "sb3",
    "Muon": "muon",
    "Group": "arena",
    "LeagueCallback": "learning.stable_baselines.league_callback",
    "RankNetwork": "networks",
    "RankPolicy": "sb3",
    "RedPointVecEnv": "learning.stable_baselines.vec_env",
    "SelfPlayPPO": "learning.stable_baselines.self_play",
    "Task": "benchmarking",
    "TrainConfig": "learning.config",
    "analyze": "analysis",
    "benchmark": "benchmarking",
    "compare": "arena",
    "evaluate": "arena",
    "evaluate_table": "arena",
    "exploit": "learning.exploit",
    "exploitability": "analysis",
    "generate": "learning.generation",
    "learning_curves": "learning.curves",
    "load_benchmark": "benchmarking",
    "payoffs": "arena",
    "play": "table.terminal",
    "replay": "table.web.replay_page",
    "review": "analysis",
    "seat_advantages": "learning.per_seat",
    "seat_transitions": "learning.per_seat",
    "tournament": "arena",
    "train": "learning.run",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
