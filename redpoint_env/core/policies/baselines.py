"""The two yardsticks."""

from redpoint_env.compiler import compiled
from redpoint_env.compiler.bits import each
from redpoint_env.core.greed import CAPTURE_APPEAL, appeal, gain_of, greediest
from redpoint_env.core.policies.signature import Workspace
from redpoint_env.core.policies.values import clear_values
from redpoint_env.core.rules.cards import Card
from redpoint_env.core.rules.generator import any_of
from redpoint_env.core.rules.state import Deal
from redpoint_env.core.rules.turn import legal_cards

_EMPTY_CAPTURE = 0.5  # Any capture beats none, even one without points.


@compiled
def play_randomly(view: Deal, workspace: Workspace) -> Card:
    clear_values(legal_cards(view), workspace)
    return any_of(workspace, legal_cards(view))


@compiled
def play_greedily(view: Deal, workspace: Workspace) -> Card:
    for card in each(legal_cards(view) * workspace.explain):
        appealing = appeal(view, card)
        captures = appealing >= CAPTURE_APPEAL
        workspace.values[card] = max(gain_of(appealing), _EMPTY_CAPTURE) if captures else appealing
    return greediest(view)
