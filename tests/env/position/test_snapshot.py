"""A snapshot's past is made up, and whatever comes of it says so."""

import random

import pytest

from positions import walk
from recorded import EVERY_RULES, random_game
from redpoint_env import Card, Layout
from redpoint_env.position import PositionError, format_position, parse_position
from redpoint_env.position.snapshot import snapshot_of

SNAPSHOT = "hand AS 3H 9C JH KS / table 2H 4S 4D 7C 9S KD / pile0 5S 5D / pile2 2D 8C QS QH"
FACTS = "hand table piles peek pending legal_actions unseen turn leader double_red_five"


def test_a_snapshot_of_any_real_position_gives_the_same_facts_and_is_written_as_one():
    rng = random.Random(1)
    for seed, rules in enumerate(EVERY_RULES[::3]):
        game = random_game(seed, rules, rng.randrange(2, 30))
        if not game.is_over:
            real, rebuilt = game.view(), parse_position(text := snapshot_of(game.view()))
            for fact in FACTS.split():
                assert getattr(rebuilt, fact) == getattr(real, fact)
            assert format_position(rebuilt) == text or not rebuilt.known_from


@pytest.mark.parametrize(
    ("text", "known_from"),
    [
        ("hand AS 3H 5D 9C JH KS / table 2H 5S 7C KD", 0),
        (SNAPSHOT, 4),
        ("hand AS 3H 9C JH / played 6S / " + SNAPSHOT.partition(" / ")[2], 4),
        (
            "hand AS 3H 9C JH / flipped 6S / "
            + SNAPSHOT.partition(" / ")[2].replace("KD", "KD 10S"),
            5,
        ),
    ],
)
def test_every_complete_play_of_a_snapshot_is_made_up(text, known_from):
    assert parse_position(text).known_from == known_from


@pytest.mark.parametrize("rules", ["default", "capture=compulsory", "capture=optional"])
def test_a_deal_played_on_from_a_snapshot_keeps_its_invented_turns_in_writing(rules):
    world = parse_position(f"{SNAPSHOT} / rules {rules}").sample(0)
    for game in [*(game for game, _ in world.positions()), *walk(world, 0)]:
        for seat in (game.player, 2):
            text = format_position(view := game.view(seat))
            assert parse_position(text) == view
            assert "invented 4" in text or "moves" not in text


def test_invented_turns_are_held_to_neither_compulsory_capture_nor_the_redeal():
    text = (
        "hand 2S 3S 4S 6S 7S / start 2H 5H 7C KD / moves QS JC / seat 0 / rules capture=compulsory"
    )
    with pytest.raises(PositionError):
        parse_position(text)
    assert parse_position(f"{text} / invented 1").history[0].card == Card("QS")


def test_a_snapshot_under_compulsory_capture_rules_out_no_card():
    view = parse_position(f"{SNAPSHOT} / rules capture=compulsory")
    worlds = [view.sample(seed) for seed in range(150)]
    for seat in (1, 2, 3):
        assert {card for world in worlds for card in world.hands[seat]} == set(view.unseen)


def test_an_observation_shows_no_move_that_was_made_up():
    layout, game = Layout(history=True), parse_position(SNAPSHOT).sample(0)

    def shown(name):
        return layout.part(game.view().observation(history=True), name)

    assert not any(shown(name).any() for name in ("laid", "flipped", "history"))
    while game.turn == game.known_from:
        game.step(game.legal_actions()[0])
    assert shown("flipped").nonzero()[0].tolist() == [game.history[-1].card]
    assert shown("history").any(axis=1).sum() == 2
