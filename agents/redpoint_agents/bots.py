"""The built-in bots. docs/bots.md says how each one thinks."""

import numpy as np

from redpoint_agents.kernels import counter, ismcts, pimc, solver
from redpoint_env.seats.agents import CompiledAgent
from redpoint_env.util.checks import whole_number

LARGEST_BUDGET = 10**7


class Counter(CompiledAgent):
    """Weighs the points it takes now against what the unseen cards make likely later."""

    name = "counter"
    policy = staticmethod(counter.count_cards)


class Searcher(CompiledAgent):
    """A bot with a budget. Its values are its expected scores."""

    searches = True

    @property
    def cheats(self) -> bool:  # type: ignore[override]
        """A search trusts that it is handed the kind of deal that it expects, so this is fixed."""
        return isinstance(self, Oracle)

    def __init__(self, option: str, budget: int, default: int) -> None:
        budget = whole_number(option, budget, 1, LARGEST_BUDGET)
        super().__init__(np.array([budget], np.int64))
        if budget != default:
            self.name = f"{self.name}:{option}={budget}"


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
    policy = staticmethod(solver.see_everything)
    LINES = 4096

    def __init__(self, lines: int = LINES) -> None:
        super().__init__("lines", lines, self.LINES)
