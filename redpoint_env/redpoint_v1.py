"""Version 1 of the PettingZoo environment, in which an action is a slot in a menu."""

from typing import Any

from redpoint_env.envs.aec import RedPointAEC
from redpoint_env.game.observation import MENU
from redpoint_env.game.rules import RulesLike

__all__ = ["env", "raw_env"]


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
    return RedPointAEC(rules, render_mode, **arguments)


raw_env = env
