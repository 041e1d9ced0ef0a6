"""One finished game, and who played it."""

from collections.abc import Iterable, Iterator
from typing import Any

from redpoint_env.game.cards import Card
from redpoint_env.game.deal import Game
from redpoint_env.game.facts import seat_name
from redpoint_env.game.rules import Rules
from redpoint_env.util.checks import at_most, shown

MAX_NAME = 1000
_MOST_NAMES = 100  # Of more than a table seats, the error still gives the number.


class Record:
    """A finished game with its players' names. It is immutable, and always a legal game.

    It comes from `Record.from_game` or `read_records`.

    >>> from redpoint_env import Game
    >>> game = Game(seed=0)
    >>> while not game.is_over:
    ...     game.step(game.legal_actions()[0])
    >>> Record.from_game(game, ["Ann", "Bo", "Cy", "Di"]).players[0]
    'Ann'
    """

    __slots__ = ("_deal", "_players", "_rules", "_scores")
    _deal: bytes
    _players: tuple[str, ...]
    _rules: Rules
    _scores: tuple[float, ...]

    def __init__(self) -> None:
        raise TypeError("a Record comes from Record.from_game(game) or read_records(path)")

    @staticmethod
    def from_game(game: Game, players: Iterable[str] | None = None) -> "Record":
        """Record a finished game. `players` has a name for each seat."""
        if not isinstance(game, Game):
            raise TypeError(f"a record is made of a Game, not {shown(game)}")
        if not game.is_over:
            raise ValueError(f"only a finished game is recorded; this is at turn {game.turn + 1}")
        deal = game.raw.copy()
        deal["rng"] = 0
        names = checked_names(players, game.rules)
        return record_of(game.rules, deal.tobytes(), names, tuple(game.scores))

    @property
    def rules(self) -> Rules:
        """The house rules that it was played under."""
        return self._rules

    @property
    def players(self) -> tuple[str, ...]:
        """A name for each seat."""
        return self._players

    @property
    def scores(self) -> tuple[float, ...]:
        """Each seat's settlement."""
        return self._scores

    @property
    def deck(self) -> tuple[Card, ...]:
        """As `Game.deck`: the hands and the table come sorted."""
        return self.game().deck

    @property
    def leader(self) -> int:
        """The seat that played first."""
        return self.game().leader

    @property
    def actions(self) -> tuple[Card, ...]:
        """Each card that was given to `Game.step`."""
        return self.game().actions

    def game(self) -> Game:
        """The finished game."""
        return Game.of(self._rules, self._deal)

    def positions(self) -> Iterator[tuple[Game, Card]]:
        """The game before each action, as a copy of its own, and the action."""
        return self.game().positions()

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Record):
            return NotImplemented
        return (self._deal, self._players) == (other._deal, other._players)

    def __hash__(self) -> int:
        return hash((self._deal, self._players))

    def __reduce__(self) -> tuple[Any, ...]:
        return record_of, (self._rules, self._deal, self._players, self._scores)

    def __repr__(self) -> str:
        results = zip(self._players, self._scores, strict=True)
        return f"<Record of {', '.join(f'{shown(name)} {score:+g}' for name, score in results)}>"


def record_of(
    rules: Rules, deal: bytes, players: tuple[str, ...], scores: tuple[float, ...]
) -> Record:
    """A record of parts that are already checked."""
    record = Record.__new__(Record)
    record._rules, record._deal, record._players, record._scores = rules, deal, players, scores
    return record


def checked_names(players: Any, rules: Rules) -> tuple[str, ...]:
    """A name for each seat; by default, the seats' own."""
    if players is None:
        return tuple(map(seat_name, range(rules.players)))
    if isinstance(players, str | dict | set) or not isinstance(players, Iterable):
        raise TypeError(f"players must be a list of names, one a seat, not {shown(players)}")
    names = tuple(at_most(_MOST_NAMES, "players", players))
    if len(names) != rules.players:
        raise ValueError(f"players must hold {rules.players} names, one a seat, not {len(names)}")
    for name in names:
        if not isinstance(name, str):
            raise TypeError(f"a player's name must be text, not {shown(name)}")
        if len(name) > MAX_NAME:
            raise ValueError(f"a player's name has at most {MAX_NAME} characters: {shown(name)}")
    return names
