import contextlib
import itertools
import random
import re

import pytest

from recorded import EVERY_RULES, mutated, random_game
from redpoint_env import Card, Game, Rules
from redpoint_env.position import PositionError, format_position, parse_position

OPENING = "hand AS 3H 5D 9C JH KS / start 2H 5S 7C KD"
LATER = "hand 6H 7H 8D JD KH / start 3C 5D 10H 10D / moves 8S 5C, AH 5H, 2C 4S, KC 2S, AS 9DxAS"
LATER += " / leader 3"
SNAPSHOT = "hand AS 3H 9C JH KS / table 2H 7C KD 4S 4D 9S / pile0 5D 5S / pile2 QH QS 8C 2D"


def cards(names):
    return tuple(sorted(map(Card, names.split())))


def test_positions_round_trip_under_every_house_rule_for_every_seat():
    rng = random.Random(0)
    for seed, rules in enumerate(EVERY_RULES):
        game = random_game(seed, rules, rng.randrange(45))
        for seat in range(rules.players):
            assert parse_position(format_position(game.view(seat))) == game.view(seat)


def test_every_position_of_a_deal_with_a_sweep_round_trips():
    game = next(g for g in (Game(seed=s) for s in range(9999)) if g.raw["sweep"][0])
    swept = set()
    for rules, seed in itertools.product((Rules(), Rules(capture="optional")), range(3)):
        deal, rng = Game(rules, deck=game.deck), random.Random(seed)
        while not deal.is_over:
            deal.step(rng.choice(deal.legal_actions()))
            assert parse_position(format_position(deal.view())) == deal.view()
        swept |= {rules for move in deal.history if len(move.captured) == 3}
    assert len(swept) == 2


def test_a_position_means_what_it_says():
    view = parse_position(LATER)
    assert format_position(view) == LATER
    assert (view.seat, view.leader, view.turn, view.hand) == (0, 3, 5, cards("6H 7H 8D JD KH"))
    assert view.piles == ((), cards("2C 8S"), (), cards("5C 5D AS 9D"))
    assert view.table == cards("AH 2S 3C 4S 5H 10H 10D KC")


def test_a_last_card_without_its_target_is_pending():
    view = parse_position(LATER.replace("9DxAS", "9D").replace("6H 7H 8D JD KH", "6H 7H 8D JD"))
    assert (view.seat, view.pending, view.legal_actions) == (3, Card("9D"), cards("AS AH"))


def with_symbols(text):
    return re.sub(r"(10|[2-9AJQK])[SHDC]", lambda name: Card(name[0]).symbol + "\ufe0f", text)


@pytest.mark.parametrize(
    "typed",
    [
        LATER.lower(),
        LATER.upper(),
        with_symbols(LATER),
        f"\ufeff\r\n  “{LATER}”\r\n\r\n",
        LATER.replace(" / ", "\r\n").replace("hand", "Hand:").replace("leader ", "leader=player_"),
        LATER.replace(" / ", "; ").replace(",", "").replace("10", "T").replace("x", " × "),
        LATER.replace("5C", "5Cx5D").replace("8S", "8S-").replace("2C", "2Cx8S"),
        "".join(chr(ord(c) + 0xFEE0) if c != " " else "\u3000" for c in LATER),
        LATER.replace("6H 7H 8D JD KH", "6♥7♥8♦ jdkh.").replace("3C 5D 10H 10D", "3 ♣ 5 ♦ h10dT"),
        "2. " + LATER.replace("8S", "1. 8S").replace("AH", "2. AH") + ". # my worst / seat 2",
        LATER.replace("10H 10D", "紅心十、鑽石10").replace("KH", "紅心老K").replace("5D", "鑽石5"),
        LATER.replace("6H 7H 8D JD KH", "紅心六紅心七方塊八鑽石J愛心老Ｋ").replace("xAS", "x黑桃A"),
        "rules: default / seat 0 / peek - / " + LATER.replace("6H 7H 8D", "8D,7H,H6"),
    ],
)
def test_positions_as_people_type_them_read_like_clean_ones(typed):
    assert parse_position(typed) == parse_position(LATER)


@pytest.mark.parametrize(
    "rules",
    [
        "rules players=3,peek=false",
        "Rules: players = 3, peek = False",
        "rules players=3 peek=false",
    ],
)
def test_rules_may_be_spaced_and_stand_anywhere(rules):
    text = "hand AS 3H 5D 9C JH KS 4C 4D / start 2H 5S 7C KD"
    for typed in (f"{text} / {rules}", f"{rules} / {text}", f"{rules} {text}"):
        assert parse_position(typed).rules == Rules(players=3, peek=False)


LAST = "hand AS 3H 5D 9C JH KS / start 2H 5S 7C KD / seat 3"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "needs a hand"),
        ("AS 3H", "has no label"),
        (OPENING.replace("start", "strat"), "did you mean 'start'"),
        (OPENING.replace("3H", "11H"), "hand: '11H' is not a card"),
        (OPENING.replace("3H", "2H"), "2♥ cannot be in two places"),
        (OPENING.replace("3H ", ""), "holds 6 cards, not 5"),
        (OPENING.replace(" KD", ""), "4 opening cards, not 3"),
        (OPENING + " / hand AH", "hand is given twice"),
        (OPENING + " / leader 4", "leader must be from 0 to 3"),
        (OPENING + " / rules players=5", "players must be from 2 to 4"),
        (OPENING + " / players 3", "players is a rule; write"),
        (OPENING.replace("KS", "KS 4C 4D"), "not 8; .* rules players=3"),
        (OPENING.replace("start", "text"), "unknown part of a position 'text'"),
        (OPENING + " / table AH", "or a snapshot"),
        (OPENING + " / peek QS", "has no peek"),
        (LAST, "has seen the bottom card"),
        (OPENING + " / moves 8C", "turn 1: the flip after 8C is missing"),
        (OPENING + " / moves 8Cx7C QS", "turn 1: .* 8♣ takes 2♥"),
        (OPENING + " / moves 8C- QS", "turn 1: .* 8♣ takes 2♥"),
        (LATER.replace("9DxAS", "9D, 3S 3D"), "turn 5: 9♦ had a choice; write 9DxAS or 9DxAH"),
        (LATER.replace("9DxAS", "9Dx3C"), "turn 5: 3♣ is not a target for 9♦"),
        ("hand AS 3H 5D 9C JH KS / start QS QH QD 2C", "three of a self-matching rank"),
        ("hand 2S 3S 4S 5S 6S 7S / start 2H 5H 7C KD", "no card worth points"),
        (
            "hand AS 3H 5D 9C JH / start 2H 5S 7C KD / moves QS 4S / seat 0"
            " / rules capture=compulsory",
            "turn 1: Q♠ matches nothing, and capture is compulsory",
        ),
        ("x" * 2001, "at most 2,000 characters"),
        (SNAPSHOT.replace(" 8C", ""), "pile2 has no match for 2♦"),
        (SNAPSHOT.replace(" 9S", ""), "hold 11 cards"),
        (SNAPSHOT.replace("4S 4D 9S", "3S 8S KH"), "no order of play"),
        (SNAPSHOT.replace(" KS", " / played KS"), "K♠ has no choice"),
        ("hand AS 3H / table 2H 5S 7C KD", "holds 6 cards, not 2; the table and the piles"),
        (SNAPSHOT + " / leader 1", "seat 0 led"),
        (SNAPSHOT + " / played 6S / flipped 6C", "not both"),
        (SNAPSHOT + " / fives 0", "both red fives"),
        (SNAPSHOT + " / invented 2", "or a snapshot"),
        (LATER + " / invented 25", "invented must be from 0 to 24"),
    ],
)
def test_an_impossible_position_is_refused_with_its_cause(text, message):
    with pytest.raises(PositionError, match=message):
        parse_position(text)


def test_a_history_that_leaves_no_cards_for_some_hand_is_refused():
    # By laying down a queen, the leader shows that no card of the twelve held matches the table.
    text = "hand {} / start AH 2H 3H 4H / moves 5S 10S, JS KS, QS QC / rules players=2,peek=false"
    text = text.format("5H 5D 5C 10H 10D 10C JH JD JC KH KD")
    assert parse_position(text).turn == 3
    with pytest.raises(PositionError, match=r"compulsory|no deal"):
        parse_position(text + ",capture=compulsory")


def test_a_snapshot_is_by_default_seat_0s_and_tells_the_leader():
    view = parse_position("hand AS 3H 5D 9C JH KS / table 2H 5S 7C KD 4S 9H")
    assert (view.seat, view.leader, view.turn) == (0, 3, 1)
    assert parse_position(SNAPSHOT.replace("pile2", "Pile 2:")) == parse_position(SNAPSHOT)


def test_only_a_view_and_text_are_taken():
    with pytest.raises(TypeError, match="View"):
        format_position(Game(seed=0))
    with pytest.raises(TypeError, match="text"):
        parse_position(b"hand")


def test_fuzzed_positions_raise_nothing_but_position_errors():
    rng = random.Random(0)
    views = [random_game(n, EVERY_RULES[n * 13], n * 2).view(n % 2) for n in range(24)]
    texts = [*map(format_position, views), SNAPSHOT, OPENING]
    pieces = [
        *"x-/,=0123\0\ud800٣²İ",
        " seat 1 ",
        " peek ",
        " rules ",
        " moves ",
        " pile3 ",
        " flipped ",
    ]
    pieces += [f" {Card(card)} " for card in range(0, 52, 3)]
    read = 0
    for _ in range(3000):
        with contextlib.suppress(PositionError):
            view = parse_position(mutated(rng.choice(texts), rng, pieces))
            assert view.sample(0).view(view.seat) == view
            read += 1
    assert 100 < read < 1500
