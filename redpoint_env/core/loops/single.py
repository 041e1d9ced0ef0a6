"""Python's way into one deal, which is `deals[0]`.

Most of these only pass the record on. The function that one calls says what it does.
"""

import numpy as np

from redpoint_env.compiler import compiled
from redpoint_env.compiler.intrinsics import copy_record, scratch, write_plane
from redpoint_env.compiler.records import Key, Records
from redpoint_env.core import greed
from redpoint_env.core.encodings import menu, planes, rewards
from redpoint_env.core.hidden import knowledge, worlds
from redpoint_env.core.rules import dealing, settlement, turn
from redpoint_env.core.rules.cards import DECK_SIZE, NO_CARD, Card, Cards, only, points_of
from redpoint_env.core.rules.generator import GENERATOR
from redpoint_env.core.rules.state import (
    DEAL,
    MAX_LEGAL,
    NOBODY,
    OVER,
    PLAY,
    Deals,
    card_moved,
    hand_size,
    is_flip,
    peeked,
    seat_after,
)

# What `advance` returns in place of the next seat to move.
ENDED = -1
REFUSED = -2

_REWARD_ROW, _POINTS_ROW, _SCORE_ROW = range(3)  # Of what `pay` writes.


@compiled(atomic=True)
def start(deals: Deals, leader: int) -> None:
    dealing.start_deal(deals[0], leader)


@compiled(atomic=True)
def draw_once(deals: Deals, contenders: int, drawn: np.ndarray) -> int:
    return dealing.draw_once(deals[0], contenders, drawn)


@compiled(atomic=True)
def legal(deals: Deals, seat: int) -> Cards:
    return turn.legal_for(deals[0], seat)


@compiled(atomic=True)
def step(deals: Deals, card: Card) -> bool:
    """Take an action in range(52) if it is legal, and say whether it was."""
    if not turn.legal_cards(deals[0]) & only(card):
        return False
    turn.act(deals[0], card)
    return True


@compiled(atomic=True)
def before_action(deals: Deals, kind: int, ledgers: Records) -> None:
    rewards.before_action(deals[0], kind, ledgers, row=0)


@compiled(atomic=True)
def pay(deals: Deals, kind: int, ledgers: Records, out: np.ndarray) -> None:
    """Write a row of each seat's reward; and at the end, one of points and one of scores."""
    deal = deals[0]
    rewards.pay(deal, kind, ledgers, row=0, rewards=out[_REWARD_ROW])
    if deal.phase == OVER:
        for seat in range(deal.players):
            out[_POINTS_ROW, seat] = points_of(deal.piles[seat], deal.black_aces)
            out[_SCORE_ROW, seat] = settlement.score(deal, seat)


@compiled(atomic=True)
def points(deals: Deals, seat: int) -> int:
    return points_of(deals[0].piles[seat], deals[0].black_aces)


@compiled(atomic=True)
def settle(deals: Deals, seat: int) -> tuple[float, int, float, float]:
    """A seat's points over the base, its two bonus transfers, and its score."""
    deal = deals[0]
    return (
        settlement.points_over_base(deal, seat),
        settlement.double_red_five_transfer(deal, seat),
        settlement.no_points_transfer(deal, seat),
        settlement.score(deal, seat),
    )


@compiled(atomic=True)
def conceal(deals: Deals, row: int, seat: int, views: Deals) -> None:
    """Write into `views[0]` a seat's view of `deals[row]`; for NOBODY, the mover's."""
    deal = deals[row]
    viewer = deal.player if seat == NOBODY else seat
    knowledge.conceal(deal, viewer, views[0])


@compiled(atomic=True)
def rewind(deals: Deals, starts: Deals) -> None:
    knowledge.rewind(deals[0], starts[0])


@compiled(atomic=True)
def list_actions(deals: Deals, out: np.ndarray) -> int:
    """Write the actions taken so far, and return how many there are."""
    deal = deals[0]
    replay = scratch(1, DEAL)[0]
    knowledge.rewind(deal, replay)
    taken = 0
    while knowledge.is_behind(replay, deal):
        action = knowledge.recorded_action(replay, deal)
        turn.act(replay, action)
        out[taken] = action
        taken += 1
    return taken


@compiled(atomic=True)
def list_stages(deals: Deals, stages: Deals) -> None:
    """Write the table and the piles after each of a deal's first moves, as many as fit."""
    deal = deals[0]
    replay = scratch(1, DEAL)[0]
    knowledge.rewind(deal, replay)
    for move in range(len(stages)):
        card = card_moved(deal, move)
        target = deal.targets[move]
        if target == NO_CARD:
            target = card  # It stays on the table.
        turn.resolve(replay, card, target, move)
        if is_flip(move):
            replay.player = seat_after(deal, replay.player, 1)
        copy_record(replay, stages[move])


@compiled(atomic=True)
def unseen(deals: Deals, seat: int) -> Cards:
    return knowledge.unseen(deals[0], seat)


@compiled(atomic=True)
def peek(deals: Deals, seat: int) -> Card:
    return peeked(deals[0], seat)


@compiled(atomic=True)
def cards_held(deals: Deals, seat: int) -> int:
    return hand_size(deals[0], seat)


@compiled(atomic=True)
def haul(deals: Deals, card: Card, target: Card) -> Cards:
    return turn.haul(deals[0], card, target)


@compiled(atomic=True)
def gain(deals: Deals, seat: int, card: Card) -> int:
    """What a card would gain this seat at once: as its legal target now, or else as a play."""
    deal = deals[0]
    if deal.phase != PLAY and turn.legal_for(deal, seat) & only(card):
        return greed.gain_of(greed.appeal(deal, card))
    return greed.gain_of(greed.play_appeal(deal, seat, card))


@compiled(atomic=True)
def sample(views: Deals, rng_key: Key, deals: Deals) -> bool:
    """Draw into `deals[0]` a world for `views[0]`. It returns False if none fits."""
    sampler = scratch(1, worlds.SAMPLER)[0]
    generator = scratch(1, GENERATOR)[0]
    generator.rng = rng_key
    worlds.prepare_sampler(views[0], sampler)
    return worlds.sample_world(views[0], sampler, generator, deals[0])


@compiled(atomic=True)
def observe(deals: Deals, seat: int, observation: np.ndarray, mask: np.ndarray) -> None:
    """Write a seat's planes, and its mask."""
    planes.write_basic(deals[0], seat, observation)
    write_plane(turn.legal_for(deals[0], seat), mask, 0)


@compiled(atomic=True)
def observe_menu(deals: Deals, seat: int, out: np.ndarray, mask: np.ndarray) -> None:
    """Write a seat's menu, and its mask."""
    unwanted_cards = scratch(MAX_LEGAL, np.int8)
    menu.write_menu(deals[0], seat, out, mask, unwanted_cards)


@compiled(atomic=True)
def list_menu(deals: Deals, seat: int, cards: np.ndarray) -> int:
    return menu.list_menu(deals[0], seat, cards)


@compiled(atomic=True)
def card_in_slot(deals: Deals, slot: int) -> Card:
    """The card in a slot of the mover's menu, or NO_CARD."""
    deal = deals[0]
    cards = scratch(MAX_LEGAL, np.int8)
    slots_used = menu.list_menu(deal, deal.player, cards)
    return cards[slot] if slot < slots_used else NO_CARD


@compiled(atomic=True)
def advance(deals: Deals, card: Card, out: np.ndarray, mask: np.ndarray) -> int:
    """Take a card if it is legal, and observe for the next mover, in one call from Python.

    It returns that seat, ENDED or REFUSED.
    """
    if not 0 <= card < DECK_SIZE:
        return REFUSED
    was_legal = step(deals, card)
    if not was_legal:
        return REFUSED
    deal = deals[0]
    observe(deals, deal.player, out, mask)
    return ENDED if deal.phase == OVER else deal.player


@compiled(atomic=True)
def advance_slot(
    deals: Deals, slot: int, out: np.ndarray, mask: np.ndarray, cards: np.ndarray
) -> int:
    """As `advance`, for a slot of the menu. `cards` gets the next mover's menu."""
    deal = deals[0]
    slots_used = menu.list_menu(deal, deal.player, cards)
    if not 0 <= slot < slots_used:
        return REFUSED
    turn.act(deal, cards[slot])
    menu.write_menu(deal, deal.player, out, mask, cards)
    return ENDED if deal.phase == OVER else deal.player


@compiled(atomic=True)
def state(deals: Deals, out: np.ndarray) -> None:
    planes.write_state(deals[0], seat=0, out=out)
