"""The compiled loops of evaluation and training."""

import redpoint_agents.kernels  # noqa: F401  (Registered first, because these call it.)
from redpoint_env.core.jit import register_sources

register_sources(__file__)
