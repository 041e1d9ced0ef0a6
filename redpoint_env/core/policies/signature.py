"""A compiled agent's signature, `policy(view, workspace) -> card`, and how it is asked to move."""

from typing import Annotated

import numpy as np

from redpoint_env.compiler import compiled
from redpoint_env.compiler.intrinsics import call_at, copy_record, lowest, scratch
from redpoint_env.compiler.records import Array, Key, record_type
from redpoint_env.core.greed import greediest
from redpoint_env.core.hidden.knowledge import conceal
from redpoint_env.core.rules.cards import DECK_SIZE, Card, contains, is_single
from redpoint_env.core.rules.generator import GENERATOR, any_of, branch, fraction
from redpoint_env.core.rules.state import DEAL, Deal, moment
from redpoint_env.core.rules.turn import legal_cards


class Workspace:
    """All that a policy is given besides its view."""

    rng: Key  # The policy's generator for this decision.
    settings: int  # The address of the policy's own array.
    values: Annotated[Array, np.float64, DECK_SIZE]  # Where it writes each legal card's value.
    explain: bool  # Whether `values` is wanted, even for a single legal card.


class Policy:
    """An agent, as compiled code knows it."""

    address: int  # Of its compiled function. If this is 0, Python plays for it.
    settings: int  # What its workspace gets as `settings`.
    epsilon: float  # The chance that it plays any legal card instead.
    cheats: bool  # Whether it is shown the whole deal.
    is_greedy: bool  # Then its card is the core's own, and no view need be made.


WORKSPACE = record_type(Workspace)
POLICY = record_type(Policy)

# A line-up holds, for each seat, an index into an array of POLICY, or one of these two.
CALLER = -1  # Whoever steps the environment plays this seat.
CALLER_UNLESS_FORCED = -2  # The same, but a single legal card is played for them.
# In place of a line-up's entry, this says that a deal waits for nobody.
FINISHED = -3

_EPSILON_STREAM = -1  # It branches from a decision's key, so a policy's own draws do not affect it.


@compiled
def with_epsilon(deal: Deal, rng_key: Key, epsilon: float, card: Card) -> Card:
    """This card; or with the chance `epsilon`, any legal one."""
    generator = scratch(1, GENERATOR)[0]
    generator.rng = branch(rng_key, _EPSILON_STREAM)
    if fraction(generator) < epsilon:
        return any_of(generator, legal_cards(deal))
    return card


@compiled
def consult(policy: Policy, deal: Deal, workspace: Workspace) -> Card:
    """Call a compiled policy for its card, showing it the mover's view unless it cheats.

    The workspace's `rng` and `explain` must be set. The card is not checked.
    """
    view = scratch(1, DEAL)[0]
    if policy.cheats:
        copy_record(deal, view)
        view.rng = 0  # Not even a cheat may foresee the next deal.
    else:
        conceal(deal, deal.player, view)
    rng_key = workspace.rng
    workspace.settings = policy.settings
    card = call_at(policy.address, view, workspace)
    if policy.epsilon > 0:
        return with_epsilon(deal, rng_key, policy.epsilon, card)
    return card


@compiled(inline=True)
def key_of_decision(deal: Deal, rng_key: Key) -> Key:
    """The RNG key for the decision that a deal waits for, given the key for the whole deal."""
    return branch(rng_key, moment(deal))


@compiled
def decide(policy: Policy, deal: Deal, rng_key: Key) -> Card:
    """A policy's card, checked to be legal. `rng_key` is the key for the whole deal."""
    if policy.is_greedy:
        return greediest(deal)
    legal = legal_cards(deal)
    if is_single(legal):
        return lowest(legal)
    workspace = scratch(1, WORKSPACE)[0]
    workspace.rng = key_of_decision(deal, rng_key)
    workspace.explain = False
    card = consult(policy, deal, workspace)
    if not contains(legal, card):
        raise ValueError("a compiled policy returned an illegal card")
    return card
