"""The `reader` bot, which works out what its opponents hold and searches in those worlds."""

import copy
from typing import Self

import numpy as np
from numpy.typing import NDArray

from redpoint_agents.bots import LARGEST_BUDGET, with_option
from redpoint_agents.expert import Expert, usual_opponent_model
from redpoint_env import Card, Game, Rules, View
from redpoint_env.game.chance import branch
from redpoint_env.seats.lineup import OpponentsLike
from redpoint_env.seats.players import as_player
from redpoint_env.seats.reading.belief import Belief, chances_in
from redpoint_env.seats.reading.opponent_model import OpponentModel
from redpoint_env.seats.reading.race import Effort, Race, usual_prior_error
from redpoint_env.util.checks import shown, whole_number
from redpoint_env.util.seeding import draw_key

WORLDS = 1024
_WORK_A_WORLD = 72  # For each of its `worlds`, how much `Effort.work` its rollouts may do.
# A query asks one kind of opponent what it would have played with one hand.
_QUERIES_A_WORLD = 4  # The opponents share these.
_FEWEST_QUERIES = 256
_CLEAR_ERRORS = 2.0  # A card is dropped when it is so many standard errors behind.
_FIRST_TURN = 6  # Before it, little has been shown and rollouts cost the most.
_VALUES_RNG_KEY = np.uint64(0)  # So that asking for values leaves its own generator alone.


class Reader:
    """Checks the choices of `expert`'s network by rollouts, in worlds that explain the play so far.

    Args:
        worlds: The most in which it tries a card. All its effort grows with this.
        opponents: Who they are: an agent, a line-up or a mix. By default, it works that out.
    """

    cheats = False
    searches = True
    remembers = False
    epsilon = 0.0  # The chance that it plays any legal card instead.

    def __init__(self, worlds: int = WORLDS, opponents: OpponentsLike | None = None) -> None:
        self._worlds = whole_number("worlds", worlds, 1, LARGEST_BUDGET)
        self._opponents = opponents
        self._opponent_models: dict[Rules, OpponentModel] = {}
        self._network = Expert(worlds=0)
        self._rng = np.random.default_rng(0)
        # It uses no global generator itself, but opponents that a user names may.
        self.draws = opponents is not None

        self.name = "reader"
        if worlds != WORLDS:
            self.name = with_option(self.name, "worlds", worlds)
        if opponents is not None:
            opponents_name = opponents if isinstance(opponents, str) else "given"
            self.name = with_option(self.name, "opponents", opponents_name)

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
        leads = self._search(view, draw_key(self._rng, "bots"))
        if self.epsilon and self._rng.random() < self.epsilon:
            cards = sorted(leads)
            return cards[self._rng.integers(len(cards))]
        return max(leads, key=leads.__getitem__)

    def values(self, view: View | Game) -> dict[Card, float]:
        """Each legal card's lead over the network's choice, in points."""
        leads = self._search(view, _VALUES_RNG_KEY)
        return dict(sorted(leads.items()))

    def beliefs(self, view: View) -> NDArray[np.float64]:
        """The chance that each seat holds each card, by `[seat, card]`, given the play so far."""
        return chances_in(view, self.opponent_model)

    def _search(self, position: View | Game, rng_key: np.uint64) -> dict[Card, float]:
        """Each legal card's lead over the network's choice, which comes first."""
        view = self._movers_view(position)
        values = self._network.values(view)
        favourite = max(values, key=values.__getitem__)
        priors = {card: value - values[favourite] for card, value in values.items()}
        effort = Effort(
            worlds=self._worlds,
            work=_WORK_A_WORLD * self._worlds,
            prior_error=usual_prior_error(view),
            clear_errors=_CLEAR_ERRORS,
        )
        race = Race(view, favourite, priors, effort)
        if race.is_open and view.turn >= _FIRST_TURN:
            opponents = view.rules.players - 1
            queries = max(_QUERIES_A_WORLD * self._worlds // opponents, _FEWEST_QUERIES)
            belief = Belief(self.opponent_model(view.rules), view, branch(rng_key, 0), queries)
            race.run(belief, as_player(self._network), branch(rng_key, 1))
        return race.leads

    def _movers_view(self, position: View | Game) -> View:
        """The view of the seat to move. Anything else is refused."""
        if not isinstance(position, View | Game):
            raise TypeError(f"{self.name} decides from a View, not {shown(position)}")
        view = position.view() if isinstance(position, Game) else position
        if not view.legal_actions:
            raise ValueError(f"{self.name} has no card to choose: it is not this seat's move")
        return view

    def __deepcopy__(self, memo: dict[int, object]) -> Self:
        # Each seat plays a copy, and the copies can share everything but their generator.
        twin = copy.copy(self)
        twin.reset(copy.deepcopy(self._rng, memo))
        return twin

    def __repr__(self) -> str:
        return f"<agent {self.name}>"
