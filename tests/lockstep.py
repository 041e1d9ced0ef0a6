"""Plays the compiled core and the plain reference side by side, and compares every move."""

import math
import struct
from collections import Counter

import numpy as np

from redpoint_env import Game, Rules
from redpoint_env.core.loops import single
from reference import DECK, NUMBER, SELF_MATCHING, Referee, is_refused

_BIT = {card: 1 << number for card, number in NUMBER.items()}.__getitem__
_read_sets = struct.Struct("=8q32xq").unpack_from  # Hands, piles and the table.
_CROWDED_EVERY = 4


def decks(rng, count):
    """Shuffled decks. Crowded tables are rare, so every fourth gets three cards of a rank."""
    for index, deck in enumerate(rng.permuted(np.tile(np.arange(52), (count, 1)), axis=1).tolist()):
        if index % _CROWDED_EVERY == 0:
            first = 4 * (SELF_MATCHING[deck[0] % len(SELF_MATCHING)] - 1)
            crowd = [card for card in deck if first <= card < first + 4][:3]
            deck = [card for card in deck if card not in crowd]
            deck[24:24] = crowd
        yield deck


def play_in_lockstep(game, referee, tickets):
    """Play one deal at random; `tickets` is an iterator of numbers in [0, 1)."""
    while not referee.is_over:
        seat, legal = referee.player, referee.legal_actions()
        assert (game.player, single.legal(game.raw, seat)) == (seat, sum(map(_BIT, legal)))
        card = legal[int(next(tickets) * len(legal))]
        game.step(NUMBER[card])
        referee.step(card)
        sets = _read_sets(game._bytes)
        assert sets[seat] == sum(map(_BIT, referee.hands[seat]))
        assert sets[4 + seat] == sum(map(_BIT, referee.piles[seat]))
        assert sets[8] == sum(map(_BIT, referee.table))
        assert game.pending == NUMBER.get(referee.pending)
    assert game.is_over
    points, *_, scores = zip(*game.settlement, strict=True)
    assert list(points) == referee.points()
    for ours, theirs in zip(scores, referee.scores(), strict=True):
        assert math.isclose(ours, theirs, abs_tol=1e-9)


def compare(house_rules, deals, rng):
    """Check this many deals, and the decks refused on the way. Return what was met."""
    rules, met = Rules(**house_rules), Counter()
    while missing := deals - met["deals"]:
        tickets = iter(rng.random(80 * missing).tolist())
        for deck in decks(rng, missing + 1):
            names, leader = [DECK[card] for card in deck], int(rng.integers(rules.players))
            try:
                game = Game(rules, deck=deck, leader=leader)
            except ValueError:
                game = None
            where = f"rules {rules}, leader {leader}, deck"
            assert (game is None) == is_refused(names, house_rules), (where, names)
            if game is None:
                met["refused decks"] += 1
                continue
            referee = Referee(names, leader, house_rules)
            try:
                play_in_lockstep(game, referee, tickets)
            except AssertionError as error:
                raise AssertionError(f"{where} {names}, actions {game.actions}") from error
            met["deals"] += 1
            met["sweeps"] += referee.sweep_rank is not None
            met["double red fives"] += game.double_red_five is not None
            met["deals where a player has no points"] += 0 in game.points
            if met["deals"] == deals:
                break
    return met
