"""Version 1 of the PettingZoo environment, in which an action is a slot in a menu."""

from typing import Any

from redpoint_env.envs.aec import RedPointAEC
from redpoint_env.envs.parallel import RedPointParallel
from redpoint_env.game.encodings import MENU
from redpoint_env.game.rules import RulesLike

__all__ = ["env", "parallel_env", "raw_env"]


def env(rules: RulesLike = None, render_mode: str | None = None, **arguments: Any) -> RedPointAEC:
    """The environment of `redpoint_v0.env`, with `encoding="menu"`.

    Args:
        rules: The house rules: a `Rules`, a dict, or text like "players=3".
        render_mode: "ansi", "human" or "rgb_array".
        **arguments: As for `redpoint_v0.env`, such as `reward`.

    >>> table = env()
    >>> table.reset(seed=0)
    >>> table.step(0)  # The card that `greedy` would play.
    """
    arguments.setdefault("encoding", MENU)
    table = RedPointAEC(rules, render_mode, **arguments)
    table.metadata = table.metadata | {"name": "redpoint_v1"}  # A copy, since the class shares it.
    return table


raw_env = env


def parallel_env(*arguments: Any, **options: Any) -> RedPointParallel:
    """The environment of `redpoint_v0.parallel_env`, with `encoding="menu"`.

    Args:
        *arguments: As for `env`.
        **options: As for `env`, and `on_illegal`.

    >>> observations, infos = parallel_env().reset(seed=0)
    """
    options.setdefault("encoding", MENU)
    table = RedPointParallel(*arguments, **options)
    table.metadata["name"] = "redpoint_v1"
    return table
