"""A released path to `replay`."""

from redpoint_training.table.replay_page import replay

__all__ = ["replay"]
