"""Importing this registers the OpenSpiel game `python_redpoint`. See docs/game-theory.md."""

from redpoint_env.util.extras import require

require("pyspiel", "openspiel")

from redpoint_env.openspiel.endgames import ENDGAMES, Endgame  # noqa: E402
from redpoint_env.openspiel.game import state_of  # noqa: E402
from redpoint_env.openspiel.players import as_bot, as_policy  # noqa: E402
from redpoint_env.openspiel.visitors import as_agent  # noqa: E402

__all__ = ["ENDGAMES", "Endgame", "as_agent", "as_bot", "as_policy", "state_of"]
