"""Dealing a known deck quickly, in order to replay a record or a typed position."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from redpoint_env.core.loops import replaying
from redpoint_env.game.deal import Game
from redpoint_env.game.rules import Rules, blank_record


def laid_out(rules: Rules, deck: Sequence[int], leader: int, known_from: int) -> Game:
    """The game of a deck, before its first play. Its first `known_from` turns count as made up.

    Unlike `Game(deck=...)`, this trusts the deck to have each card once.
    """
    game = Game.of(rules, blank_record(rules))
    must_redeal = replaying.lay_out(game.raw, card_array(deck), leader, known_from)
    if must_redeal:
        Game(rules, deck=deck, leader=leader)  # It raises, and says why the rules redeal.
    return game


def card_array(cards: Sequence[int]) -> NDArray[np.int8]:
    """Card numbers, which may be given as bytes, in the form that compiled code takes."""
    return np.frombuffer(bytearray(cards), np.int8)
