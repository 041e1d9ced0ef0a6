"""The built-in bots that need no network. Each wraps a compiled policy from `kernels`."""

import numpy as np

from redpoint_agents.kernels import counter, ismcts, oracle, pimc
from redpoint_env.seats.agents import CompiledAgent
from redpoint_env.util.checks import real_number, unknown_name, whole_number

LARGEST_BUDGET = 10**7  # Of worlds, iterations or lines, for one move.
_LARGEST_WEIGHT = 1000


def with_option(name: str, option: str, value: float | str) -> str:
    """An agent's name, as `make` reads it, with one more option.

    So "pimc" becomes "pimc:worlds=8", and that becomes "pimc:worlds=8,epsilon=0.1".
    """
    _, _, last_part = name.rpartition(":")
    has_options = "=" in last_part
    separator = "," if has_options else ":"
    return f"{name}{separator}{option}={value}"


class Counter(CompiledAgent):
    """Weighs the points it takes now against what the unseen cards make likely later."""

    name = "counter"
    policy = staticmethod(counter.count_by_settings)

    def __init__(self, **weights: float) -> None:
        for name in weights:
            if name not in counter.WEIGHTS:
                raise unknown_name("option of counter", name, [*counter.WEIGHTS, "epsilon"])
        chosen = counter.WEIGHTS | weights
        settings = [
            real_number(name, weight, -_LARGEST_WEIGHT, _LARGEST_WEIGHT)
            for name, weight in chosen.items()
        ]
        super().__init__(np.array(settings))
        for name, weight in chosen.items():
            if weight != counter.WEIGHTS[name]:
                self.name = with_option(self.name, name, weight)


class Searcher(CompiledAgent):
    """A bot that searches within a budget. Its values are its expected scores.

    Args:
        option: What the budget is called in the bot's name, such as "worlds".
        budget: How many of those it may use for one move.
        default: The budget that its name need not mention.
    """

    searches = True

    @property
    def cheats(self) -> bool:  # type: ignore[override]
        """Whether it is handed the whole deal in place of a view.

        This cannot be set, because compiled code trusts that it is handed the one that it expects.
        """
        return isinstance(self, Oracle)

    def __init__(self, option: str, budget: int, default: int) -> None:
        budget = whole_number(option, budget, 1, LARGEST_BUDGET)
        super().__init__(np.array([budget], np.int64))
        if budget != default:
            self.name = with_option(self.name, option, budget)


class Pimc(Searcher):
    """Plays each card out in the same sampled worlds."""

    name = "pimc"
    policy = staticmethod(pimc.search_worlds)
    WORLDS = 512

    def __init__(self, worlds: int = WORLDS) -> None:
        super().__init__("worlds", worlds, self.WORLDS)


class Ismcts(Searcher):
    """Grows a tree of its own later decisions, in a new world each iteration."""

    name = "ismcts"
    policy = staticmethod(ismcts.search_tree)
    ITERATIONS = 512

    def __init__(self, iterations: int = ITERATIONS) -> None:
        super().__init__("iterations", iterations, self.ITERATIONS)


class Oracle(Searcher):
    """Cheats: sees every hand and the order of the stock, and searches its own lines of play."""

    name = "oracle"
    policy = staticmethod(oracle.see_everything)
    LINES = 4096

    def __init__(self, lines: int = LINES) -> None:
        super().__init__("lines", lines, self.LINES)
