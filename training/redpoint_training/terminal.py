"""A released path to `play`."""

from redpoint_training.table.terminal import play

__all__ = ["play"]
