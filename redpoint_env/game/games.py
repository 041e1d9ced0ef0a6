"""Many deals at once: what `Game` is for one."""

from collections.abc import Iterable, Iterator
from typing import Any, Self, overload

import numpy as np

from redpoint_env.core.loops import batch, observing
from redpoint_env.core.loops import games as kernels
from redpoint_env.core.rules.cards import DECK_SIZE
from redpoint_env.core.rules.state import DEAL, OVER
from redpoint_env.game.arrays import action_array, as_array
from redpoint_env.game.deal import Game
from redpoint_env.game.encodings import CARDS, Deals, menus_of
from redpoint_env.game.facts import card_refusal
from redpoint_env.game.layout import STATE_LAYOUT, layout_for
from redpoint_env.game.rules import Rules, RulesLike, as_rules, blank_deals
from redpoint_env.util.checks import at_most, shown, whole_number
from redpoint_env.util.seeding import Chance, Seed, draw_key, stream_key

MOST_ROWS = 10_000_000  # The deals alone then take 2.4 GB.
_EVEN_ODDS = np.empty((0, 0, 0))  # Odds with no rows make the core draw worlds evenly.
_ROUNDING = 1e-4  # How far above 1 the chances of a card may add up.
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
        listed = at_most(MOST_ROWS, "games", games)
        if not listed:
            raise ValueError("games is empty; give at least one Game")
        for row, game in enumerate(listed):
            if not isinstance(game, Game):
                raise TypeError(f"row {row} must be a Game, not {shown(game)}")
            if game.rules != listed[0].rules:
                raise ValueError(f"row {row} has {game.rules} rules, and row 0 {listed[0].rules}")
        self._rules = listed[0].rules
        self.raw = joined(listed)

    @classmethod
    def of(cls, rules: Rules, raw: np.ndarray) -> Self:
        # Games that use these very records, and not a copy.
        if not raw.flags.c_contiguous:
            raise ValueError("compiled code needs the records of Games side by side")
        games: Self = cls.__new__(cls)
        games._rules = rules
        games.raw = raw
        return games

    @classmethod
    def of_stream(cls, rules: Rules, rng_key: np.uint64, first: int, count: int) -> "Games":
        # The deals numbered from `first` in an RNG key's stream.
        deals = blank_deals(rules, count)
        batch.start_rows(deals, rng_key, first)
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
        if hasattr(rows, "shape"):  # It may be a tensor.
            rows = as_array(rows)
        chosen = self.raw.view(_AS_BYTES)[rows]
        if chosen.ndim == 0:
            return Game.of(self._rules, chosen)
        if chosen.ndim > 1:
            raise IndexError(f"the rows of Games have one axis, not the shape {chosen.shape}")
        # NumPy has copied the rows of a list or a mask already, but not those of a slice.
        copied = np.require(chosen, requirements=["C_CONTIGUOUS", "OWNDATA"])
        return Games.of(self._rules, copied.view(DEAL))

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
        layout = layout_for(
            self._rules.players,
            encoding=encoding,
            history=history,
            features=features,
            planes=planes,
        )
        return layout.observe(self.raw)

    def states(self) -> np.ndarray:
        """Each whole deal from its mover's seat, as `BatchEnv(state=True)` gives it."""
        states = np.empty((len(self), STATE_LAYOUT.size), STATE_LAYOUT.dtype)
        observing.show_states(self.raw, states)
        return states

    def step(self, cards: object) -> None:
        """Take a card in each row. A finished row ignores its card. An error changes no row."""
        numbers = action_array(cards, len(self), "cards")
        row = kernels.first_refused(self.raw, numbers)
        if row != kernels.NO_ROW:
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
        beliefs_name_an_agent = isinstance(beliefs, str) or hasattr(beliefs, "act")
        if opponents is not None or beliefs_name_an_agent:
            # Not at the top, since the agents' modules import this one.
            from redpoint_env.seats.reading.belief import read_rows

            return read_rows(self, opponents, beliefs, seed, count)
        odds = _EVEN_ODDS if beliefs is None else self._odds_from(beliefs)
        worlds = np.empty(len(self) * count, DEAL)
        row = kernels.sample_rows(self.raw, odds, draw_key(seed, "worlds"), count, worlds)
        if row != kernels.NO_ROW:
            raise ValueError(f"row {row}: no deal that the rules allow fits these beliefs")
        return Games.of(self._rules, worlds)

    def _odds_from(self, beliefs: object) -> np.ndarray:
        """A user's chances, checked, by `[row, holder, card]`. The stock is the last holder."""
        try:
            chances = as_array(beliefs).astype(float)
        except (TypeError, ValueError):
            raise TypeError(f"beliefs are an array or an agent, not {shown(beliefs)}") from None
        rows = len(self)
        players = self._rules.players
        shape = (rows, players, DECK_SIZE)
        if chances.shape not in (shape, shape[1:]):
            raise ValueError(f"beliefs must have shape {shape[1:]} or {shape}, not {chances.shape}")
        odds = np.empty((rows, players + 1, DECK_SIZE))
        in_hands = odds[:, :players]
        in_hands[:] = chances
        in_hands[np.arange(rows), self.player] = 0  # The mover holds no card that it cannot see.
        in_stock = 1 - in_hands.sum(axis=1)
        are_chances = (in_hands >= 0).all() and (in_stock > -_ROUNDING).all()
        if not are_chances:
            raise ValueError("beliefs are chances: 0 or more, and at most 1 over a card's seats")
        odds[:, players] = in_stock.clip(0)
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
        # Not at the top, since the agents' modules import this one.
        from redpoint_env.seats.playing import play_out

        return play_out(self.copy(), agents, seed, first).scores

    def __repr__(self) -> str:
        return f"<{len(self):,} Games, {self.is_over.sum():,} over, {self._rules} rules>"


def joined(positions: Iterable[Deals]) -> np.ndarray:
    """The records of some games or views, as one new array."""
    return np.frombuffer(bytearray().join(each.raw.tobytes() for each in positions), DEAL)
