"""The compiled core: the only copy of the rules. Nothing here is public or checks its input."""

from redpoint_env.core.jit import register_sources

register_sources(__file__)
