"""The compiled core: the only copy of the rules. Nothing here is public or checks its input."""
