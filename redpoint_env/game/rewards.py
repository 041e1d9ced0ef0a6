"""The kinds of reward, by name."""

from redpoint_env.util.checks import one_of

# The core knows each by its place in this list.
REWARDS = ("final", "dense", "luck_cancelled")


def reward_code(name: str) -> int:
    return REWARDS.index(one_of("reward", name, REWARDS))
