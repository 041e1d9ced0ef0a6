"""One finished game, and who played it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from redpoint_env.game.cards import Card
from redpoint_env.game.deal import Game, moment_of
from redpoint_env.game.facts import seat_name
from redpoint_env.game.rules import Rules
from redpoint_env.util.checks import at_most, flag, shown

MAX_NAME = 1000
_MOST_NAMES = 100  # So many are read, so that an error can say how many there were.


@dataclass(frozen=True, slots=True, repr=False)
class Record:
    """A finished, legal game with its players' names, from `Record.from_game` or `read_records`.

    Attributes:
        rules: The house rules that it was played under.
        players: A name for each seat.
        scores: Each seat's settlement.
        practice: Whether moves were undone in it, so that it shows nobody's strength.
        raw: The core's record, for compiled code.

    >>> from redpoint_env import Game
    >>> game = Game(seed=0)
    >>> while not game.is_over:
    ...     game.step(game.legal_actions()[0])
    >>> Record.from_game(game, ["Ann", "Bo", "Cy", "Di"]).players[0]
    'Ann'
    """

    rules: Rules
    players: tuple[str, ...]
    scores: tuple[float, ...]
    practice: bool
    raw: bytes

    @staticmethod
    def from_game(
        game: Game, players: Iterable[str] | None = None, *, practice: bool = False
    ) -> "Record":
        """Record a finished game. `players` has a name for each seat."""
        if not isinstance(game, Game):
            raise TypeError(f"a record is made of a Game, not {shown(game)}")
        if not game.is_over:
            raise ValueError(f"only a finished game is recorded; this is at turn {game.turn + 1}")
        # Make the core's record as reading a file would, so that equal games give equal records.
        deal = game.raw.copy()
        deal["rng"] = 0
        if deal["taken_up"][0] == 0:  # Its players took it up where the made-up turns end.
            deal["taken_up"] = moment_of(game.known_from)
        return Record(
            rules=game.rules,
            players=checked_names(players, game.rules),
            scores=tuple(game.scores),
            practice=flag("practice", practice),
            raw=deal.tobytes(),
        )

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

    @property
    def given(self) -> int:
        """How many of the first `actions` came with a start, and were not its players' choices."""
        return self.game().given

    @property
    def known_from(self) -> int:
        """How many of the first turns were made up to lead to a snapshot."""
        return self.game().known_from

    def game(self) -> Game:
        """The finished game."""
        return Game.of(self.rules, self.raw)

    def positions(self) -> Iterator[tuple[Game, Card]]:
        """The game before each action that its players chose, as a copy, and the action."""
        return islice(self.game().positions(), self.given, None)

    def __repr__(self) -> str:
        results = zip(self.players, self.scores, strict=True)
        listed = ", ".join(f"{shown(name)} {score:+g}" for name, score in results)
        return f"<Record of {listed}>"


def checked_names(players: object, rules: Rules) -> tuple[str, ...]:
    """A user's names for the seats, checked. For None, the seats' own names."""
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
