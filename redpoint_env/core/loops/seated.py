"""Compiled agents at many deals: playing for their seats, and saying what they would do.

`rng_keys` has a key for each deal, from which all the agents' chance in that deal branches.
"""

import numpy as np

from redpoint_env.compiler import compiled
from redpoint_env.compiler.bits import each
from redpoint_env.compiler.intrinsics import lowest, scratch
from redpoint_env.compiler.records import Key, Records
from redpoint_env.core.policies.playout import play_out_by
from redpoint_env.core.policies.signature import (
    CALLER,
    CALLER_UNLESS_FORCED,
    FINISHED,
    WORKSPACE,
    consult,
    decide,
    key_of_decision,
    with_epsilon,
)
from redpoint_env.core.rules.cards import NO_CARD, Card, is_single
from redpoint_env.core.rules.generator import GENERATOR, Keys, fraction
from redpoint_env.core.rules.state import OVER, Deal, Deals
from redpoint_env.core.rules.turn import legal_cards


@compiled(inline=True)
def _card_without_python(deal: Deal, lineup: np.ndarray, rng_key: Key, policies: Records) -> Card:
    """The mover's card, or NO_CARD if Python must be asked for it."""
    entry = lineup[deal.player]
    if entry == CALLER:
        return NO_CARD
    if entry == CALLER_UNLESS_FORCED:
        legal = legal_cards(deal)
        return lowest(legal) if is_single(legal) else NO_CARD
    policy = policies[entry]
    is_compiled = policy.address != 0
    return decide(policy, deal, rng_key) if is_compiled else NO_CARD


_play_until_python = play_out_by(_card_without_python)


@compiled
def play_rows_on(
    deals: Deals,
    lineups: np.ndarray,
    rng_keys: Keys,
    policies: Records,
    waiting: np.ndarray,
    start: int,
) -> None:
    """Let compiled agents move, in as many rows from `start` as `waiting` is long.

    `waiting` gets FINISHED, or the line-up's entry for who must move next.
    """
    for index in range(len(waiting)):
        row = start + index
        deal = deals[row]
        lineup = lineups[row]
        _play_until_python(deal, lineup, rng_keys[row], policies)
        waiting[index] = FINISHED if deal.phase == OVER else lineup[deal.player]


@compiled
def gather(waiting: np.ndarray, mover: int, start: int, rows: np.ndarray) -> int:
    """Write the rows that `play_rows_on` left waiting for one agent, and return how many."""
    found = 0
    for index in range(len(waiting)):
        if waiting[index] == mover:
            rows[found] = start + index
            found += 1
    return found


@compiled
def ask(policies: Records, deals: Deals, workspaces: Records) -> Card:
    """`consult` for Python, which passes arrays of one record."""
    return consult(policies[0], deals[0], workspaces[0])


@compiled
def ask_rows(
    policies: Records,
    deals: Deals,
    rng_keys: Keys,
    rows: np.ndarray,
    cards: np.ndarray,
    values: np.ndarray,
) -> None:
    """Write the card of `policies[0]` in these rows; and if `values` has rows, its values."""
    policy = policies[0]
    workspace = scratch(1, WORKSPACE)[0]
    for index in range(len(rows)):
        row = rows[index]
        deal = deals[row]
        if len(values) == 0:
            cards[index] = decide(policy, deal, rng_keys[row])
            continue
        workspace.rng = key_of_decision(deal, rng_keys[row])
        workspace.explain = True
        cards[index] = consult(policy, deal, workspace)
        for card in each(legal_cards(deal)):
            values[index, card] = workspace.values[card]


@compiled
def draw_uniforms(deals: Deals, rng_keys: Keys, uniforms: np.ndarray) -> None:
    """Write a number in [0, 1) for the decision that each deal waits for."""
    generator = scratch(1, GENERATOR)[0]
    for row in range(len(deals)):
        generator.rng = key_of_decision(deals[row], rng_keys[row])
        uniforms[row] = fraction(generator)


@compiled
def apply_epsilon_to_rows(deals: Deals, rng_keys: Keys, epsilon: float, cards: np.ndarray) -> None:
    """In each unfinished row, replace the card by any legal one, with the chance `epsilon`."""
    for row in range(len(deals)):
        deal = deals[row]
        if deal.phase != OVER:
            rng_key = key_of_decision(deal, rng_keys[row])
            cards[row] = with_epsilon(deal, rng_key, epsilon, cards[row])
