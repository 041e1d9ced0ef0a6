"""Loops for reading opponents: how well holdings explain their choices, and worlds of holdings.

`seats/reading/` drives these, in this order:

1. `list_choices` finds the positions in which an opponent had to choose.
2. `draw_holdings` proposes what they may hold now, and `start_trials` begins a `Trial` of each.
3. An agent is asked what it would have chosen with each holding. `try_by_policy` asks a compiled
   one. Python asks any other itself, between `write_trial_positions` and `record_answers`.
4. `pick_together` draws a holding for every opponent, and `deal_rows` makes worlds of those.

An argument `views` is an array of one view.
"""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from redpoint_env.compiler import compiled
from redpoint_env.compiler.bits import each
from redpoint_env.compiler.intrinsics import copy_record, count, scratch
from redpoint_env.compiler.records import Array, Key, Records, record_type
from redpoint_env.core.hidden.holdings import (
    Holding,
    deal_holdings,
    draw_holding,
    hand_in,
    holding_of,
    position_with,
    prepare_holdings,
)
from redpoint_env.core.hidden.knowledge import is_behind, recorded_action, rewind, unseen
from redpoint_env.core.hidden.worlds import SAMPLER, prepare_sampler, sample_world
from redpoint_env.core.policies.signature import WORKSPACE, consult
from redpoint_env.core.policies.values import best_valued, stay_stoppable
from redpoint_env.core.rules.cards import (
    ALL_CARDS,
    DECK_SIZE,
    NO_CARDS,
    Card,
    Cards,
    only,
)
from redpoint_env.core.rules.dealing import is_worthless
from redpoint_env.core.rules.generator import GENERATOR, Generator, fraction
from redpoint_env.core.rules.state import (
    DEAL,
    PLAY,
    Deal,
    Deals,
    first_real_moment,
    hand_size,
    moment,
    peeked,
    seats_after,
)
from redpoint_env.core.rules.turn import act, legal_cards

_NEGLIGIBLE = 1e-100  # A lower likelihood counts as 0, so that no weight underflows.


class Evidence:
    """One choice that an opponent made, and what an agent has done in their place.

    The two arrays are by hidden card, and add up over the trials in which that card was a legal
    alternative. If the agent mostly prefers it to the chosen card, the opponent hardly held it.
    """

    chosen: Card
    asked: int  # How many times the agent was asked about this choice.
    ruled_out: int  # How many of those times the agent could not have chosen it.
    for_chosen: Annotated[Array, np.float64, DECK_SIZE]  # The agent's chances of the chosen card.
    for_hidden: Annotated[Array, np.float64, DECK_SIZE]  # Its chances of the hidden card itself.


class Noise:
    """How an agent strays from its best card."""

    epsilon: float  # The chance that it plays any legal card.
    temperature: float  # Above 0, it draws its card by the softmax of its values over this.


class Trial:
    """A holding, and how well it explains an opponent's choices."""

    holding: Holding
    likelihood: float  # The agent's chance of making all the choices that are explained so far.
    unexplained: int  # How many choices are left. Asking stops at one that rules it out.
    is_ruled_out: bool


EVIDENCE = record_type(Evidence)
NOISE = record_type(Noise)
TRIAL = record_type(Trial)


@compiled
def list_choices(views: Deals, seat: int, choices: Deals, evidence: Records) -> int:
    """Write the position before each real choice of a seat, and count them.

    The seat's hand in each holds only the cards that it has played since.
    """
    view = views[0]
    replay = scratch(1, DEAL)[0]
    rewind(view, replay)
    found = 0
    while is_behind(replay, view):
        action = recorded_action(replay, view)
        is_real = replay.player == seat and moment(replay) >= first_real_moment(view)
        is_last_card = replay.phase == PLAY and hand_size(replay, seat) <= 1
        if is_real and not is_last_card:
            copy_record(replay, choices[found])
            evidence[found].chosen = action
            found += 1
        act(replay, action)
    return found


@compiled
def allowed_cards(views: Deals, seat: int) -> Cards:
    """The unseen cards that the rules let a seat hold, given its play."""
    view = views[0]
    sampler = scratch(1, SAMPLER)[0]
    prepare_sampler(view, sampler)
    opponent = seats_after(view, view.viewer, seat) - 1
    cards = NO_CARDS
    for card in each(unseen(view, view.viewer)):
        if sampler.odds[opponent, card] > 0:
            cards |= only(card)
    return cards


@compiled
def true_holding(deals: Deals, seat: int) -> Holding:
    """What a seat really holds in a whole deal."""
    deal = deals[0]
    return holding_of(deal.hands[seat], peeked(deal, seat))


@compiled
def draw_holdings(
    views: Deals, seat: int, odds: np.ndarray, rng_key: Key, holdings: np.ndarray
) -> float:
    """Draw holdings by the product of their hands' odds, and return the sum of all such products.

    If that is 0, nothing is drawn.
    """
    view = views[0]
    sampler = scratch(1, SAMPLER)[0]
    generator = scratch(1, GENERATOR)[0]
    generator.rng = rng_key
    prepare_sampler(view, sampler)
    total = prepare_holdings(view, seat, odds, sampler)
    if total > 0:
        for index in range(len(holdings)):
            holdings[index] = draw_holding(view, seat, sampler, generator)
    return total


@compiled
def multiply_odds(holdings: np.ndarray, odds: np.ndarray, products: np.ndarray) -> None:
    """Write the product of the odds of each holding's hand."""
    for index in range(len(holdings)):
        products[index] = 1.0
        for card in each(hand_in(holdings[index])):
            products[index] *= odds[card]


@compiled
def add_to_cards(holdings: np.ndarray, weights: np.ndarray, totals: np.ndarray) -> None:
    """Add each holding's weight to the total of each card of its hand."""
    for index in range(len(holdings)):
        for card in each(hand_in(holdings[index])):
            totals[card] += weights[index]


@compiled
def start_trials(
    views: Deals, seat: int, choices: int, holdings: np.ndarray, trials: Records
) -> None:
    """Begin a trial of each holding. One is ruled out if its deal would have been dealt again."""
    start = scratch(1, DEAL)[0]
    rewind(views[0], start)
    for index in range(len(holdings)):
        trial = trials[index]
        trial.holding = holdings[index]
        trial.likelihood = 1.0
        trial.unexplained = choices
        trial.is_ruled_out = is_worthless(start, start.hands[seat] | hand_in(trial.holding))


@compiled
def _write_chances(
    legal: Cards, best: Card, values: np.ndarray, noise: Noise, chances: NDArray[np.float64]
) -> None:
    """Write an agent's chance of playing each legal card. Only a temperature needs `values`."""
    total = 0.0
    for card in each(legal):
        if card == best:
            chances[card] = 1.0
        elif noise.temperature > 0:
            chances[card] = np.exp((values[card] - values[best]) / noise.temperature)
        else:
            chances[card] = 0.0
        total += chances[card]
    for card in each(legal):
        chances[card] = (1 - noise.epsilon) * chances[card] / total + noise.epsilon / count(legal)


@compiled
def _record_answer(
    position: Deal, best: Card, values: np.ndarray, noise: Noise, evidence: Evidence, trial: Trial
) -> None:
    """Update a trial, and the evidence on one choice, by what an agent answered there."""
    legal = legal_cards(position)
    chances = scratch(DECK_SIZE, np.float64)
    _write_chances(legal, best, values, noise, chances)
    chance_of_chosen = chances[evidence.chosen] if legal & only(evidence.chosen) else 0.0
    for card in each(legal & hand_in(trial.holding)):
        evidence.for_chosen[card] += chance_of_chosen
        evidence.for_hidden[card] += chances[card]
    evidence.asked += 1
    if trial.likelihood * chance_of_chosen > _NEGLIGIBLE:
        trial.likelihood *= chance_of_chosen
        trial.unexplained -= 1
    else:
        trial.is_ruled_out = True
        evidence.ruled_out += 1


@compiled
def try_by_policy(
    policies: Records,
    noises: Records,
    choices: Deals,
    evidence: Records,
    order: np.ndarray,
    trials: Records,
) -> None:
    """Ask `policies[0]` about the choices in this order, for each trial until it is ruled out."""
    position = scratch(1, DEAL)[0]
    workspace = scratch(1, WORKSPACE)[0]
    noise = noises[0]
    for index in range(len(trials)):
        trial = trials[index]
        stay_stoppable(trial.holding)
        for step in range(len(order)):
            if trial.is_ruled_out:
                break
            number = order[step]
            position_with(choices[number], trial.holding, position)
            workspace.rng = 0
            workspace.explain = noise.temperature > 0
            best = consult(policies[0], position, workspace)
            if noise.temperature > 0:  # It may have drawn another card than its best.
                best = best_valued(legal_cards(position), workspace)
            _record_answer(position, best, workspace.values, noise, evidence[number], trial)


@compiled
def write_trial_positions(choices: Deals, trials: Records, positions: Deals) -> None:
    """Write the position of `choices[0]` with each trial's holding, for Python to ask an agent."""
    for row in range(len(trials)):
        position_with(choices[0], trials[row].holding, positions[row])


@compiled
def record_answers(
    positions: Deals,
    rows: np.ndarray,
    cards: np.ndarray,
    values: np.ndarray,
    noises: Records,
    evidence: Records,
    trials: Records,
) -> None:
    """Update the trials in these rows, and `evidence[0]`, by what Python's agent answered."""
    for index in range(len(rows)):
        row = rows[index]
        _record_answer(
            positions[row], cards[index], values[index], noises[0], evidence[0], trials[row]
        )


@compiled(inline=True)
def _draw_place(totals: np.ndarray, start: int, stop: int, generator: Generator) -> int:
    """Draw a place in range(start, stop), by bisecting running totals of weights that end at 1."""
    uniform = fraction(generator)
    last = stop - 1
    while start < last:
        middle = (start + last) // 2
        if totals[middle] > uniform:
            last = middle
        else:
            start = middle + 1
    return start


@compiled
def pick_together(
    holdings: np.ndarray,
    totals: np.ndarray,
    starts: np.ndarray,
    rng_key: Key,
    tries: int,
    picks: np.ndarray,
) -> int:
    """Fill rows of `picks` with a holding's place for each opponent, such that none share a card.

    Each opponent's holdings begin at their place in `starts`, and `totals` has the running totals
    of their weights. A try draws one for each opponent, and is rejected if two share a card. It
    returns how many rows it filled.
    """
    generator = scratch(1, GENERATOR)[0]
    generator.rng = rng_key
    opponents = len(starts) - 1
    found = 0
    for _ in range(tries):
        if found == len(picks):
            break
        stay_stoppable(generator.rng)
        taken = NO_CARDS
        for opponent in range(opponents):
            place = _draw_place(totals, starts[opponent], starts[opponent + 1], generator)
            if holdings[place] & taken:
                break
            taken |= holdings[place] & ALL_CARDS
            picks[found, opponent] = place
            if opponent == opponents - 1:
                found += 1
    return found


@compiled
def deal_rows(views: Deals, holdings: np.ndarray, rng_key: Key, worlds: Deals) -> None:
    """Make a world of each row of holdings."""
    generator = scratch(1, GENERATOR)[0]
    generator.rng = rng_key
    for row in range(len(worlds)):
        deal_holdings(views[0], holdings[row], generator, worlds[row])


@compiled
def deal_evenly(views: Deals, rng_key: Key, worlds: Deals) -> bool:
    """Draw worlds that take no move as evidence. It returns False if the view cannot arise."""
    sampler = scratch(1, SAMPLER)[0]
    generator = scratch(1, GENERATOR)[0]
    generator.rng = rng_key
    prepare_sampler(views[0], sampler)
    for row in range(len(worlds)):
        if not sample_world(views[0], sampler, generator, worlds[row]):
            return False
    return True
