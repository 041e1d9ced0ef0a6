"""A local best response (Lisý and Bowling, arXiv 1612.07547): an agent, improved by reading it.

It plays the agent's own card, unless rollouts in worlds that explain the other seats' moves favour
another. The agent scores 0 against itself, so by the performance-difference lemma the response's
score is on average the sum of what those departures are worth. That sum has far less noise.
"""

from typing import NamedTuple

import numpy as np

from redpoint_env import Card, Game, Games, Rules, View
from redpoint_env.game.chance import branch, branches
from redpoint_env.seats.players import Player
from redpoint_env.seats.reading.belief import Belief, OpponentModel
from redpoint_env.seats.reading.search import Effort, Race, play_cards, usual_spread
from redpoint_training.results.statistics import Estimate, fixed_width

_WORLDS = 2048
_WORK = 70_000
_INSTANT_WORK = 400_000  # For a rule of thumb, whose rollouts cost little.
_ASKS = 4000  # The opponents share these.
_CLEAR = 1.8
_LEAST_LEAD = 0.1  # A smaller one is not worth the time and the noise of pricing it.
# The first opinion of a card, in points: behind the agent's own, and more for each that the agent
# values above it. Only their order is used, since an agent's values have no known scale.
_BEHIND = 0.6
_BEHIND_A_PLACE = 0.8
_MOST_PLACES = 3
_PRICE_WORLDS = 200
_PRICE_ASKS = 3000
_TRACE_OF_DOUBT = 1e-9
_SURE = 0.9  # A card is known to be in a hand at this chance.
_KNOWING_WORLDS = 200


class Departure(NamedTuple):
    """One move of a `Giveaway` at which the response left the agent's own card.

    Attributes:
        view: What the response knew.
        usual: The agent's card in that position.
        better: The response's.
        gain: What that is worth in points, in other worlds than those that chose it.
        ci95: The half-width of its 95% interval.
        known: The cards that the response had placed in another seat's hand, at 90% or more.

    >>> from redpoint_training import exploit
    >>> move = exploit("greedy", deals=2).moves[0]
    >>> move.usual != move.better
    True
    """

    view: View
    usual: Card
    better: Card
    gain: float
    ci95: float
    known: tuple[Card, ...]


class Choice(NamedTuple):
    """The response's card in one position."""

    card: Card
    lead: float  # Over the agent's card, in the worlds that chose it.
    belief: Belief | None  # None where there was nothing to choose between.


class Responder:
    """Plays against copies of one agent, which is quick enough to be read."""

    def __init__(self, agent: Player, rules: Rules) -> None:
        self._agent = agent.fresh()
        self._opponent_model = OpponentModel(agent, rules)
        self._pricing = OpponentModel(agent, rules, _TRACE_OF_DOUBT)

    def play(self, game: Game, seat: int, key: np.uint64) -> list[tuple[float, Departure]]:
        """Play a game to its end in one seat. Each departure comes after its choice's `lead`."""
        position = Games.of(game.rules, game.raw)
        rng_keys = branches(key, 0, 1)
        departures = []
        moves = 0
        while not game.is_over:
            moves += 1
            card = usual = Card(self._agent.choose(position, rng_keys)[0])
            if game.player == seat:
                move_key = branch(key, moves)
                view = game.view()
                opinions = self._agent.card_values(game) if self._agent.has_values else {}
                card, lead, belief = self.choose(view, usual, opinions, branch(move_key, 0))
                if belief is not None and card != usual:
                    gain = self.price(game, card, usual, branch(move_key, 1))
                    known = _known_cards(belief, branch(move_key, 2))
                    departures.append((lead, Departure(view, usual, card, *gain, known)))
            game.step(card)
        return departures

    def choose(self, view: View, usual: Card, values: dict[Card, float], key: np.uint64) -> Choice:
        """Its card, given the agent's own card and values. It sees the view alone."""
        is_instant = self._agent.is_instant
        # A rule of thumb errs more than a network, and its values order the cards less well.
        spread = usual_spread(view) * (3.0 if is_instant or not values else 1.3)
        effort = Effort(_WORLDS, _INSTANT_WORK if is_instant else _WORK, spread, _CLEAR)
        race = Race(view, usual, _opinions(view, usual, values), effort)
        if not race.is_open:
            return Choice(usual, 0.0, None)
        belief = Belief(
            self._opponent_model, view, branch(key, 0), _ASKS // (view.rules.players - 1)
        )
        race.run(belief, self._opponent_model.players[0], branch(key, 1))
        leads = race.leads
        best = max(leads, key=leads.__getitem__)
        if leads[best] < _LEAST_LEAD:
            return Choice(usual, 0.0, belief)
        return Choice(best, leads[best], belief)

    def price(
        self, game: Game, card: Card, usual: Card, key: np.uint64, own: Player | None = None
    ) -> Estimate:
        """What a card gains over another, with the agent playing on, or `own` for the mover.

        The real hands are among those weighed, so hands that reading misses cannot inflate it.
        """
        asks = _PRICE_ASKS // (game.rules.players - 1)
        belief = Belief(self._pricing, game.view(), branch(key, 0), asks, truth=game)
        worlds = belief.worlds(branch(key, 1), _PRICE_WORLDS)
        agent = self._pricing.players[0]
        scores = play_cards(worlds, [card, usual], [agent, own or agent], branch(key, 2))
        gains = scores[0] - scores[1]
        variance = gains.var(ddof=1) + len(gains) * belief.shared_variance(worlds, gains)
        return Estimate(float(gains.mean()), fixed_width(float(variance), len(gains)))


def _opinions(view: View, usual: Card, values: dict[Card, float]) -> dict[Card, float]:
    """A first opinion of each card's lead over the agent's own."""
    opinions = {}
    for card in view.legal_actions:
        places = 1  # Without values, every card is as if one other came before it.
        if card in values:
            above = (other for other in values if values[other] > values[card])
            kinds = {(other.rank, view.worth(other)) for other in above}
            places = len(kinds - {(usual.rank, view.worth(usual))})
        opinions[card] = -_BEHIND - _BEHIND_A_PLACE * min(places, _MOST_PLACES)
    return opinions | {usual: 0.0}


def _known_cards(belief: Belief, key: np.uint64) -> tuple[Card, ...]:
    chances = belief.chances(key, _KNOWING_WORLDS).max(axis=0)
    return tuple(card for card in belief.view.unseen if chances[card] >= _SURE)
