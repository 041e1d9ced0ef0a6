"""The bot that works out what its opponents hold, and searches in those worlds."""

import copy
from typing import Any, Self

import numpy as np

from redpoint_agents.bots import LARGEST_BUDGET, with_option
from redpoint_agents.expert import Expert, usual_opponent_model
from redpoint_env import Card, Game, Rules, View
from redpoint_env.game.chance import branch
from redpoint_env.seats.lineup import OpponentsLike
from redpoint_env.seats.players import as_player
from redpoint_env.seats.reading.belief import Belief, OpponentModel, chances_in
from redpoint_env.seats.reading.search import Effort, Race, usual_spread
from redpoint_env.util.checks import shown, whole_number
from redpoint_env.util.seeding import draw_key

WORLDS = 1024
# For each of its worlds: how much the rollouts may do, and how often each kind may be asked.
_WORK_A_WORLD = 72
_ASKS_A_WORLD = 4  # The opponents share these.
_FEWEST_ASKS = 256
_CLEAR = 2.0
_FIRST_TURN = 6  # Before it, little has been shown and rollouts cost the most.


class Reader:
    """Checks the choices of `expert`'s network by rollouts, in worlds that explain the play so far.

    Args:
        worlds: The most in which it tries a card. All its effort grows with this.
        opponents: Who they are: an agent, a line-up or a mix. By default, it works that out.
    """

    cheats = False
    searches = True
    remembers = False
    epsilon = 0.0

    def __init__(self, worlds: int = WORLDS, opponents: OpponentsLike | None = None) -> None:
        self._worlds = whole_number("worlds", worlds, 1, LARGEST_BUDGET)
        self._opponents = opponents
        self.draws = opponents is not None  # They may use global generators, and it does not.
        self._opponent_models: dict[Rules, OpponentModel] = {}
        self._network = Expert(0)
        self._rng = np.random.default_rng(0)
        self.name = "reader" if worlds == WORLDS else f"reader:worlds={worlds}"
        if opponents is not None:
            told = opponents if isinstance(opponents, str) else "given"
            self.name = with_option(self.name, "opponents", told)

    def opponent_model(self, rules: Rules) -> OpponentModel:
        """Who it takes its opponents to be."""
        if self._opponents is None:
            return usual_opponent_model(rules)
        if rules not in self._opponent_models:
            self._opponent_models[rules] = OpponentModel.checked(self._opponents, rules)
        return self._opponent_models[rules]

    def check_rules(self, rules: Rules) -> None:
        """Refuse opponents that it cannot read under these rules."""
        self.opponent_model(rules)

    def reset(self, rng: np.random.Generator) -> None:
        self._rng = rng

    def act(self, view: View | Game) -> Card:
        leads = self._leads(view, draw_key(self._rng, "bots"))
        if self.epsilon and self._rng.random() < self.epsilon:
            return sorted(leads)[self._rng.integers(len(leads))]
        return max(leads, key=leads.__getitem__)

    def values(self, view: View | Game) -> dict[Card, float]:
        """Each legal card's lead over the network's choice, in points."""
        return dict(sorted(self._leads(view, np.uint64(0)).items()))

    def beliefs(self, view: View) -> np.ndarray:
        """The chance that each seat holds each card, by `[seat, card]`, given the play so far."""
        return chances_in(view, self.opponent_model)

    def _leads(self, seen: View | Game, key: np.uint64) -> dict[Card, float]:
        if not isinstance(seen, View | Game):
            raise TypeError(f"{self.name} decides from a View, not {shown(seen)}")
        view = seen.view() if isinstance(seen, Game) else seen
        if not view.legal_actions:
            raise ValueError(f"{self.name} has no card to choose: it is not this seat's move")
        values = self._network.values(view)
        favourite = max(values, key=values.__getitem__)
        opinions = {card: value - values[favourite] for card, value in values.items()}
        effort = Effort(self._worlds, _WORK_A_WORLD * self._worlds, usual_spread(view), _CLEAR)
        race = Race(view, favourite, opinions, effort)
        if race.is_open and view.turn >= _FIRST_TURN:
            asks = max(_ASKS_A_WORLD * self._worlds // (view.rules.players - 1), _FEWEST_ASKS)
            belief = Belief(self.opponent_model(view.rules), view, branch(key, 0), asks)
            race.run(belief, as_player(self._network), branch(key, 1))
        return race.leads

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = copy.copy(self)  # Each seat has a copy, and they can share all but their chance.
        twin.reset(copy.deepcopy(self._rng, memo))
        return twin

    def __repr__(self) -> str:
        return f"<agent {self.name}>"
