"""The chance of each card as a deal is dealt. Its one user, OpenSpiel's game, needs an extra."""

import numpy as np
import pytest

from redpoint_env import Card, Rules
from redpoint_env.core.hidden.odds import next_card_weights
from redpoint_env.game.rules import blank_deals


def weights_after(table):
    deals, weights = blank_deals(Rules(), 1), np.zeros(52)
    deals["table"] = sum(1 << Card(name) for name in table.split())
    next_card_weights(deals, 0, weights)
    return weights


def test_a_card_that_would_force_a_redeal_has_no_weight():
    impossible = np.flatnonzero(weights_after("KH KD 2S") == 0)
    assert set(impossible) == {Card(name) for name in ("KH", "KD", "2S", "KS", "KC")}


def test_the_tables_last_card_weighs_the_mean_of_the_cards_that_may_follow_it():
    last_card = weights_after("KH KD 2S")[Card("7C")]
    assert 0 < last_card < 1
    assert weights_after("KH KD 2S 7C").sum() / 48 == pytest.approx(last_card)
