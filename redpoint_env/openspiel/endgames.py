"""Two-player endgames that are small enough to solve, and the suite of them that is shipped."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import combinations

import pyspiel

from redpoint_env.game.cards import DECK, Card
from redpoint_env.game.deal import View
from redpoint_env.game.rules import TURNS, Rules
from redpoint_env.openspiel.gambit import Tree
from redpoint_env.openspiel.game import game_type
from redpoint_env.openspiel.players import DRAWS, count_choices, honest_player
from redpoint_env.position import parse_position
from redpoint_env.position.notation import Fields, read_fields
from redpoint_env.seats.agents import AgentLike
from redpoint_env.seats.players import Player
from redpoint_env.util.checks import whole_number

RULES = Rules(players=2, peek=False)
_NAME = "python_redpoint_endgame"
_MOST_TURNS = 4  # Each turn more makes the tree about a hundred times as large.
_FIRST_DRAWS = 4  # An agent that always repeats itself in so many draws is not asked again.

# By information state, each action with its probability.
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
        fields = self._read_history()
        turns_done, half_turn = divmod(len(fields.moves), 2)
        if half_turn or not 0 < TURNS - turns_done <= _MOST_TURNS:
            raise ValueError(f"an endgame has from 1 to {_MOST_TURNS} whole turns left")
        seen = {*fields.start, *(move.card for move in fields.moves)}
        return tuple(card for card in DECK if card not in seen)

    @cached_property
    def starts(self) -> tuple[View, ...]:
        """The mover's view with each hand, all equally likely: an environment's `starts`."""
        turns_left = len(self.unseen) // 2  # Each turn shows two cards.
        hand_size = math.ceil(turns_left / 2)  # The mover has every other turn, from the first.
        views = []
        for hand in combinations(self.unseen, hand_size):
            cards = " ".join(map(str, hand))
            views.append(parse_position(f"hand {cards} / {self.history} / rules {RULES}"))
        return tuple(views)

    @cached_property
    def game(self) -> pyspiel.Game:
        """It as an OpenSpiel game, which runs in C++. Moves without a choice are left out."""
        # A solver is pickled with its game's name, by which the game is loaded again. A game in
        # Gambit's format has no such name, so it goes inside "zerosum", which keeps one.
        return pyspiel.load_game(f"zerosum(game={_NAME}(history={self._plain_history}))")

    def state_at(self, view: View) -> pyspiel.State:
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

        An agent that searches, has noise, or ever answers one position in two ways is asked `draws`
        times about each.
        """
        player = honest_player(agent)
        tree = self._tree
        views = list(tree.set_numbers)
        draws = whole_number("draws", draws, 1)
        counts = count_choices(player, views, range(min(_FIRST_DRAWS, draws)), seed)
        always_repeats = (counts.max(axis=1) == _FIRST_DRAWS).all()
        if player.is_known_to_use_chance or not always_repeats:
            counts += count_choices(player, views, range(_FIRST_DRAWS, draws), seed)
        policy = {}
        for view, by_card in zip(views, counts.tolist(), strict=True):
            total = sum(by_card)
            chances = [
                (tree.action_ids[card], by_card[card] / total) for card in view.legal_actions
            ]
            policy[tree.information_state(view)] = sorted(chances)
        return policy

    def _read_history(self) -> Fields:
        return read_fields(f"hand - / {self.history}")

    @cached_property
    def _tree(self) -> Tree:
        return _tree_of(self._plain_history)

    @cached_property
    def _plain_history(self) -> str:
        """The history without the commas and brackets that OpenSpiel's names of games reserve."""
        fields = self._read_history()
        return " ".join(map(str, ("start", *sorted(fields.start), "moves", *fields.moves)))

    def __reduce__(self) -> tuple[object, ...]:
        return Endgame, (self.name, self.history)


@lru_cache(maxsize=8)
def _tree_of(history: str) -> Tree:
    return Tree(Endgame(_NAME, history).starts)


class _Loader:
    """What OpenSpiel calls to load an endgame by its name.

    It is a class, since OpenSpiel would let go of a function only after Python has shut down.
    """

    def __new__(cls, parameters: dict[str, str]) -> pyspiel.Game:
        return _tree_of(parameters.get("history", _DEFAULT_HISTORY)).game


# They come from games between careless `counter` bots, and were chosen because `greedy` is
# exploitable in each.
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

_DEFAULT_HISTORY = _HISTORIES["red-fives"]
pyspiel.register_game(game_type(_NAME, {"history": _DEFAULT_HISTORY}), _Loader)
