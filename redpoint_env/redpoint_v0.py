"""Version 0 of the PettingZoo environment, under the names that every PettingZoo game has."""

from typing import Any

from redpoint_env.envs.aec import RedPointAEC
from redpoint_env.envs.parallel import RedPointParallel

__all__ = ["env", "parallel_env", "raw_env"]

env = raw_env = RedPointAEC


def parallel_env(
    *arguments: Any, on_illegal: str = "random", mask_in_info: bool = True, **options: Any
) -> RedPointParallel:
    """`env`, behind PettingZoo's parallel interface.

    Args:
        *arguments: As for `env`.
        on_illegal: "random" plays a legal card in place of an illegal one; "raise" raises.
        mask_in_info: If false, the mask is in the observation too, which is then a dict.
        **options: As for `env`, such as `rules` and `reward`.

    >>> observations, infos = parallel_env().reset(seed=0)
    """
    return RedPointParallel(env(*arguments, **options), on_illegal, mask_in_info)
