"""Python's way into one deal. Each takes an array of records, which is far cheaper to pass."""

import numpy as np

from redpoint_env.compiler import compiled
from redpoint_env.compiler.intrinsics import copy_record, scratch, write_plane
from redpoint_env.core import greed
from redpoint_env.core.encodings import menu, planes, rewards
from redpoint_env.core.hidden import knowledge, worlds
from redpoint_env.core.rules import dealing, settlement, turn
from redpoint_env.core.rules.cards import DECK_SIZE, NO_CARD, Card, Cards, only, points_of
from redpoint_env.core.rules.state import (
    DEAL,
    MAX_LEGAL,
    NOBODY,
    OVER,
    PLAY,
    hand_size,
    peeked,
    seat_after,
)

ENDED, REFUSED = -1, -2


@compiled(atomic=True)
def start(deals: np.ndarray, leader: int) -> None:
    dealing.start_deal(deals[0], leader)


@compiled(atomic=True)
def draw_round(deals: np.ndarray, contenders: int, drawn: np.ndarray) -> int:
    return dealing.draw_round(deals[0], contenders, drawn)


@compiled(atomic=True)
def legal(deals: np.ndarray, seat: int) -> Cards:
    return turn.legal_for(deals[0], seat)


@compiled(atomic=True)
def step(deals: np.ndarray, card: Card) -> bool:
    """Take an action in range(52) if it is legal, and say whether it was."""
    if not turn.legal_cards(deals[0]) & only(card):
        return False
    turn.act(deals[0], card)
    return True


@compiled(atomic=True)
def before_action(deals: np.ndarray, kind: int, ledgers: np.ndarray) -> None:
    rewards.before_action(deals[0], kind, ledgers, 0)


@compiled(atomic=True)
def pay(deals: np.ndarray, kind: int, ledgers: np.ndarray, out: np.ndarray) -> None:
    """Write a row of each seat's reward; and at the end, one of points and one of scores."""
    deal = deals[0]
    rewards.pay(deal, kind, ledgers, 0, out[0])
    for seat in range(deal.players if deal.phase == OVER else 0):
        out[1, seat] = points_of(deal.piles[seat], deal.black_aces)
        out[2, seat] = settlement.score(deal, seat)


@compiled(atomic=True)
def points(deals: np.ndarray, seat: int) -> int:
    return points_of(deals[0].piles[seat], deals[0].black_aces)


@compiled(atomic=True)
def settle(deals: np.ndarray, seat: int) -> tuple[float, int, float, float]:
    """A seat's points over the base, its two bonus transfers, and its score."""
    deal = deals[0]
    return (
        settlement.points_over_base(deal, seat),
        settlement.double_red_five_transfer(deal, seat),
        settlement.no_points_transfer(deal, seat),
        settlement.score(deal, seat),
    )


@compiled(atomic=True)
def conceal(deals: np.ndarray, row: int, seat: int, views: np.ndarray) -> None:
    knowledge.conceal(deals[row], deals[row].player if seat == NOBODY else seat, views[0])


@compiled(atomic=True)
def rewind(deals: np.ndarray, starts: np.ndarray) -> None:
    knowledge.rewind(deals[0], starts[0])


@compiled(atomic=True)
def list_actions(deals: np.ndarray, out: np.ndarray) -> int:
    """Write the actions taken so far, and return how many there are."""
    deal, replay, taken = deals[0], scratch(1, DEAL)[0], 0
    knowledge.rewind(deal, replay)
    while knowledge.is_behind(replay, deal):
        out[taken] = knowledge.recorded_action(replay, deal)
        turn.act(replay, out[taken])
        taken += 1
    return taken


@compiled(atomic=True)
def list_stages(deals: np.ndarray, stages: np.ndarray) -> None:
    """Write the table and the piles after each of a deal's first moves, as many as fit."""
    deal, replay = deals[0], scratch(1, DEAL)[0]
    knowledge.rewind(deal, replay)
    for move in range(len(stages)):
        is_flip, target = move & 1, deal.targets[move]
        card = (deal.stock if is_flip else deal.plays)[move >> 1]
        turn.resolve(replay, card, card if target == NO_CARD else target, move)
        replay.player = seat_after(deal, replay.player, is_flip)
        copy_record(replay, stages[move])


@compiled(atomic=True)
def unseen(deals: np.ndarray, seat: int) -> Cards:
    return knowledge.unseen(deals[0], seat)


@compiled(atomic=True)
def peek(deals: np.ndarray, seat: int) -> Card:
    return peeked(deals[0], seat)


@compiled(atomic=True)
def cards_held(deals: np.ndarray, seat: int) -> int:
    return hand_size(deals[0], seat)


@compiled(atomic=True)
def haul(deals: np.ndarray, card: Card, target: Card) -> Cards:
    return turn.haul(deals[0], card, target)


@compiled(atomic=True)
def gain(deals: np.ndarray, seat: int, card: Card) -> int:
    """What a card would gain this seat at once: as its legal target now, or else as a play."""
    deal = deals[0]
    if deal.phase != PLAY and turn.legal_for(deal, seat) & only(card):
        return greed.gain_of(greed.appeal(deal, card))
    return greed.gain_of(greed.play_appeal(deal, seat, card))


@compiled(atomic=True)
def sample(views: np.ndarray, key: np.uint64, deals: np.ndarray) -> bool:
    sampler, dice = scratch(1, worlds.SAMPLER)[0], scratch(1, DEAL)[0]
    dice.rng = key
    worlds.prepare_sampler(views[0], sampler)
    return worlds.sample_world(views[0], sampler, dice, deals[0])


@compiled(atomic=True)
def observe(deals: np.ndarray, seat: int, observation: np.ndarray, mask: np.ndarray) -> None:
    planes.write_basic(deals[0], seat, observation, 0)
    write_plane(turn.legal_for(deals[0], seat), mask, 0)


@compiled(atomic=True)
def observe_menu(deals: np.ndarray, seat: int, out: np.ndarray, mask: np.ndarray) -> None:
    menu.write_menu(deals[0], seat, out, mask, scratch(MAX_LEGAL, np.int8))


@compiled(atomic=True)
def list_menu(deals: np.ndarray, seat: int, cards: np.ndarray) -> int:
    return menu.list_menu(deals[0], seat, cards)


@compiled(atomic=True)
def card_in_slot(deals: np.ndarray, slot: int) -> Card:
    """The card in a slot of the mover's menu, or NO_CARD."""
    cards = scratch(MAX_LEGAL, np.int8)
    return cards[slot] if slot < menu.list_menu(deals[0], deals[0].player, cards) else NO_CARD


@compiled(atomic=True)
def advance(deals: np.ndarray, card: Card, out: np.ndarray, mask: np.ndarray) -> int:
    """Take a card if it is legal, and observe for the next mover. Return it, ENDED or REFUSED."""
    if not (0 <= card < DECK_SIZE and step(deals, card)):
        return REFUSED
    observe(deals, deals[0].player, out, mask)
    return ENDED if deals[0].phase == OVER else deals[0].player


@compiled(atomic=True)
def advance_slot(
    deals: np.ndarray, slot: int, out: np.ndarray, mask: np.ndarray, cards: np.ndarray
) -> int:
    """As `advance`, for a slot; `cards` gets the next mover's menu."""
    if not 0 <= slot < menu.list_menu(deals[0], deals[0].player, cards):
        return REFUSED
    turn.act(deals[0], cards[slot])
    menu.write_menu(deals[0], deals[0].player, out, mask, cards)
    return ENDED if deals[0].phase == OVER else deals[0].player


@compiled(atomic=True)
def state(deals: np.ndarray, out: np.ndarray) -> None:
    planes.write_state(deals[0], 0, out)
