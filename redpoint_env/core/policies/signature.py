"""The signature of a compiled agent, `policy(view, mind) -> card`, and how one is asked to move."""

from typing import Any

import numpy as np

from redpoint_env.compiler import compiled
from redpoint_env.compiler.intrinsics import call_at, copy_record, lowest, scratch
from redpoint_env.core.greed import greediest
from redpoint_env.core.hidden.knowledge import conceal
from redpoint_env.core.policies.playout import play_out_by
from redpoint_env.core.rules.cards import DECK_SIZE, NO_CARD, Card, is_single, only, without_lowest
from redpoint_env.core.rules.generator import any_of, branch, fraction
from redpoint_env.core.rules.state import DEAL, OVER, Deal
from redpoint_env.core.rules.turn import act, legal_cards

# All that a policy is given besides its view.
MIND = np.dtype(
    [
        ("rng", np.uint64),
        ("settings", np.int64),  # The address of the policy's own array.
        ("explain", np.bool_),  # Whether `values` is wanted, even for a single legal card.
        ("values", np.float64, DECK_SIZE),
    ],
    align=True,
)
Mind = Any

# An agent, as compiled code knows it. Without an address, Python plays for it.
POLICY = np.dtype(
    [
        ("address", np.int64),
        ("settings", np.int64),
        ("epsilon", np.float64),  # The chance that it plays any legal card instead.
        ("cheats", np.bool_),
        ("is_greedy", np.bool_),  # Then its card is the core's own, and no view need be made.
    ],
    align=True,
)
Policy = Any

# A line-up holds, for each seat, an index into an array of POLICY, or one of the first two.
CALLER, CALLER_UNLESS_FORCED, FINISHED = -1, -2, -3


@compiled
def slipped(deal: Deal, key: Any, epsilon: float, card: Card) -> Card:
    """This card; or with the chance `epsilon`, any legal one."""
    dice = scratch(1, MIND)[0]
    dice.rng = branch(key, NO_CARD)
    return any_of(dice, legal_cards(deal)) if fraction(dice) < epsilon else card


@compiled
def consult(policy: Policy, deal: Deal, mind: Mind) -> Card:
    """Ask a compiled policy for the move, showing it the mover's view unless it cheats."""
    view = scratch(1, DEAL)[0]
    if policy.cheats:
        copy_record(deal, view)
        view.rng = 0
    else:
        conceal(deal, deal.player, view)
    key, mind.settings = mind.rng, policy.settings
    card = call_at(policy.address, view, mind)
    return slipped(deal, key, policy.epsilon, card) if policy.epsilon else card


@compiled(inline=True)
def _key_of_decision(deal: Deal, dice: Any) -> np.uint64:
    return branch(dice, deal.turn * OVER + deal.phase)


@compiled
def decide(policy: Policy, deal: Deal, dice: Any) -> Card:
    """A policy's move, by a generator that depends on `dice` and on which decision this is."""
    if policy.is_greedy:
        return greediest(deal)
    legal = legal_cards(deal)
    if is_single(legal):
        return lowest(legal)
    mind = scratch(1, MIND)[0]
    mind.rng, mind.explain = _key_of_decision(deal, dice), False
    card = consult(policy, deal, mind)
    if card < 0 or card >= DECK_SIZE or not legal & only(card):
        raise ValueError("a compiled policy returned an illegal card")
    return card


@compiled(inline=True)
def _seated_choice(deal: Deal, lineup: np.ndarray, dice: Any, policies: np.ndarray) -> Card:
    """The mover's card, or NO_CARD if Python must be asked for it."""
    mover = lineup[deal.player]
    if mover <= CALLER:
        legal = legal_cards(deal)
        return lowest(legal) if mover == CALLER_UNLESS_FORCED and is_single(legal) else NO_CARD
    return decide(policies[mover], deal, dice) if policies[mover].address else NO_CARD


_play_on = play_out_by(_seated_choice)


@compiled
def play_rows_on(
    deals: np.ndarray,
    lineups: np.ndarray,
    dice: np.ndarray,
    policies: np.ndarray,
    waiting: np.ndarray,
    start: int,
) -> None:
    """Let compiled agents move in as many rows from `start` as `waiting` has room for.

    `waiting` gets FINISHED, or the line-up's entry for who must move next.
    """
    for index in range(len(waiting)):
        deal, lineup = deals[start + index], lineups[start + index]
        _play_on(deal, lineup, dice[start + index], policies)
        waiting[index] = FINISHED if deal.phase == OVER else lineup[deal.player]


@compiled
def move_waiting(
    deals: np.ndarray,
    dice: np.ndarray,
    policies: np.ndarray,
    mover: int,
    waiting: np.ndarray,
    start: int,
) -> int:
    """Make one agent's move in the rows that wait for it; count those with a choice."""
    choices = 0
    for index in range(len(waiting)):
        if waiting[index] == mover:
            deal = deals[start + index]
            choices += not is_single(legal_cards(deal))
            act(deal, decide(policies[mover], deal, dice[start + index]))
    return choices


@compiled
def ask(policies: np.ndarray, deals: np.ndarray, minds: np.ndarray) -> Card:
    """`consult` for Python, which passes arrays of one record."""
    return consult(policies[0], deals[0], minds[0])


@compiled
def ask_rows(
    policies: np.ndarray, deals: np.ndarray, dice: np.ndarray, cards: np.ndarray, values: np.ndarray
) -> None:
    """Write a policy's card in each deal; and if `values` has rows, its value of each legal one."""
    mind = scratch(1, MIND)[0]
    for row in range(len(deals)):
        deal = deals[row]
        if not len(values):
            cards[row] = decide(policies[0], deal, dice[row])
            continue
        mind.rng, mind.explain = _key_of_decision(deal, dice[row]), True
        cards[row] = consult(policies[0], deal, mind)
        for card in range(DECK_SIZE):
            values[row, card] = -np.inf
        legal = legal_cards(deal)
        while legal:
            values[row, lowest(legal)], legal = mind.values[lowest(legal)], without_lowest(legal)


@compiled
def draw_tickets(deals: np.ndarray, dice: np.ndarray, tickets: np.ndarray) -> None:
    """A number in [0, 1) for the decision that each deal waits for."""
    mind = scratch(1, MIND)[0]
    for row in range(len(deals)):
        mind.rng = _key_of_decision(deals[row], dice[row])
        tickets[row] = fraction(mind)


@compiled
def slip_rows(deals: np.ndarray, dice: np.ndarray, epsilon: float, cards: np.ndarray) -> None:
    for row in range(len(deals)):
        key = _key_of_decision(deals[row], dice[row])
        cards[row] = slipped(deals[row], key, epsilon, cards[row])
