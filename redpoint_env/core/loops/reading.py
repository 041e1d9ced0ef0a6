"""Loops for reading opponents: how well holdings explain their choices, and worlds of holdings."""

from typing import Annotated, Any

import numpy as np

from redpoint_env.compiler import compiled
from redpoint_env.compiler.bits import each
from redpoint_env.compiler.intrinsics import copy_record, count, scratch
from redpoint_env.compiler.records import Array, record_type
from redpoint_env.core.hidden.holdings import (
    Holding,
    deal_holdings,
    draw_holding,
    hand_in,
    holding_of,
    knows_bottom,
    pose,
    prepare_holdings,
)
from redpoint_env.core.hidden.knowledge import is_behind, recorded_action, rewind, unseen
from redpoint_env.core.hidden.worlds import SAMPLER, prepare_sampler, sample_world
from redpoint_env.core.policies.signature import WORKSPACE, consult
from redpoint_env.core.policies.values import best_valued, stay_stoppable
from redpoint_env.core.rules.cards import (
    ALL_CARDS,
    DECK_SIZE,
    NO_CARD,
    NO_CARDS,
    Card,
    Cards,
    only,
)
from redpoint_env.core.rules.dealing import is_worthless
from redpoint_env.core.rules.generator import fraction
from redpoint_env.core.rules.state import (
    DEAL,
    LAST_TURN,
    PLAY,
    Deal,
    first_real_moment,
    hand_size,
    moment,
    seats_after,
)
from redpoint_env.core.rules.turn import act, legal_cards

_NEGLIGIBLE = 1e-100  # A lower likelihood counts as 0, so that no weight underflows.


class Evidence:
    """One choice that an opponent made, and what an agent has done in their place.

    Each hidden card has a contest with the card that was chosen, over the hands that held it.
    """

    chosen: int
    asked: int
    ruled_out: int  # How many of those times the agent could not have chosen it.
    for_chosen: Annotated[Array, np.float64, DECK_SIZE]  # The chances of the chosen card, added up.
    for_hidden: Annotated[Array, np.float64, DECK_SIZE]  # Those of the hidden card itself.


class Noise:
    """How an agent strays from its best card."""

    epsilon: float
    temperature: float


class Trial:
    """A holding, and how well it explains an opponent's choices."""

    holding: Holding
    likelihood: float  # The agent's chance of the choices that are explained.
    unexplained: int  # Asking stops at a choice that the agent could not have made.
    is_ruled_out: bool


EVIDENCE = record_type(Evidence)
NOISE = record_type(Noise)
TRIAL = record_type(Trial)


@compiled
def list_choices(views: np.ndarray, seat: int, choices: np.ndarray, evidence: np.ndarray) -> int:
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
        if is_real and (replay.phase != PLAY or hand_size(replay, seat) > 1):
            copy_record(replay, choices[found])
            evidence[found].chosen = action
            found += 1
        act(replay, action)
    return found


@compiled
def allowed_cards(views: np.ndarray, seat: int) -> Cards:
    """The unseen cards that the rules let a seat hold, given its play."""
    view = views[0]
    sampler = scratch(1, SAMPLER)[0]
    prepare_sampler(view, sampler)
    other = seats_after(view, view.viewer, seat) - 1
    cards = NO_CARDS
    for card in each(unseen(view, view.viewer)):
        if sampler.odds[other, card] > 0:
            cards |= only(card)
    return cards


@compiled
def true_holding(deals: np.ndarray, seat: int) -> Holding:
    deal = deals[0]
    bottom = deal.stock[LAST_TURN] if knows_bottom(deal, seat) else NO_CARD
    return holding_of(deal.hands[seat], bottom)


@compiled
def draw_holdings(
    views: np.ndarray, seat: int, odds: np.ndarray, key: Any, holdings: np.ndarray
) -> float:
    """Draw holdings by the product of their hands' odds, and return the sum of all such products.

    If that is 0, nothing is drawn.
    """
    view = views[0]
    sampler = scratch(1, SAMPLER)[0]
    dice = scratch(1, WORKSPACE)[0]
    dice.rng = key
    prepare_sampler(view, sampler)
    total = prepare_holdings(view, seat, odds, sampler)
    if total > 0:
        for index in range(len(holdings)):
            holdings[index] = draw_holding(view, seat, sampler, dice)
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
    views: np.ndarray, seat: int, choices: int, holdings: np.ndarray, trials: np.ndarray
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
def _note_answer(
    position: Deal, best: Card, values: np.ndarray, noise: Noise, seen: Evidence, trial: Trial
) -> None:
    """Take in an agent's best card, and its values if it has a temperature, at one choice."""
    legal = legal_cards(position)
    chances = scratch(DECK_SIZE, np.float64)
    total = 0.0
    for card in each(legal):
        if card == best:
            chances[card] = 1.0
        elif noise.temperature:
            chances[card] = np.exp((values[card] - values[best]) / noise.temperature)
        else:
            chances[card] = 0.0
        total += chances[card]
    for card in each(legal):
        chances[card] = (1 - noise.epsilon) * chances[card] / total + noise.epsilon / count(legal)
    chance = chances[seen.chosen] if legal & only(seen.chosen) else 0.0
    for card in each(legal & hand_in(trial.holding)):
        seen.for_chosen[card] += chance
        seen.for_hidden[card] += chances[card]
    seen.asked += 1
    if trial.likelihood * chance > _NEGLIGIBLE:
        trial.likelihood *= chance
        trial.unexplained -= 1
    else:
        trial.is_ruled_out = True
        seen.ruled_out += 1


@compiled
def try_by_policy(
    policies: np.ndarray,
    noises: np.ndarray,
    choices: np.ndarray,
    evidence: np.ndarray,
    order: np.ndarray,
    trials: np.ndarray,
) -> None:
    """Ask a policy about the choices in this order, for each trial until it is ruled out."""
    position = scratch(1, DEAL)[0]
    workspace = scratch(1, WORKSPACE)[0]
    noise = noises[0]
    for index in range(len(trials)):
        trial = trials[index]
        stay_stoppable(trial.holding)
        for number in order:
            if trial.is_ruled_out:
                break
            pose(choices[number], trial.holding, position)
            workspace.rng = 0
            workspace.explain = noise.temperature > 0
            best = consult(policies[0], position, workspace)
            if noise.temperature:
                best = best_valued(legal_cards(position), workspace)
            _note_answer(position, best, workspace.values, noise, evidence[number], trial)


@compiled
def pose_rows(choices: np.ndarray, trials: np.ndarray, positions: np.ndarray) -> None:
    """Write the first of these choices once for each trial, for Python to ask an agent."""
    for row in range(len(trials)):
        pose(choices[0], trials[row].holding, positions[row])


@compiled
def note_answers(
    positions: np.ndarray,
    rows: np.ndarray,
    cards: np.ndarray,
    values: np.ndarray,
    noises: np.ndarray,
    evidence: np.ndarray,
    trials: np.ndarray,
) -> None:
    """Take in what Python's agent answered in these rows, at the first choice of `evidence`."""
    for index in range(len(rows)):
        row = rows[index]
        _note_answer(
            positions[row], cards[index], values[index], noises[0], evidence[0], trials[row]
        )


@compiled(inline=True)
def _pick(totals: np.ndarray, start: int, stop: int, dice: Any) -> int:
    """Draw a place in range(start, stop), by weights whose running totals there end at 1."""
    ticket = fraction(dice)
    last = stop - 1
    while start < last:
        middle = (start + last) // 2
        if totals[middle] > ticket:
            last = middle
        else:
            start = middle + 1
    return start


@compiled
def pick_together(
    holdings: np.ndarray,
    totals: np.ndarray,
    starts: np.ndarray,
    key: Any,
    tries: int,
    picks: np.ndarray,
) -> int:
    """Fill rows of `picks` with a holding's place for each opponent, such that none share a card.

    Each opponent's holdings begin at their place in `starts`. It returns how many rows it filled.
    """
    dice = scratch(1, WORKSPACE)[0]
    dice.rng = key
    opponents = len(starts) - 1
    found = 0
    for _ in range(tries):
        if found == len(picks):
            break
        stay_stoppable(dice.rng)
        taken = NO_CARDS
        for other in range(opponents):
            place = _pick(totals, starts[other], starts[other + 1], dice)
            if holdings[place] & taken:
                break
            taken |= holdings[place] & ALL_CARDS
            picks[found, other] = place
            if other == opponents - 1:
                found += 1
    return found


@compiled
def deal_rows(views: np.ndarray, holdings: np.ndarray, key: Any, worlds: np.ndarray) -> None:
    """Make a world of each row of holdings."""
    dice = scratch(1, WORKSPACE)[0]
    dice.rng = key
    for row in range(len(worlds)):
        deal_holdings(views[0], holdings[row], dice, worlds[row])


@compiled
def deal_evenly(views: np.ndarray, key: Any, worlds: np.ndarray) -> bool:
    """Draw worlds that take no move as evidence. It fails only for a view that cannot arise."""
    sampler = scratch(1, SAMPLER)[0]
    dice = scratch(1, WORKSPACE)[0]
    dice.rng = key
    prepare_sampler(views[0], sampler)
    for row in range(len(worlds)):  # noqa: SIM110
        if not sample_world(views[0], sampler, dice, worlds[row]):
            return False
    return True
