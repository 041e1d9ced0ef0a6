"""The one compiled loop that plays a deal out, and greedy play by it."""

from collections.abc import Callable

from redpoint_env.compiler import compiled
from redpoint_env.compiler.intrinsics import copy_record, scratch
from redpoint_env.core.greed import greediest
from redpoint_env.core.rules.cards import NO_CARD, Card
from redpoint_env.core.rules.settlement import score
from redpoint_env.core.rules.state import DEAL, OVER, Deal
from redpoint_env.core.rules.turn import act


def play_out_by(choose: Callable[..., Card]) -> Callable[..., None]:
    """Make `play_out(deal, *context)`, which takes `choose(deal, *context)` at each decision.

    It stops at the end of the deal, or where the choice is NO_CARD. Each `choose` gets a loop of
    its own, into which it can be inlined.
    """

    def play_out(deal: Deal, *context: object) -> None:
        while deal.phase != OVER:
            card = choose(deal, *context)
            if card == NO_CARD:
                return
            act(deal, card)

    # Machine code is linked by name, so each loop needs its own.
    play_out.__qualname__ = f"play_out_by.{choose.__module__}.{choose.__name__}"
    return compiled(play_out)


finish_greedily = play_out_by(greediest)


@compiled
def greedy_value(deal: Deal, action: Card, seat: int) -> float:
    """A seat's score if this action is taken and everyone is greedy from then on."""
    ending = scratch(1, DEAL)[0]
    copy_record(deal, ending)
    act(ending, action)
    finish_greedily(ending)
    return score(ending, seat)
