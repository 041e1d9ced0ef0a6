"""A compiled agent's signature, `policy(view, workspace) -> card`, and how it is asked to move."""

from typing import Annotated, Any

import numpy as np

from redpoint_env.compiler import compiled
from redpoint_env.compiler.intrinsics import call_at, copy_record, lowest, scratch
from redpoint_env.compiler.records import Array, Key, record_type
from redpoint_env.core.greed import greediest
from redpoint_env.core.hidden.knowledge import conceal
from redpoint_env.core.rules.cards import DECK_SIZE, NO_CARD, Card, is_single, only
from redpoint_env.core.rules.generator import any_of, branch, fraction
from redpoint_env.core.rules.state import DEAL, Deal, moment
from redpoint_env.core.rules.turn import legal_cards


class Workspace:
    """All that a policy is given besides its view."""

    rng: Key
    settings: int  # The address of the policy's own array.
    values: Annotated[Array, np.float64, DECK_SIZE]
    explain: bool  # Whether `values` is wanted, even for a single legal card.


class Policy:
    """An agent, as compiled code knows it. Without an address, Python plays for it."""

    address: int
    settings: int
    epsilon: float  # The chance that it plays any legal card instead.
    cheats: bool
    is_greedy: bool  # Then its card is the core's own, and no view need be made.


WORKSPACE, POLICY = record_type(Workspace), record_type(Policy)

# A line-up holds, for each seat, an index into an array of POLICY, or one of the first two.
CALLER, CALLER_UNLESS_FORCED, FINISHED = -1, -2, -3


@compiled
def slipped(deal: Deal, key: Any, epsilon: float, card: Card) -> Card:
    """This card; or with the chance `epsilon`, any legal one."""
    dice = scratch(1, WORKSPACE)[0]
    dice.rng = branch(key, NO_CARD)
    return any_of(dice, legal_cards(deal)) if fraction(dice) < epsilon else card


@compiled
def consult(policy: Policy, deal: Deal, workspace: Workspace) -> Card:
    """Ask a compiled policy for the move, showing it the mover's view unless it cheats."""
    view = scratch(1, DEAL)[0]
    if policy.cheats:
        copy_record(deal, view)
        view.rng = 0
    else:
        conceal(deal, deal.player, view)
    key, workspace.settings = workspace.rng, policy.settings
    card = call_at(policy.address, view, workspace)
    return slipped(deal, key, policy.epsilon, card) if policy.epsilon else card


@compiled(inline=True)
def key_of_decision(deal: Deal, dice: Any) -> np.uint64:
    return branch(dice, moment(deal))


@compiled
def decide(policy: Policy, deal: Deal, dice: Any) -> Card:
    """A policy's move, by a generator that depends on `dice` and on which decision this is."""
    if policy.is_greedy:
        return greediest(deal)
    legal = legal_cards(deal)
    if is_single(legal):
        return lowest(legal)
    workspace = scratch(1, WORKSPACE)[0]
    workspace.rng, workspace.explain = key_of_decision(deal, dice), False
    card = consult(policy, deal, workspace)
    if card < 0 or card >= DECK_SIZE or not legal & only(card):
        raise ValueError("a compiled policy returned an illegal card")
    return card
