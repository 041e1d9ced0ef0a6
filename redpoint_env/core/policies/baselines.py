"""The policies of `random` and `greedy`, against which other agents are measured."""

from redpoint_env.compiler import compiled
from redpoint_env.compiler.bits import each
from redpoint_env.core.greed import CAPTURE_APPEAL, appeal, gain_of, greediest
from redpoint_env.core.policies.signature import Workspace
from redpoint_env.core.policies.values import clear_values
from redpoint_env.core.rules.cards import Card
from redpoint_env.core.rules.generator import any_of
from redpoint_env.core.rules.state import Deal
from redpoint_env.core.rules.turn import legal_cards

_LEAST_CAPTURE_VALUE = 0.5  # Any capture beats none, even one without points.


@compiled
def play_randomly(view: Deal, workspace: Workspace) -> Card:
    """Play any legal card, and value them all at zero."""
    legal = legal_cards(view)
    clear_values(legal, workspace)
    return any_of(workspace, legal)


@compiled
def play_greedily(view: Deal, workspace: Workspace) -> Card:
    """Play the card that gains the most now. A card's value is the points it takes or lays down."""
    if workspace.explain:
        for card in each(legal_cards(view)):
            card_appeal = appeal(view, card)
            if card_appeal >= CAPTURE_APPEAL:
                workspace.values[card] = max(gain_of(card_appeal), _LEAST_CAPTURE_VALUE)
            else:
                workspace.values[card] = card_appeal  # This is minus its points.
    return greediest(view)
