"""Many deals at once: what `Game` is for one."""

from collections.abc import Iterable, Iterator
from typing import Any, Self, overload

import numpy as np

from redpoint_env.core.loops import batch, observing
from redpoint_env.core.loops import games as kernels
from redpoint_env.core.rules.cards import DECK_SIZE
from redpoint_env.core.rules.state import DEAL, OVER
from redpoint_env.game.cards import Card
from redpoint_env.game.deal import Game
from redpoint_env.game.encodings import CARDS, menus_of
from redpoint_env.game.facts import IllegalActionError, card_refusal
from redpoint_env.game.layout import STATE_LAYOUT, layout_for
from redpoint_env.game.rules import Rules, RulesLike, as_rules, blank_deals
from redpoint_env.util.checks import at_most, shown, whole_number
from redpoint_env.util.seeding import Chance, Seed, draw_key, stream_key

MOST_ROWS = 10_000_000  # The deals alone then take 2.4 GB.
_EVEN = np.empty((0, 0, 0))
_AS_BYTES = np.dtype((np.void, DEAL.itemsize))  # NumPy would copy a record field by field.


class Games:
    """Many deals under the same rules, a row for each. It pays no rewards, and never deals again.

    `games[3]` is a `Game`. Any other NumPy index gives `Games`. Both are copies.

    Args:
        games: The `Game` objects to copy.

    >>> games = Games.dealt(100, seed=0)
    >>> games.step(games.menu()[:, 0])
    >>> worlds = games.sample(seed=1, count=8)
    >>> worlds.play_out("greedy").reshape(100, 8, 4).mean(axis=1).shape
    (100, 4)
    """

    __slots__ = ("_rules", "raw")
    _rules: Rules
    raw: np.ndarray  # The core's records, for compiled code.

    def __init__(self, games: Iterable[Game]) -> None:
        if not isinstance(games, Iterable):
            raise TypeError(f"Games takes a list of Game objects, not {shown(games)}")
        if not (listed := at_most(MOST_ROWS, "games", games)):
            raise ValueError("games is empty; give at least one Game")
        for row, game in enumerate(listed):
            if not isinstance(game, Game):
                raise TypeError(f"row {row} must be a Game, not {shown(game)}")
            if game.rules != listed[0].rules:
                raise ValueError(f"row {row} has {game.rules} rules, and row 0 {listed[0].rules}")
        self._rules, self.raw = listed[0].rules, joined(listed)

    @classmethod
    def of(cls, rules: Rules, raw: np.ndarray) -> Self:
        # These very records, and not a copy.
        if not raw.flags.c_contiguous:
            raise ValueError("compiled code needs the records of Games side by side")
        games: Self = cls.__new__(cls)
        games._rules, games.raw = rules, raw
        return games

    @classmethod
    def of_stream(cls, rules: Rules, key: np.uint64, first: int, count: int) -> "Games":
        # The deals numbered from `first` in a key's stream.
        deals = blank_deals(rules, count)
        batch.start_rows(deals, key, first)
        return cls.of(rules, deals)

    @classmethod
    def dealt(cls, count: int, seed: Seed = None, rules: RulesLike = None) -> "Games":
        """Fresh deals: the first ones of a `BatchEnv` with this seed."""
        count = whole_number("count", count, 1, MOST_ROWS)
        return cls.of_stream(as_rules(rules), stream_key(seed, "deals"), 0, count)

    def __len__(self) -> int:
        return len(self.raw)

    def __iter__(self) -> Iterator[Game]:
        return (self[row] for row in range(len(self)))

    @overload
    def __getitem__(self, rows: int | np.integer) -> Game: ...  # type: ignore[overload-overlap]
    @overload
    def __getitem__(self, rows: Any) -> "Games": ...
    def __getitem__(self, rows: Any) -> "Game | Games":
        rows = as_array(rows) if hasattr(rows, "shape") else rows
        chosen = self.raw.view(_AS_BYTES)[rows]
        if chosen.ndim == 0:
            return Game.of(self._rules, chosen)
        if chosen.ndim > 1:
            raise IndexError(f"the rows of Games have one axis, not the shape {chosen.shape}")
        return Games.of(self._rules, np.require(chosen, requirements=["C", "O"]).view(DEAL))

    def copy(self) -> "Games":
        """Games that go on apart from these."""
        return self[:]

    __copy__ = copy

    @property
    def rules(self) -> Rules:
        """The house rules in play."""
        return self._rules

    @property
    def player(self) -> np.ndarray:
        """The seat to move in each row."""
        return self.raw["player"].astype(np.int64)

    @property
    def turn(self) -> np.ndarray:
        """How many turns are complete in each row."""
        return self.raw["turn"].astype(np.int64)

    @property
    def is_over(self) -> np.ndarray:
        """Whether each row has ended."""
        return self.raw["phase"] == OVER

    @property
    def points(self) -> np.ndarray:
        """The worth of each pile, by row and seat."""
        points = np.empty((len(self), self._rules.players), np.int64)
        kernels.list_points(self.raw, points)
        return points

    @property
    def scores(self) -> np.ndarray:
        """The settlement, by row and seat; NaN in a row that has not ended."""
        scores = np.empty((len(self), self._rules.players))
        kernels.list_scores(self.raw, scores)
        return scores

    def menu(self) -> np.ndarray:
        """Each mover's legal cards, in the order of the menu's slots, and -1 in an empty one."""
        return menus_of(self)

    def observe(
        self,
        *,
        encoding: str = CARDS,
        history: bool = False,
        features: bool = False,
        planes: bool = False,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each mover's observation and mask. The arguments are those of `Layout`."""
        options = {"encoding": encoding, "history": history, "features": features, "planes": planes}
        return layout_for(self._rules.players, **options).observe(self.raw)

    def states(self) -> np.ndarray:
        """Each whole deal from its mover's seat, as `BatchEnv(state=True)` gives it."""
        states = np.empty((len(self), STATE_LAYOUT.size), STATE_LAYOUT.dtype)
        observing.show_states(self.raw, states)
        return states

    def step(self, cards: Any) -> None:
        """Take a card in each row. A finished row ignores its card. An error changes no row."""
        numbers = action_array(cards, len(self), "cards")
        if (row := kernels.first_refused(self.raw, numbers)) != kernels.NO_ROW:
            raise card_refusal(self[row], numbers[row], f"row {row}: ")
        kernels.act_in_rows(self.raw, np.arange(len(self)), numbers)

    def sample(
        self, seed: Chance = None, count: int = 1, beliefs: Any = None, *, opponents: Any = None
    ) -> "Games":
        """Worlds: each row with what its mover cannot see drawn again, `count` times over.

        A row's worlds stay together, so `reshape(len(games), count)` regroups their results. A
        world is always one that the rules allow, given the play so far. Among those:

        - by default, all are equally likely;
        - with `opponents`, a world is as likely as they were to make their moves in it. Give an
          agent, a list in playing order after the mover, or a dict of weights over those, which is
          the prior for each opponent. An agent that searches, or is as slow, is refused;
        - with `beliefs="expert"`, the same, for the kinds of opponent that `expert` allows for;
        - with `beliefs` as chances by `[seat, card]` or `[row, seat, card]`, a world is as likely
          as the product of each unseen card's chance of being where it is. The stock has the chance
          that the other seats leave. Cards that the mover sees, and its own seat, are ignored.
        """
        count = whole_number("count", count, 1, MOST_ROWS // max(len(self), 1))
        if opponents is not None and beliefs is not None:
            raise ValueError("give either beliefs or opponents, not both")
        if opponents is not None or isinstance(beliefs, str) or hasattr(beliefs, "act"):
            from redpoint_env.seats.reading.belief import read_rows  # Agents lie above the game.

            return read_rows(self, opponents, beliefs, seed, count)
        odds = _EVEN if beliefs is None else self._odds(beliefs)
        worlds = np.empty(len(self) * count, DEAL)
        row = kernels.sample_rows(self.raw, odds, draw_key(seed, "worlds"), count, worlds)
        if row != kernels.NO_ROW:
            raise ValueError(f"row {row}: no deal that the rules allow fits these beliefs")
        return Games.of(self._rules, worlds)

    def _odds(self, beliefs: Any) -> np.ndarray:
        """By row, by seat and then the stock, and by card."""
        shape = (len(self), self._rules.players, DECK_SIZE)
        odds = np.ones((shape[0], shape[1] + 1, DECK_SIZE))
        try:
            chances = as_array(beliefs).astype(float)
        except (TypeError, ValueError):
            raise TypeError(f"beliefs are an array or an agent, not {shown(beliefs)}") from None
        if chances.shape not in (shape, shape[1:]):
            raise ValueError(f"beliefs must have shape {shape[1:]} or {shape}, not {chances.shape}")
        odds[:, :-1] = chances
        odds[np.arange(len(self)), self.player] = 0
        left = 1 - odds[:, :-1].sum(axis=1)
        if not ((odds >= 0).all() and (left > -1e-4).all()):
            raise ValueError("beliefs are chances: 0 or more, and at most 1 over a card's seats")
        odds[:, -1] = left.clip(0)
        return odds

    def play_out(
        self, agents: Any = "greedy", seed: Chance = None, *, first: Any = 0
    ) -> np.ndarray:
        """The scores, by row and seat, when agents play a copy of each row to its end.

        `agents` is one for every seat; or a list with one for each seat, in playing order from the
        seat `first`, which may differ by row; or a dict of weights over those. Their chance depends
        on the seed and the row's number alone, so copies that took other cards share their luck.
        The seed also reaches the global generators, for a bot that draws from those.
        """
        from redpoint_env.seats.playing import play_out  # Agents lie above the game.

        return play_out(self.copy(), agents, seed, first).scores

    def __repr__(self) -> str:
        return f"<{len(self):,} Games, {self.is_over.sum():,} over, {self._rules} rules>"


def joined(positions: Iterable[Any]) -> np.ndarray:
    """The records of some games or views, as one new array."""
    return np.frombuffer(bytearray().join(each.raw.tobytes() for each in positions), DEAL)


def as_array(values: Any) -> np.ndarray:
    """A NumPy array of a list, an array or a torch tensor on any device."""
    return np.asarray(values.detach().cpu() if hasattr(values, "detach") else values)


def action_array(actions: Any, size: int, what: str, slots: int = 0) -> np.ndarray:
    """`size` whole numbers, as a new int64 array. Whether they are legal is not asked here."""
    try:
        array = as_array(actions)
    except ValueError:
        raise ValueError(f"{what} must have shape ({size},), not be ragged") from None
    if array.shape not in ((size,), (size, 1)):
        raise ValueError(f"{what} must have shape ({size},), one for each row, not {array.shape}")
    if array.dtype.kind not in "iu" and size:
        raise TypeError(f"{what} must be whole numbers, not {array.dtype}, like {shown(array[0])}")
    if slots and isinstance(actions, list | tuple) and Card in map(type, actions):
        raise ValueError(f"{what} must be slots of the menu, not cards like {shown(actions)}")
    if array.dtype == np.uint64 and array.max(initial=0) >> 63:  # It would wrap around.
        raise IllegalActionError(f"{what} hold {array.max()}, which is no action")
    return array.astype(np.int64).reshape(size)
