"""The built-in bots. docs/bots.md says how each one thinks."""

import numpy as np

from redpoint_agents.kernels import counter, ismcts, pimc, solver
from redpoint_env.seats.agents import CompiledAgent
from redpoint_env.util.checks import real_number, unknown_name, whole_number

LARGEST_BUDGET = 10**7


def with_option(name: str, option: str, value: float | str) -> str:
    """An agent's name, as `make` reads it, with one more option."""
    return f"{name}{',' if '=' in name.rpartition(':')[2] else ':'}{option}={value}"


class Counter(CompiledAgent):
    """Weighs the points it takes now against what the unseen cards make likely later."""

    name = "counter"
    policy = staticmethod(counter.count_by_settings)

    def __init__(self, **weights: float) -> None:
        for name in weights.keys() - counter.WEIGHTS.keys():
            raise unknown_name("option of counter", name, [*counter.WEIGHTS, "epsilon"])
        chosen = counter.WEIGHTS | weights
        super().__init__(np.array([real_number(*each, -1000, 1000) for each in chosen.items()]))
        for name, weight in chosen.items():
            if weight != counter.WEIGHTS[name]:
                self.name = with_option(self.name, name, weight)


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
    policy = staticmethod(solver.see_everything)
    LINES = 4096

    def __init__(self, lines: int = LINES) -> None:
        super().__init__("lines", lines, self.LINES)
