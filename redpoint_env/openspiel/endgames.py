"""Two-player endgames that are small enough to solve."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import combinations
from typing import Any

import pyspiel

from redpoint_env.game.cards import DECK, Card
from redpoint_env.game.deal import Game, View
from redpoint_env.game.rules import TURNS, Rules
from redpoint_env.openspiel.game import game_type
from redpoint_env.openspiel.nodes import Node
from redpoint_env.openspiel.players import DRAWS, count_choices, honest
from redpoint_env.position import format_position, parse_position
from redpoint_env.position.notation import read_fields
from redpoint_env.seats.agents import AgentLike
from redpoint_env.seats.players import Player
from redpoint_env.util.checks import whole_number

_NAME = "python_redpoint_endgame"
RULES = Rules(players=2, peek=False)
_MOST_TURNS = 4  # Each turn more makes the tree about a hundred times as large.
_TRIAL_DRAWS = 4
Path = tuple[str, ...]  # The names of outcomes and actions.
TabularPolicy = dict[str, list[tuple[int, float]]]


@dataclass(frozen=True)
class Endgame:
    """The last turns of a two-player deal without the peek, in which chance deals what is unseen.

    Args:
        name: What results call it.
        history: The `start` and the `moves` so far, as in a typed position. Seat 0 led.

    >>> endgame = next(iter(ENDGAMES.values()))
    >>> len(endgame.unseen), len(endgame.starts)
    (8, 28)
    """

    name: str
    history: str

    @property
    def rules(self) -> Rules:
        """The rules that it is played under."""
        return RULES

    @cached_property
    def unseen(self) -> tuple[Card, ...]:
        """The cards that chance shares between the hands and the stock."""
        fields = read_fields(f"hand - / {self.history}")
        seen = {*fields.start, *(move.card for move in fields.moves)}
        if len(fields.moves) % 2 or not 0 < TURNS - len(fields.moves) // 2 <= _MOST_TURNS:
            raise ValueError(f"an endgame has from 1 to {_MOST_TURNS} whole turns left")
        return tuple(card for card in DECK if card not in seen)

    @cached_property
    def starts(self) -> tuple[View, ...]:
        """The mover's view with each hand, all equally likely: an environment's `starts`."""
        hands = combinations(map(str, self.unseen), -(-len(self.unseen) // 4))
        lines = (f"hand {' '.join(hand)} / {self.history} / rules {RULES}" for hand in hands)
        return tuple(map(parse_position, lines))

    @cached_property
    def game(self) -> Any:
        """It as an OpenSpiel game, which runs in C++. Moves without a choice are left out."""
        # A solver is saved with its game's name. A tree has none, but this wrapper keeps one.
        return pyspiel.load_game(f"zerosum(game={_NAME}(history={self._plain_history}))")

    def state_at(self, view: View) -> Any:
        """A state of `game` in which the mover knows this, and has a choice."""
        if view not in self._tree.paths:
            raise ValueError(f"this position is not one of the endgame {self.name}; use its starts")
        state = self.game.new_initial_state()
        for name in self._tree.paths[view]:
            state.apply_action(state.string_to_action(name))
        return state

    def policy_of(
        self, agent: AgentLike | Player, draws: int = DRAWS, seed: int = 0
    ) -> TabularPolicy:
        """An agent's play in `game`, as `pyspiel.exploitability` takes it.

        An agent that ever answers one position in two ways is asked `draws` times about each.
        """
        found, views, draws = honest(agent), list(self._tree.sets), whole_number("draws", draws, 1)
        counts = count_choices(found, views, range(min(_TRIAL_DRAWS, draws)), seed)
        if (counts.max(axis=1) < _TRIAL_DRAWS).any():
            counts += count_choices(found, views, range(_TRIAL_DRAWS, draws), seed)
        policy, ids = {}, self._tree.action_ids
        for (view, number), row in zip(self._tree.sets.items(), counts.tolist(), strict=True):
            key = f"{view.seat}-{view.seat}-{number}-{format_position(view)}"
            policy[key] = sorted((ids[card], row[card] / sum(row)) for card in view.legal_actions)
        return policy

    @cached_property
    def _tree(self) -> "_Tree":
        return _tree_of(self._plain_history)

    @cached_property
    def _plain_history(self) -> str:
        """Without the commas and brackets that OpenSpiel's names of games reserve."""
        fields = read_fields(f"hand - / {self.history}")
        return " ".join(map(str, ("start", *sorted(fields.start), "moves", *fields.moves)))

    def __reduce__(self) -> tuple[Any, ...]:
        return Endgame, (self.name, self.history)


class _Tree:
    """An endgame in Gambit's format, which OpenSpiel reads. `sets` numbers the information sets."""

    def __init__(self, endgame: Endgame) -> None:
        self.sets: dict[View, int] = {}
        self.paths: dict[View, Path] = {}  # To one state of each.
        self.action_ids: dict[Card, int] = {}  # OpenSpiel numbers them as they first appear.
        self._choices: dict[View, str] = {}
        self._sizes = [0, 0]
        self._lines = ['EFG 2 R "Pick Red Points, an endgame" { "player_0" "player_1" }']
        firsts = self._chance((), [view.hand for view in endgame.starts])
        for view, first in zip(endgame.starts, firsts, strict=True):
            other = 1 - view.seat
            hands = list(combinations(view.unseen, view.hand_sizes[other]))
            for hand, path in zip(hands, self._chance(first, hands), strict=True):
                game = view.sample(0)
                game.raw["hands"][0, other] = sum(1 << card for card in hand)
                game.raw["stock"][0, view.turn :] = sorted(set(view.unseen) - set(hand))
                self._walk(Node(RULES, (), game), path)
        self.game = pyspiel.load_efg_game("\n".join(self._lines) + "\n")
        del self._lines, self._choices

    def _chance(self, path: Path, outcomes: list[tuple[Card, ...]]) -> list[Path]:
        """Add a node, unless there is only one outcome, and return the path past each."""
        if len(outcomes) == 1:
            return [path]
        names = [" ".join(map(str, cards)) for cards in outcomes]
        listed = " ".join(f'"{name}" 1/{len(names)}' for name in names)
        self._lines.append(f'c "" {len(self._lines)} "" {{ {listed} }} 0')
        return [(*path, name) for name in names]

    def _walk(self, node: Node, path: Path) -> None:
        game: Game = node.game  # type: ignore[assignment]
        paths = [path]
        if node.is_chance:
            cards = [DECK[card] for card, _ in node.outcomes()]
            paths = self._chance(path, [(card,) for card in cards])
        elif game.is_over:
            first, second = game.scores
            self._lines.append(f't "" {len(self._lines)} "" {{ {first} {second} }}')
            return
        elif len(cards := game.legal_actions()) > 1:
            for card in cards:
                self.action_ids.setdefault(card, len(self.action_ids))
            # OpenSpiel sorts a node's actions by their numbers, and leaves its children in place.
            cards.sort(key=self.action_ids.__getitem__)
            self._lines.append(self._choice(view := game.view(), cards))
            self.paths.setdefault(view, path)
            paths = [(*path, card.name) for card in cards]
        for card, further in zip(cards, paths, strict=True):
            self._walk(node.child(card), further)

    def _choice(self, view: View, cards: list[Card]) -> str:
        if view not in self._choices:
            self._sizes[view.seat] += 1
            self.sets[view] = number = self._sizes[view.seat]
            listed, name = " ".join(f'"{card}"' for card in cards), format_position(view)
            self._choices[view] = f'p "" {view.seat + 1} {number} "{name}" {{ {listed} }} 0'
        return self._choices[view]


@lru_cache(maxsize=8)
def _tree_of(history: str) -> _Tree:
    return _Tree(Endgame(_NAME, history))


class _Loader:
    """A class, since OpenSpiel would let go of a function only after Python has shut down."""

    def __new__(cls, parameters: dict[str, str]) -> Any:
        return _tree_of(parameters.get("history", _HISTORIES["red-fives"])).game


# From games between careless counters, chosen because `greedy` is exploitable in each.
_HISTORIES = {
    "red-fives": "start AS 3H 6S 7C / moves 7D 4S, 5S 2S, 8S 9S, 3D 2C, 8C 3S, 10S 10D, 4H 8D, "
    "KS 9D, AH 4D, KD 6Hx4H, 6C 7S, 4C AC, 2H 3C, 9C 7H, JS 5C, QH 10C, QC KH, 10H 9H, KC QS, "
    "QD JC",
    "three-tens": "start 2C 6C QC KS / moves 8D 7D, 3S 4C, 7S 9D, 7H 6S, 3Hx7H QH, AD 9S, 3D 8S, "
    "2H 9H, KH 9C, 3C 4S, 7C QD, 8C 5S, JS 2D, JD 4H, JC ASx9S, 6D AHx9H, JH KD, KC AC, 6H 10C, "
    "5C 2S",
    "low-diamonds": "start 2C 3C 10S JS / moves JD 7C, 10H 10C, 6C 8C, 4H KD, QS AH, KS AS, "
    "9CxAS 4C, 6D KH, QH 8S, 6H 8D, 2Hx8D JH, 5S QC, 4S 7D, 2S 9H, JC 6S, 7S QD, 3Sx7D 8H, "
    "10D AD, 3H 5C, AC 9DxAC",
    "red-aces": "start AS 5H 10D KS / moves 10S 3D, 5S 2H, 7H 9H, 8D 7D, 7C JS, 3Cx7D 2S, JH 10C, "
    "8C 5D, 6C 4H, KH JD, AC 4C, JC 8S, 6H 5C, 2D KD, QS 2C, QH 9S, QC 8H, 10H KC, 6D 3S, 4S 9D",
    "black-nines": "start 3H 3D 8H KS / moves 2H 4H, 6C 4C, 7Sx3H 7C, 8C QC, 6H 6D, 4D 3S, 6S JC, "
    "QH 8S, JD 5D, 2Dx8S 4S, 5H QS, AC 7D, KD 2S, 9D 2C, 5C 3C, QD 9H, AS 10C, 10D JH, JS 7H, "
    "AD 5S",
}
ENDGAMES = {name: Endgame(name, history) for name, history in _HISTORIES.items()}
pyspiel.register_game(game_type(_NAME, {"history": _HISTORIES["red-fives"]}), _Loader)
