"""A response to an agent, which reads the agent's moves and improves on its play one move ahead.

It is a local best response (Lisý and Bowling, arXiv 1612.07547). At each of its moves:

1. It asks the agent for the agent's own card.
2. It rolls the legal cards out in worlds that explain the other seats' moves, with the agent
   playing on in every seat, and drops those that fall behind (a `Race`). If another card comes out
   ahead of the agent's, it plays that one. This is a departure.
3. It prices the departure: it measures the gain again in new worlds, since the ones that chose the
   card would flatter it.

The agent scores 0 against itself. So by the performance-difference lemma (Kakade and Langford,
2002), the response's score is on average the sum of those prices. That sum has far less noise.
"""

from typing import NamedTuple

import numpy as np

from redpoint_env import Card, Game, Games, Rules, View
from redpoint_env.game.chance import branch, branches
from redpoint_env.seats.players import Player
from redpoint_env.seats.reading.belief import Belief
from redpoint_env.seats.reading.opponent_model import OpponentModel
from redpoint_env.seats.reading.race import Effort, Race, usual_prior_error
from redpoint_env.seats.reading.rollouts import play_cards
from redpoint_training.results.statistics import Estimate, fixed_width

# For choosing a card. `Effort` says what worlds, work and clear errors are. A query asks the agent
# what it would have played with one hand.
_WORLDS = 2048
_WORK = 70_000
_INSTANT_WORK = 400_000  # For a rule of thumb such as `greedy`, whose rollouts cost little.
_QUERIES = 4000  # The opponents share these.
_CLEAR_ERRORS = 1.8
_LEAST_LEAD = 0.1  # A smaller one is not worth the time and the noise of pricing it.

# Before any rollout, a card is taken to be some points behind the agent's own, and further for each
# card that the agent values above it. Only their order is used, since values have no known scale.
_PRIOR_GAP = 0.6
_PRIOR_GAP_A_PLACE = 0.8
_MOST_PLACES = 3
# How many times the usual error such a prior has. A rule of thumb errs more than a network, and its
# values order the cards less well.
_NETWORK_ERROR_SCALE = 1.3
_ROUGH_ERROR_SCALE = 3.0

# For pricing a departure.
_PRICE_WORLDS = 200
_PRICE_QUERIES = 3000
_PRICE_STRANGER_CHANCE = 1e-9  # The opponents surely are the agent, but some hand must always fit.

# For listing the cards that it has placed in another hand.
_KNOWN_CHANCE = 0.9
_KNOWN_WORLDS = 200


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


class FoundDeparture(NamedTuple):
    """A departure, and what the response expected of it."""

    lead: float  # Over the agent's card, in the worlds that chose it.
    departure: Departure


class Choice(NamedTuple):
    """The response's card in one position."""

    card: Card
    lead: float  # Over the agent's card, in the worlds that chose it.
    belief: Belief | None  # None where there was nothing to choose between.


class Responder:
    """Plays against copies of one agent, which is quick enough to be read."""

    def __init__(self, agent: Player, rules: Rules) -> None:
        self._agent = agent.fresh()
        self._choosing_model = OpponentModel(agent, rules)
        self._pricing_model = OpponentModel(agent, rules, _PRICE_STRANGER_CHANCE)

    def play(self, game: Game, seat: int, rng_key: np.uint64) -> list[FoundDeparture]:
        """Play a game to its end in one seat, with the agent in the others."""
        as_batch = Games.of(game.rules, game.raw)  # It shares the game's record, and so follows it.
        agent_keys = branches(rng_key, 0, 1)
        departures = []
        move_number = 0
        while not game.is_over:
            move_number += 1
            card = Card(self._agent.choose(as_batch, agent_keys)[0])
            if game.player == seat:
                found = self._find_departure(game, card, branch(rng_key, move_number))
                if found is not None:
                    departures.append(found)
                    card = found.departure.better
            game.step(card)
        return departures

    def _find_departure(self, game: Game, usual: Card, rng_key: np.uint64) -> FoundDeparture | None:
        """The response's departure from the agent's card, priced; or None if it plays that card."""
        view = game.view()
        values = self._agent.card_values(game) if self._agent.has_values else {}
        choice = self.choose(view, usual, values, branch(rng_key, 0))
        if choice.belief is None or choice.card == usual:
            return None
        gain = self.price(game, choice.card, usual, branch(rng_key, 1))
        departure = Departure(
            view=view,
            usual=usual,
            better=choice.card,
            gain=gain.mean,
            ci95=gain.ci95,
            known=_known_cards(choice.belief, branch(rng_key, 2)),
        )
        return FoundDeparture(choice.lead, departure)

    def choose(
        self, view: View, usual: Card, values: dict[Card, float], rng_key: np.uint64
    ) -> Choice:
        """The response's card, from the view alone, given the agent's own card and values."""
        is_instant = self._agent.is_instant
        error_scale = _ROUGH_ERROR_SCALE if is_instant or not values else _NETWORK_ERROR_SCALE
        effort = Effort(
            worlds=_WORLDS,
            work=_INSTANT_WORK if is_instant else _WORK,
            prior_error=usual_prior_error(view) * error_scale,
            clear_errors=_CLEAR_ERRORS,
        )
        race = Race(view, usual, _priors(view, usual, values), effort)
        if not race.is_open:
            return Choice(usual, 0.0, None)

        queries = _QUERIES // (view.rules.players - 1)
        belief = Belief(self._choosing_model, view, branch(rng_key, 0), queries)
        agent = self._choosing_model.players[0]
        race.run(belief, agent, branch(rng_key, 1))
        leads = race.leads
        best = max(leads, key=leads.__getitem__)
        if leads[best] < _LEAST_LEAD:
            return Choice(usual, 0.0, belief)
        return Choice(best, leads[best], belief)

    def price(
        self, game: Game, card: Card, usual: Card, rng_key: np.uint64, own: Player | None = None
    ) -> Estimate:
        """What a card gains over another, with the agent playing on, or `own` for the mover.

        The real hands are among those weighed, so hands that reading misses cannot inflate it.
        """
        queries = _PRICE_QUERIES // (game.rules.players - 1)
        belief = Belief(self._pricing_model, game.view(), branch(rng_key, 0), queries, truth=game)
        worlds = belief.worlds(branch(rng_key, 1), _PRICE_WORLDS)
        agent = self._pricing_model.players[0]
        players = [agent, agent if own is None else own]
        with_card, with_usual = play_cards(worlds, [card, usual], players, branch(rng_key, 2))
        gains = with_card - with_usual
        variance = gains.var(ddof=1) + len(gains) * belief.shared_variance(worlds, gains)
        return Estimate(float(gains.mean()), fixed_width(float(variance), len(gains)))


def _priors(view: View, usual: Card, values: dict[Card, float]) -> dict[Card, float]:
    """A first estimate of each legal card's lead over the agent's own."""
    priors = {}
    for card in view.legal_actions:
        places = min(_places_behind(view, card, usual, values), _MOST_PLACES)
        priors[card] = -_PRIOR_GAP - _PRIOR_GAP_A_PLACE * places
    priors[usual] = 0.0
    return priors


def _places_behind(view: View, card: Card, usual: Card, values: dict[Card, float]) -> int:
    """How many cards the agent values above this one, besides its own. Without values, 1.

    Cards of the same rank and points count as one.
    """
    if card not in values:
        return 1
    above = {(other.rank, view.worth(other)) for other in values if values[other] > values[card]}
    above.discard((usual.rank, view.worth(usual)))
    return len(above)


def _known_cards(belief: Belief, rng_key: np.uint64) -> tuple[Card, ...]:
    """The unseen cards that a belief places, nearly surely, in one seat's hand."""
    highest_chances = belief.chances(rng_key, _KNOWN_WORLDS).max(axis=0)
    return tuple(card for card in belief.view.unseen if highest_chances[card] >= _KNOWN_CHANCE)
