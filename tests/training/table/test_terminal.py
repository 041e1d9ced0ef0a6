import dataclasses
import errno
import io
import itertools
import re

import pytest

from recorded import EVERY_RULES
from redpoint_agents import make
from redpoint_env import AgentError, Card, Game, Rules
from redpoint_env.records import RecordWriter, read_records
from redpoint_training import play
from redpoint_training.cli import main
from redpoint_training.table.sittings.manager import DEFAULT_VS
from redpoint_training.table.words import phrases_of

CARD = re.compile(r"(?:10|[2-9AJQK])[♠♥♦♣]")
LEADS = 8  # With this seed the person leads,
LAST = 3  # and with this one plays last.


@dataclasses.dataclass
class Sitting:
    records: list
    screens: list  # What was printed before each prompt, and after the last.

    @property
    def text(self):
        return "".join(self.screens)


@pytest.fixture
def sit(monkeypatch, capsys):
    """Play by typing these answers (an exception is raised), and then always the first choice."""

    def sit(*answers, **options):
        left, screens = list(answers), []

        def ask(prompt):
            screens.append(capsys.readouterr().out + prompt + "\n")
            answer = left.pop(0) if left else "1"
            if not isinstance(answer, str):
                raise answer
            return "" if answer == "1" and prompt.startswith(ends) else answer

        ends = tuple(phrases_of("terminal")["askNext"])
        monkeypatch.setattr("builtins.input", ask)
        defaults = {"vs": "greedy", "hints": "greedy", "deals": 1, "lang": "en", "seed": LAST}
        records = play(**defaults | {"record": False} | options)
        return Sitting(records, [*screens, capsys.readouterr().out])

    return sit


def cards_in(text):
    return [Card(name) for name in CARD.findall(text)]


def own_choices(record):
    return [game for game, _ in record.positions() if game.player == 0]


@pytest.mark.parametrize("lang", ["en", "zh-TW"])
def test_every_play_flip_and_capture_is_shown_under_any_rules(sit, lang):
    verb = "play|lay down|出"
    for seed, rules in enumerate(EVERY_RULES[::17]):
        sitting = sit(rules=rules, seed=seed, lang=lang)
        (record,) = sitting.records
        lines = re.findall(rf"^  \S+ +(?:{verb}) .*(?:flip|翻).*", sitting.text, re.MULTILINE)
        moves = record.game().history
        assert (record.rules, len(lines)) == (rules, 24)
        assert cards_in("".join(lines)) == [c for m in moves for c in (m.card, *m.captured)]
        taken = re.findall(r"\+(\d+)", "".join(lines))
        assert sum(map(int, taken)) == sum(record.game().points)
        earned = record.game().double_red_five is not None
        assert len(re.findall("double red five|雙紅五", "".join(lines))) == earned


def test_no_screen_shows_a_card_that_the_person_cannot_know(sit):
    for seed in range(8):
        sitting = sit(seed=seed)
        sitting.screens[0] = sitting.screens[0][sitting.screens[0].index("Order of play") :]
        games = own_choices(sitting.records[0])
        for game, screen in zip(games, sitting.screens[:-1], strict=True):
            assert set(game.view().legal_actions) <= set(cards_in(screen))
            assert set(game.view().unseen).isdisjoint(cards_in(screen))


def test_the_draw_for_the_lead_is_shown_with_its_ties(sit):
    seed = next(seed for seed in range(99) if len(Game(seed=seed).lead_draw) == 2)
    game, lines = Game(seed=seed), sit("quit", seed=seed).text.splitlines()
    first = next(n for n, line in enumerate(lines) if line.startswith("Draw for the lead"))
    assert [cards_in(line) for line in lines[first : first + 2]] == [
        list(drawn.values()) for drawn in game.lead_draw
    ]
    leader = ("You", "Fox (greedy)", "Owl (greedy)", "Bear (greedy)")[game.leader]
    assert lines[first + 2].startswith(f"Order of play: {leader}, ")


def test_only_the_last_player_is_shown_the_bottom_card(sit):
    assert f"bottom card: {Game(seed=LAST).stock[-1].symbol}" in sit("quit").text
    assert "ottom card" not in sit("quit", seed=LEADS).text
    assert "ottom card" not in sit("quit", rules=Rules(peek=False)).text


def test_the_settlement_is_itemised_and_the_totals_run(sit):
    sitting = sit(deals=4, vs=["greedy", "random"], rules="players=3,capture=optional")
    totals = dict.fromkeys(["You", "greedy", "random"], 0.0)
    tables = sitting.text.split("Settlement of deal")[1:]
    for record, table in zip(sitting.records, tables, strict=True):
        rows = {name: row for name, *row in map(str.split, table.splitlines()[2:5])}
        for name, result in zip(totals, record.game().settlement, strict=True):
            totals[name] += result.score
            assert [*map(float, rows[name])] == pytest.approx([*result, totals[name]], abs=0.006)
    closing = dict(re.findall(r"(\w+) ([-+][\d.]+)", sitting.text.split("Totals after deal 4")[1]))
    assert {name: float(total) for name, total in closing.items()} == pytest.approx(
        totals, abs=0.01
    )
    assert len({record.deck for record in sitting.records}) == 4


@pytest.mark.parametrize("typed", ["4", "10h", " TH ", "♥10", "１０Ｈ", "紅心10"])
def test_a_card_is_chosen_by_its_number_or_any_name(sit, typed):
    history = sit(typed).records[0].game().history
    assert next(move.card for move in history if move.seat == 0) == Card("10H")


def test_the_first_choice_takes_and_the_last_lays_down(sit):
    sitting = sit(rules="capture=optional", deals=3)
    plays = (g for record in sitting.records for g in record.positions() if g[0].player == 0)
    assert all(card != game.pending for game, card in plays)
    assert re.search(r"take it +\+\d+\n +\d\) +\S+ +leave it on the table\nYour", sitting.text)


@pytest.mark.parametrize(
    ("typo", "reply"),
    [
        ("", ""),
        ("zz", "'zz' is not on the list"),
        ("7", "'7' is not on the list"),
        ("\x1b[2J", "'\\x1b[2j' is not on the list"),
        ("7c", "7♣ is not in your hand"),
        (UnicodeDecodeError("utf-8", b"\xe7", 0, 1, "cut"), "is not on the list"),
        ("help", "A♠ 30, A♣ 40"),
        ("piles", "points"),
    ],
)
def test_a_typo_or_a_question_changes_nothing_and_asks_again(sit, typo, reply):
    sitting = sit(typo)
    assert reply in sitting.screens[1]
    assert sitting.screens[1].endswith("Your card: \n")
    assert sitting.records == sit().records


def test_a_card_that_compulsory_capture_forbids_is_explained(sit):
    sitting = sit("kd", rules="capture=compulsory")
    assert "K♦ matches nothing, and you must capture" in sitting.screens[1]


def test_q_does_not_quit_for_someone_who_may_mean_a_queen(sit):
    games = (Game(seed=seed) for seed in range(99))
    seed = next(n for n, game in enumerate(games) if Card("QH") in game.hands[0])
    sitting = sit("q", seed=seed)
    assert ("QH" in sitting.screens[1], len(sitting.records)) == (True, 1)


def test_a_hint_is_the_advisers_card_and_leaves_the_deal_alone(sit):
    sitting = sit("hint", vs="random", hints="counter")
    view = own_choices(sitting.records[0])[0].view()
    best, *ranked = cards_in(sitting.screens[1])
    assert best == ranked[0] == make("counter").act(view)
    assert sorted(ranked) == list(view.legal_actions)
    assert sitting.records == sit(vs="random").records


class Failing:
    name = "bad\x1b[2J"

    def __init__(self, after=0):
        self.left = after

    def act(self, view):
        if (left := self.left) == 0:
            raise RuntimeError("oops")
        self.left = left - (view.pending is None)
        return view.legal_actions[0]


def test_an_adviser_that_fails_costs_nothing(sit):
    sitting = sit("hint", hints=Failing())
    assert "bad\\x1b[2J could give no hint" in sitting.screens[1]
    assert "RuntimeError: oops" in sitting.screens[1]
    assert len(sitting.records) == 1


@pytest.mark.parametrize("leaving", ["quit", "離開", EOFError(), KeyboardInterrupt()], ids=repr)
@pytest.mark.parametrize("in_play", [False, True])
def test_quitting_keeps_the_finished_deals(sit, tmp_path, leaving, in_play):
    first, path = sit(name="小明"), tmp_path / "games.jsonl"
    answers = ["1"] * (len(first.screens) - 1 + 2 * in_play)
    sitting = sit(*answers, leaving, deals=None, record=path, name="小明")
    assert list(read_records(path)) == sitting.records == first.records
    assert sitting.records[0].players == ("小明", "greedy", "greedy", "greedy")
    assert "Totals after deal 1" in sitting.screens[-1]
    assert ("does not count" in sitting.screens[-1]) == in_play


def test_an_opponent_that_fails_leaves_the_finished_deals_and_their_totals(sit, tmp_path, capsys):
    with pytest.raises(AgentError, match="oops"):
        sit(vs=Failing(after=7), deals=2, record=tmp_path / "games.jsonl")
    out = capsys.readouterr().out
    assert len(list(read_records(tmp_path / "games.jsonl"))) == 1
    assert "Totals after deal 1" in out


def test_a_bot_that_fails_at_the_end_costs_no_settlement(sit):
    class Sore(Failing):
        def finish(self, view):
            raise RuntimeError("sore")

    assert re.search("Settlement.*The scores stand.*sore.*Totals", sit(vs=Sore(99)).text, re.S)


def test_a_name_cannot_steer_the_terminal(sit):
    text = sit(vs=Failing(after=99)).text
    assert ("Fox (bad\\x1b[2J)" in text, "\x1b" in text) == (True, False)


def test_a_cheat_is_marked_as_an_opponent_and_refused_as_an_adviser(sit):
    sitting = sit(vs=["greedy", "oracle:lines=1", "greedy"])
    assert sitting.records[0].players[2] == "oracle:lines=1 (cheats)"
    assert re.search(r"oracle\S* \(cheats\)", sitting.screens[0])
    with pytest.raises(ValueError, match="cheats"):
        sit(hints="oracle")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"lang": "fr"}, "en or zh-TW"),
        ({"deals": 0}, "deals must be at least 1"),
        ({"vs": ["greedy"] * 2}, "names 3 opponents"),
        ({"vs": "gredy"}, "did you mean 'greedy'"),
    ],
)
def test_a_bad_option_is_refused_before_the_file_is_touched(sit, tmp_path, options, message):
    with pytest.raises(ValueError, match=message):
        sit(record=tmp_path / "games.jsonl", **options)
    assert not list(tmp_path.iterdir())


def test_a_chinese_sitting_has_no_english_but_names(sit):
    text = sit("提示", "得分牌", "說明", "亂打", lang="zh-TW", deals=2).text
    assert set(re.findall("[A-Za-z]{2,}", text)) == {"greedy", "Enter"}


def test_the_command_plays_from_a_pipe_and_records(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO("oops\r\n" + "1\r\n" * 20))
    path = tmp_path / "games.jsonl"
    options = ["--vs", "greedy", "--hints", "greedy", "--lang", "zh-TW", "--seed", "1"]
    assert main(["play", *options, "--record", str(path)]) == 0
    out = capsys.readouterr().out
    assert [record.deck for record in read_records(path)] == [Game(seed=1).deck]
    assert ("第 1 局結算" in out, "\x1b" in out) == (True, False)


def test_a_terminal_without_suit_symbols_gets_letters(monkeypatch):
    screen = io.TextIOWrapper(io.BytesIO(), "big5", write_through=True)
    monkeypatch.setattr("sys.stdin", io.StringIO())
    monkeypatch.setattr("sys.stdout", screen)
    play("greedy", hints="greedy", lang="zh-TW", seed=LAST)
    assert "手牌  5D 6D 9H 10H 10D KD" in screen.buffer.getvalue().decode("big5")


@pytest.mark.filterwarnings("error")
def test_by_default_expert_plays_and_advises_under_any_rules(monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO("hint\n" + "1\n" * 40))
    (record,) = play(rules="players=2", deals=1, lang="en")
    assert record.players == ("human", "expert")
    assert re.search(r"Hint from expert.*\n.* -\d+ ± \d,", capsys.readouterr().out)


def test_a_match_that_is_laid_down_is_told_as_such(sit):
    plain = sit(rules="capture=optional").screens
    asked = next(n for n, screen in enumerate(plain) if "leave it on the table" in screen)
    card = re.search(r"(\S+) +leave it", plain[asked])[1]
    text = sit(*["1"] * asked, card, rules="capture=optional").text
    assert f"lay down {card} without taking" in text


def test_deals_are_kept_by_default_and_the_next_start_offers_to_go_on(sit, data):
    straight, first = sit(deals=2, lead="pass"), sit(record=None, lead="pass")
    assert str(data / "games.jsonl") in first.screens[0]
    second = sit("", record=None)
    assert "against greedy stopped after deal 1" in second.screens[0]
    assert list(read_records(data / "games.jsonl")) == straight.records
    assert second.screens[-1].splitlines()[-2] == straight.screens[-1].splitlines()[-1]
    assert "Totals after deal 1" in sit("no", record=None).screens[-1]


@pytest.mark.parametrize("typed", [{"vs": "random"}, {"vs": "expert"}, {"rules": "players=3"}])
def test_enter_never_goes_on_against_what_was_just_typed(sit, typed):
    sit(record=None)
    sitting = sit("", "quit", record=None, **typed)
    assert "start redpoint play with --vs greedy\n" in sitting.screens[0]
    assert ("Enter goes on" in sitting.text, "=== Deal 1 ===" in sitting.text) == (False, True)


def test_the_offer_is_the_latest_sitting_that_fits_what_was_typed(sit):
    for vs in ("greedy", "random"):
        sit(record=None, vs=vs)
    assert "Totals after deal 2" in sit("", record=None).text
    sitting = sit("", record=None, vs=DEFAULT_VS)
    assert (sitting.records[0].players[1], "after deal 3" in sitting.text) == ("greedy", True)


def test_only_a_first_visit_is_told_of_easier_opponents(sit):
    assert "--vs greedy" in sit("quit", record=None, vs=DEFAULT_VS, seed=LEADS).text
    assert "Easier" not in sit(record=None).text
    assert "Easier" not in sit("quit", record=None, vs=DEFAULT_VS).text


@pytest.mark.parametrize("failures", [1, 99])
def test_a_save_that_fails_costs_no_settlement(sit, data, monkeypatch, failures):
    real, tries = RecordWriter.write, itertools.count(1)

    def write(*arguments, **notes):
        if next(tries) <= failures:
            raise PermissionError(errno.EACCES, "Permission denied")
        real(*arguments, **notes)

    monkeypatch.setattr(RecordWriter, "write", write)
    sitting = sit(record=None, deals=2)
    assert re.search("Settlement of deal 1.*Not kept yet.*read-only.*Deal 2", sitting.text, re.S)
    assert "Totals after deal 2" in sitting.text
    assert ("Not kept (deals: 2)" in sitting.text) == (failures > 1)
    assert list(read_records(data / "games.jsonl")) == (sitting.records if failures == 1 else [])


def test_a_script_of_moves_loses_no_line_to_the_offer(sit, data):
    first, again = (sit("10h", record=None).records for _ in range(2))
    assert first == again


def test_a_flag_keeps_nothing(data, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("1\n" * 20))
    assert main(["play", "--vs", "greedy", "--hints", "greedy", "--no-record"]) == 0
    assert list(data.iterdir()) == []


def test_the_lead_may_pass_on(sit):
    sitting = sit(deals=3, lead="pass")
    first, *others = (record.leader for record in sitting.records)
    assert others == [(first + 1) % 4, (first + 2) % 4]
    assert sitting.text.count("Draw for the lead") == 1
