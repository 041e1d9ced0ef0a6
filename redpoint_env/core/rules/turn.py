"""A turn: play a card, flip a card, and capture what they match."""

from redpoint_env.compiler import compiled
from redpoint_env.compiler.intrinsics import lowest
from redpoint_env.core.rules.cards import (
    MATCHES,
    NO_CARD,
    NO_CARDS,
    RED_FIVES,
    Card,
    Cards,
    is_single,
    matching_any,
    only,
    rank_of,
)
from redpoint_env.core.rules.state import (
    COMPULSORY,
    FLIP_TARGET,
    IN_PILE,
    OPTIONAL,
    OVER,
    PLAY,
    PLAY_TARGET,
    TOGETHER,
    TURNS,
    Deal,
    flip_move,
    play_move,
    seat_after,
)


@compiled(inline=True)
def legal_cards(deal: Deal) -> Cards:
    """The actions of the player to move: cards to play, or targets for the pending card."""
    if deal.phase == PLAY or deal.phase == OVER:
        hand = deal.hands[deal.player]
        if deal.capture == COMPULSORY and deal.turn >= deal.known_from:
            capturing = hand & matching_any(deal.table)
            if capturing != NO_CARDS:
                return capturing
        return hand
    targets = deal.table & MATCHES[deal.pending]
    if deal.phase == PLAY_TARGET and deal.capture == OPTIONAL:
        return targets | only(deal.pending)  # Naming the card itself declines the capture.
    return targets


@compiled(inline=True)
def legal_for(deal: Deal, seat: int) -> Cards:
    """A seat's actions. It has none unless it is to move."""
    return legal_cards(deal) if seat == deal.player else NO_CARDS


@compiled(inline=True)
def haul(deal: Deal, card: Card, target: Card) -> Cards:
    """All that goes to the pile when a card takes a target: both, or the four of a sweep."""
    return MATCHES[card] if rank_of(card) == deal.sweep else only(card) | only(target)


@compiled(inline=True)
def earns_double_red_five(deal: Deal, pile: Cards, taken: Cards) -> bool:
    """Whether a capture that adds these cards to a pile earns the bonus for both red fives."""
    if deal.double_red_five == TOGETHER:
        return taken & RED_FIVES == RED_FIVES
    if deal.double_red_five == IN_PILE:
        return taken & RED_FIVES != NO_CARDS and (pile | taken) & RED_FIVES == RED_FIVES
    return False


@compiled(inline=True)
def resolve(deal: Deal, card: Card, target: Card, move: int) -> None:
    """Take the target with the card; a card that names itself stays on the table."""
    if target == card:
        deal.table |= only(card)
        deal.laid[deal.player] |= only(card)
        return
    taken = haul(deal, card, target)
    if earns_double_red_five(deal, deal.piles[deal.player], taken):
        deal.five_owner = deal.player
    deal.targets[move] = lowest(deal.table & taken)
    deal.table &= ~taken
    deal.piles[deal.player] |= taken


@compiled(inline=True)
def forced_target(deal: Deal, card: Card, may_decline: bool) -> Card:
    """What a card must take: itself if it matches nothing, NO_CARD if the player has a choice."""
    targets = deal.table & MATCHES[card]
    if targets == NO_CARDS:
        return card
    if not may_decline and (is_single(targets) or rank_of(card) == deal.sweep):
        return lowest(targets)
    return NO_CARD


@compiled(inline=True)
def act(deal: Deal, action: Card) -> None:
    """Take a legal action, and play on to the next decision."""
    card = deal.pending
    target = action
    if deal.phase == PLAY:
        card = action
        deal.hands[deal.player] ^= only(card)
        deal.plays[deal.turn] = card
        target = forced_target(deal, card, may_decline=deal.capture == OPTIONAL)
        if target == NO_CARD:
            deal.pending = card
            deal.phase = PLAY_TARGET
            return
    if deal.phase != FLIP_TARGET:
        resolve(deal, card, target, play_move(deal.turn))
        card = deal.stock[deal.turn]
        deal.flipped |= only(card)
        target = forced_target(deal, card, may_decline=False)
        if target == NO_CARD:
            deal.pending = card
            deal.phase = FLIP_TARGET
            return
    resolve(deal, card, target, flip_move(deal.turn))
    deal.pending = NO_CARD
    deal.player = seat_after(deal, deal.player, 1)
    deal.turn += 1
    deal.phase = OVER if deal.turn == TURNS else PLAY
