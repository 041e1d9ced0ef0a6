"""A person against the bots, in the terminal. See docs/play.md."""

from redpoint_training.table.terminal.prompt import play as play
