"""A released path to `replay`."""

from redpoint_training.table.page import replay

__all__ = ["replay"]
