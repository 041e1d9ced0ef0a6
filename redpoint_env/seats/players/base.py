"""What every kind of player can do, and the one way in which a user's agent is called.

A player also owns its agent's memory. There is one memory for each seat of each row. Before it is
asked for a move, it is shown whichever of that seat's earlier positions it has missed. So an agent
may join in mid-deal, and a move may be undone under it.
"""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from types import FrameType
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from redpoint_env.core.loops.memory import MEMORY
from redpoint_env.core.rules.cards import DECK_SIZE, MAX_PLAYERS
from redpoint_env.core.rules.state import NOBODY
from redpoint_env.game.cards import Card
from redpoint_env.game.deal import Game, view_of
from redpoint_env.game.games import Games
from redpoint_env.game.rules import Rules
from redpoint_env.seats.agents import PLAYED_BY_PYTHON, AgentError, PolicyEntry, name_of
from redpoint_env.seats.labels import label
from redpoint_env.seats.supervision import clock
from redpoint_env.seats.supervision.generators import LibraryGenerator, generators_of
from redpoint_env.util.users_code import origin, users_lines

Answer = TypeVar("Answer")

_FAILURES = (Exception, SystemExit)  # A bot that calls exit() must not end a run in silence.


class Noise(NamedTuple):
    """The ways in which an agent plays other cards than its best."""

    epsilon: float = 0  # The chance that it plays any legal card.
    temperature: float = 0  # Above 0, it draws its card by the softmax of its values over this.


class Query:
    """The positions that a player is asked about, with the defaults of `Player` filled in."""

    __slots__ = ("games", "rng_keys", "rows", "threads")

    def __init__(
        self,
        games: Games,
        rng_keys: NDArray[np.uint64] | None,
        rows: ArrayLike | None,
        threads: int = 1,
    ) -> None:
        self.games = games
        if rng_keys is None:
            # A deal's own key stays the same until the next deal, and nothing is drawn from it
            # here, so asking changes nothing. Its complement gives a stream apart from the cards'.
            self.rng_keys = ~games.raw["rng"]
        else:
            self.rng_keys = np.ascontiguousarray(rng_keys, np.uint64)
        self.rows = np.arange(len(games)) if rows is None else np.asarray(rows, np.int64)
        self.threads = threads


class Player(ABC):
    """Chooses and values cards in many deals, for one agent. It comes from `as_player`.

    It is asked about some `rows` of `games`, by default all, which must be unfinished. `rng_keys`
    has an RNG key for every row of `games`, from which the player's random choices in that row
    follow. By default, each deal has one key for as long as it lasts.

    `copies` bounds how many rows have memories of their own. Rows that are a multiple of it apart
    share theirs, and so must be played one after another. For `is_seeded`, see `fresh`.

    Attributes:
        agent: The agent itself.
        name: What its user called it.
        typed: The name or the path that it was made from, or None for an object.
        source: What that stood for, as text that means the same in any folder.
        cheats: Whether it sees hidden cards, or was caught knowing them.
        searches: Whether it searches, and so is slow.
        draws: Whether it may draw from the generators of Python, NumPy or torch.
        has_values: Whether it can say how it values each legal card.
        learned_rules: The rules that it learned under, if it knows them.
    """

    # Exactly one of these three holds.
    is_compiled = False  # It can move inside the compiled loop, on any thread.
    is_batched = False  # It is Python, and is asked about all its rows in one call.
    is_python_bot = False  # It is Python, and is asked a row at a time, with a copy for each seat.

    is_instant = False  # Its move costs no more than the rules do.
    is_trusted = False  # It is known to keep nothing, and to see only what it is handed.
    skips_forced_moves = False  # It spends no time where there is only one legal card.
    has_shared_copies = False  # Its copies can share what they see, through a class or a global.
    sees_the_end = False  # It has `finish(view)`.

    def __init__(self, agent: Any, copies: int | None = None, is_seeded: bool = False) -> None:
        self.agent = agent
        self.name = name_of(agent)
        self.typed: str | None = None
        self.source: str | None = None
        self.cheats = bool(getattr(agent, "cheats", False))
        self.searches = bool(getattr(agent, "searches", False))
        says_it_never_draws = getattr(agent, "draws", True) is False
        self.draws = not (self.is_compiled or says_it_never_draws)
        self.has_values = callable(getattr(agent, "values", None))
        self.learned_rules: Rules | None = getattr(agent, "learned_rules", None)
        self._copies = copies
        # For each memory, a record of the last position that it was shown.
        self._memories = np.zeros(0, MEMORY)

    @property
    def label(self) -> str:
        """Its name as it is shown, with a mark if it cheats."""
        return label(self.name, self.cheats)

    @property
    def identity(self) -> str | int:
        """What all the players of one agent have in common, whatever they are called."""
        return self.source or id(self.agent)

    @property
    def is_known_to_use_chance(self) -> bool:
        """Whether it draws worlds for a search, or has an epsilon or a temperature."""
        return self.searches or self.noise() != Noise()

    def check_rules(self, rules: Rules) -> None:
        """Let the agent refuse, or warn about, the rules that it is to play."""
        if hasattr(self.agent, "check_rules"):
            self.agent.check_rules(rules)

    def fresh(self, copies: int | None = None, is_seeded: bool = False) -> "Player":
        """A player of the same agent that has seen nothing, whatever this one has.

        A bot may hold generators of its own. By default, each copy of the bot has them seeded from
        its row's RNG key. With `is_seeded`, `running` seeds the original's, and copies take those.
        """
        player = self._new_player(copies, is_seeded)
        player.name = self.name
        player.typed = self.typed
        player.source = self.source
        player.cheats = self.cheats
        return player

    def _new_player(self, copies: int | None, is_seeded: bool) -> "Player":
        """What `fresh` returns, before it is given this player's names."""
        return type(self)(self.agent, copies, is_seeded)

    def renamed(self, name: str) -> Self:
        """This player under another name."""
        player = copy.copy(self)
        player.name = name
        return player

    def marked_as_cheating(self) -> Self:
        """This player, with the mark of one that knows hidden cards."""
        player = copy.copy(self)
        player.cheats = True
        return player

    def generators(self) -> list[LibraryGenerator]:
        """The generators that a seed must reach for it to repeat, besides the global ones."""
        return generators_of(self.agent)

    def policy(self) -> PolicyEntry:
        """How compiled code calls it. This is good in this process only."""
        return PLAYED_BY_PYTHON

    def noise(self) -> Noise:
        """How it strays from its best card, as far as that is known."""
        return Noise()

    def warm_up(self, games: Games) -> None:  # noqa: B027
        """Load whatever code its first move would, so that the move can be timed."""

    def finish(self, games: Games, row: int, seat: int) -> None:  # noqa: B027
        """Show it the end of a game in which it played a seat."""

    def choose(
        self,
        games: Games,
        rng_keys: NDArray[np.uint64] | None = None,
        rows: ArrayLike | None = None,
        threads: int = 1,
    ) -> NDArray[np.int64]:
        """A legal card for each row. If the agent fails or names another, an `AgentError`."""
        return self._choose(Query(games, rng_keys, rows, threads))

    def values(
        self,
        games: Games,
        rng_keys: NDArray[np.uint64] | None = None,
        rows: ArrayLike | None = None,
        threads: int = 1,
    ) -> NDArray[np.float32]:
        """Its values by row and card. A card that is not legal, or not valued, has -inf."""
        query = Query(games, rng_keys, rows, threads)
        values = self._blank_values(query)
        self._write_values(query, values)
        return values

    def card_values(self, game: Game) -> dict[Card, float]:
        """Its value of each legal card that it values, in one game."""
        values = self.values(Games.of(game.rules, game.raw))[0].tolist()
        return {card: values[card] for card in game.legal_actions() if values[card] != -np.inf}

    def choose_and_value(
        self,
        games: Games,
        rng_keys: NDArray[np.uint64] | None = None,
        rows: ArrayLike | None = None,
    ) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
        """Its cards and its values, for the cost of one where the agent gives them together."""
        query = Query(games, rng_keys, rows)
        values = self._blank_values(query)
        cards = self._write_values(query, values)
        if cards is None:
            cards = self._choose(query)
        return cards, values

    def _blank_values(self, query: Query) -> NDArray[np.float32]:
        """An array for the values, all -inf. It refuses an agent that has none to give."""
        if not self.has_values:
            raise TypeError(f"{self.name} has no values(view); name one that has")
        return np.full((len(query.rows), DECK_SIZE), -np.inf, np.float32)

    @abstractmethod
    def _choose(self, query: Query) -> NDArray[np.int64]:
        """A legal card for each of the query's rows."""

    @abstractmethod
    def _write_values(self, query: Query, values: NDArray[np.float32]) -> NDArray[np.int64] | None:
        """Fill in `values`. Return the chosen cards too, if they came at no further cost."""

    def _reserve_memories(self, games: Games) -> int:
        """Make sure that `_memories` is long enough, and return how many rows it serves."""
        rows = self._copies or len(games.raw)
        missing = rows * MAX_PLAYERS - len(self._memories)
        if missing > 0:
            self._memories = np.concatenate([self._memories, np.zeros(missing, MEMORY)])
        return rows

    def _call_agent(
        self,
        games: Games,
        row: int,
        function: Callable[..., Answer],
        *arguments: object,
        seat: int = NOBODY,
    ) -> Answer:
        """Call a user's code about a seat in a row; by default, about the mover.

        Every such call goes through here. It is timed if this process has a clock, and any
        failure leaves as an `AgentError`.
        """
        try:
            if clock.in_use is None:
                return function(*arguments)
            return clock.in_use.timed(games.raw, row, seat, function, arguments)
        except clock.TooSlowError as error:
            fault = f"{self.name} {error}"
            raise self._agent_error(fault, games, row, definition_of(function), seat) from None
        except _FAILURES as error:
            fault = f"{self.name} raised {type(error).__name__}: {error}"
            raise self._agent_error(fault, games, row, origin(error), seat) from error

    def _agent_error(
        self, fault: object, games: Games, row: int, lines: Sequence[str], seat: int = NOBODY
    ) -> AgentError:
        """The error for a fault of the agent's, with the view that it had and its lines of code."""
        view = view_of(games.rules, games.raw, int(row), seat)
        return AgentError(str(fault), self.name, int(row), view, lines)


def player_called_in(frame: FrameType) -> Player | None:
    """If this frame of a stack is `Player._call_agent`, the player whose agent it is calling."""
    is_call = frame.f_globals is globals() and frame.f_code.co_name == "_call_agent"
    return frame.f_locals["self"] if is_call else None


def definition_of(function: Callable[..., object]) -> list[str]:
    """The line where a user's function begins, for a fault that no one line of it raised."""
    code = getattr(function, "__code__", None)
    if code is None:
        return []
    # Code that was sent to a worker by value has lost its own file name.
    file = function.__globals__.get("__file__") or code.co_filename
    return users_lines([(code.co_name, file, code.co_firstlineno)])
