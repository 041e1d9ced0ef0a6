"""A person against the bots, in the terminal. See docs/play.md."""

from redpoint_training.terminal.sitting import play

__all__ = ["play"]
