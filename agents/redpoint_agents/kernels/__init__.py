"""The compiled policies. Each is `policy(view, mind) -> card`; see redpoint_env/core/policy.py."""

from redpoint_env.core.jit import register_sources

register_sources(__file__)
