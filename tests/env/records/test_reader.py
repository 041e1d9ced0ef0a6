import codecs
import contextlib
import gzip
import json
import pickle
import random
import re
import tracemalloc
import warnings

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recorded import EVERY_RULES, VERSION_1, mutated, random_game, random_records, save
from redpoint_env import Card, Game, Rules
from redpoint_env.records import Record, RecordError, TruncatedRecordsWarning, read_records

CLEAN = VERSION_1.read_text(encoding="utf-8")
FIRST = json.loads(CLEAN.splitlines()[0])


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "games.jsonl"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_records(path))

    return read


def changed(**fields):
    return json.dumps(FIRST | fields) + "\n"


@pytest.mark.parametrize("name", ["games.jsonl", "games.jsonl.gz"])
def test_records_round_trip_under_every_house_rule(tmp_path, name):
    games = [random_game(seed, rules) for seed, rules in enumerate(EVERY_RULES)]
    records = [Record.from_game(game) for game in games]
    loaded = list(read_records(save(tmp_path / name, records)))
    assert loaded == records
    assert ((tmp_path / name).read_bytes()[:2] == b"\x1f\x8b") == name.endswith(".gz")
    for game, record in zip(games, loaded, strict=True):
        assert (record.rules, record.deck, record.leader) == (game.rules, game.deck, game.leader)
        assert (record.actions, list(record.scores)) == (game.actions, game.scores)
        assert record.game().history == game.history


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.lists(st.text(max_size=12), min_size=4, max_size=4))
def test_any_names_round_trip_on_one_printable_line(tmp_path_factory, names):
    record = Record.from_game(random_game(0), names)
    path = save(tmp_path_factory.mktemp("names") / "games.jsonl", [record])
    assert [each.players for each in read_records(path)] == [tuple(names)]
    assert path.read_text(encoding="utf-8")[:-1].replace("\x7f", "").isprintable()


def test_format_version_1_still_loads():
    records = list(read_records(VERSION_1))
    assert [record.scores for record in records] == [
        (15, -12, 20, -23),
        pytest.approx((26 / 3, 68 / 3, -94 / 3)),
        (3, -3),
    ]
    assert records[1].rules == Rules(players=3, capture="optional", double_red_five="in_pile")
    assert (records[1].leader, records[1].players) == (2, ("小明", "greedy", "random"))
    assert {(each.known_from, each.given, each.practice) for each in records} == {(0, 0, False)}


def test_version_1_marked_practice_in_a_name_and_left_the_newer_keys_to_the_user(read):
    (noted,) = read(changed(given="by Ann", practice=True, known_from=3))
    assert noted == read(CLEAN)[0]
    (undone,) = read(changed(players=["Ann (practice)", "b", "c", "d"]))
    assert (undone.practice, undone.players[0]) == (True, "Ann (practice)")


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_version_1_file_that_is_added_to_opens_whole(tmp_path, pack):
    path, new = tmp_path / "games.jsonl", Record.from_game(random_game(0), practice=True)
    path.write_bytes(pack(CLEAN.encode()))
    assert list(read_records(save(path, [new]))) == [*read_records(VERSION_1), new]
    assert new.practice


def test_positions_are_the_games_before_each_action():
    record = Record.from_game(random_game(3))
    game = Game(seed=3)
    for position, action in list(record.positions()):
        assert (position.hands, position.stock) == (game.hands, game.stock)
        assert position.view() == game.view()
        game.step(action)
    assert game.is_over


def test_a_record_is_a_value():
    first, second = random_records(2)
    assert pickle.loads(pickle.dumps(first)) == first != second
    assert len({first, Record.from_game(random_game(0)), second}) == 2
    assert first != Record.from_game(random_game(0), list("abcd"))


@pytest.mark.parametrize(
    ("game", "players", "message"),
    [
        (random_game(0, actions=3), None, "only a finished game"),
        (random_game(0).view(0), None, "made of a Game"),
        (random_game(0), "abcd", "list of names"),
        (random_game(0), ["a"], "4 names"),
        (random_game(0), [1, 2, 3, 4], "must be text"),
        (random_game(0), ["a" * 1001] * 4, "at most 1000"),
    ],
)
def test_only_a_finished_game_with_a_name_for_each_seat_is_recorded(game, players, message):
    with pytest.raises((ValueError, TypeError), match=message):
        Record.from_game(game, players)


def respelt(spell):
    return re.sub(r'"(10|[2-9AJQK])([SHDC])"', lambda m: json.dumps(spell(m[0][1:-1])), CLEAN)


SAVED_AS = {
    "bom": "\ufeff" + CLEAN,
    "joined files with boms": "".join("\ufeff" + line for line in CLEAN.splitlines(True)),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "blank lines": "\n \t\n" + CLEAN.replace("\n", "\n\n"),
    "no last newline": CLEAN.rstrip(),
    "gzip under a plain name": gzip.compress(codecs.BOM_UTF8 + CLEAN.encode()),
    "utf-16": CLEAN.encode("utf-16"),
    "lower case": respelt(str.lower),
    "suit symbols": respelt(lambda name: Card(name).symbol),
    "card numbers": respelt(lambda name: int(Card(name))),
    "whole numbers with a point": re.sub(r"(:\d)([,}])", r"\1.0\2", CLEAN),
    "rounded scores": CLEAN.replace("8.666666666666671", "8.67"),
    "a note of the user's": CLEAN.replace('{"version"', '{"note":{"by":["me"]},"version"'),
}


@pytest.mark.parametrize("how", SAVED_AS)
def test_records_as_people_save_them_load_like_clean_ones(read, how):
    assert SAVED_AS[how] != CLEAN
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert read(SAVED_AS[how]) == read(CLEAN)


def test_cards_and_rules_may_be_typed_as_text(read):
    typed = changed(
        deck=" ".join(FIRST["deck"]), actions=",".join(FIRST["actions"]), rules="default"
    )
    assert read(typed) == read(CLEAN)[:1]


def test_an_illegal_move_is_reported_with_its_line_and_turn(read):
    game, _ = list(read(CLEAN)[0].positions())[9]
    actions = [*FIRST["actions"][:9], game.stock[-1].name]
    where = f"line 3, turn {game.turn + 1}: {game.stock[-1].symbol}"
    with pytest.raises(RecordError, match=where) as caught:
        read(changed() + "\n" + changed(actions=actions))
    assert (caught.value.line, caught.value.turn) == (3, game.turn + 1)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (changed(scores=[15, -12, 21, -24]), "turn 24: player_2 ends with a score of 20, not 21"),
        (changed(scores=[15, -12, 20, float("nan")]), "not nan"),
        (changed(scores=[15, -12, 20]), "a list of 4"),
        (changed(actions=FIRST["actions"][:1]), "turn [12]: the actions stop"),
        (changed(actions=[*FIRST["actions"], "AS"]), "turn 24: .* the deal is over"),
        (changed(actions=["11H"]), "actions, card 1: '11H' is not a card"),
        (changed(deck=["AS"] * 52), "doubled: A♠"),
        (
            changed(deck=[*range(28, 52), *range(16, 28), *range(16)]),
            "the rules reshuffle this deck",
        ),
        (changed(leader=4), "leader must be from 0 to 3"),
        (changed(rules={"peek": 1}), "peek must be True or False"),
        (changed(rules={"pek": True}), "did you mean 'peek'"),
        (changed(players=None), "has no players"),
        ('{"version":3}', "newer format .version 3.*upgrade"),
        (changed()[:-2] + ',"leader":0}', "'leader' is given twice"),
        ("[1, 2]", "a record is a JSON object"),
        (json.dumps(FIRST, indent=1), "one whole game a line"),
        (changed()[:100] + "\n" + changed(), "one whole game a line"),
        (CLEAN.splitlines()[1].encode("big5"), "not UTF-8"),
        ("[" * 60_000, "nested too deeply|one whole game"),
        (changed()[:-1] + ",", "one whole game a line"),
        (changed().replace('"leader"', "leader"), "one whole game a line"),
        (changed(version=2, practice="no"), "practice must be True or False"),
        (changed(version=2, given=99), "given must be from 0 to"),
        (changed(version=2, known_from=3), "given must count the actions of 3 made-up turns"),
        (changed(version=2, known_from=9, given=8), "given must count"),
        (changed(note="x" * 65_536), "longer than 65,536"),
    ],
    ids=lambda value: value if len(value) < 60 else "line",
)
def test_a_bad_line_is_refused_with_its_cause(read, line, message):
    with pytest.raises(RecordError, match=f"games.jsonl, line 1.*({message})"):
        read(line)


def test_a_line_cut_inside_any_kind_of_value_is_cut_off(read):
    line = changed(note=['"}]\\\x01😀', -1.5e-30, None, True, {}]).rstrip()
    for length in range(line.index('"note"'), len(line)):
        with pytest.warns(TruncatedRecordsWarning):
            assert read(line[:length]) == []


def peak_memory(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_an_endless_line_is_refused_without_being_read(read):
    bomb = gzip.compress(b"x" * 20_000_000, 1)

    def refuse():
        with pytest.raises(RecordError, match="longer than"):
            read(bomb)

    assert peak_memory(refuse) < 1_000_000


def test_reading_ten_times_the_records_takes_no_more_memory(tmp_path):
    def peak(copies):
        path = tmp_path / "games.jsonl"
        path.write_text(CLEAN * copies, encoding="utf-8")
        return peak_memory(lambda: sum(1 for _ in read_records(path)))

    peak(1)
    assert peak(500) < peak(50) + 20_000


@pytest.mark.parametrize("ending", [b"", b"\n", b"\0\0\0"])
def test_a_file_cut_at_any_byte_yields_its_whole_games_with_a_warning(read, ending):
    first, second, _ = CLEAN.encode().splitlines()
    whole = read(first)
    for length in range(1, len(second), 1 if not ending else 17):
        with pytest.warns(TruncatedRecordsWarning, match="cut off"):
            assert read(first + b"\n" + second[:length] + ending) == whole


def test_a_cut_gzip_yields_its_whole_games_with_a_warning(read):
    packed, records, counts = gzip.compress(CLEAN.encode()), read(CLEAN), set()
    for length in range(2, len(packed), 7):
        with pytest.warns(TruncatedRecordsWarning):
            loaded = read(packed[:length])
        assert loaded == records[: len(loaded)]
        counts.add(len(loaded))
    assert counts == {0, 1, 2, 3}


PIECES = [*'[]{}",:\\\n-', "null", "1e999", "9" * 5000, "\\ud800", "AS", "true", "0.5", "[]"]
VALUES = [
    None,
    True,
    -1,
    2**70,
    1e300,
    "",
    "x",
    [],
    [[]],
    [{}],
    {},
    {"": []},
    [None] * 4,
    [-1] * 52,
]


@pytest.mark.filterwarnings("ignore::redpoint_env.records.TruncatedRecordsWarning")
def test_fuzzed_files_raise_nothing_but_record_errors(read):
    rng, pieces = random.Random(0), [piece.encode() for piece in PIECES] + [b"\xff", b"\0"]
    forms = [CLEAN.encode()] * 3 + [gzip.compress(CLEAN.encode(), mtime=0), CLEAN.encode("utf-16")]
    files = [mutated(rng.choice(forms), rng, pieces) for _ in range(2000)]
    files += [changed(**{key: value}) for key in FIRST for value in VALUES]
    files += [changed(rules={key: value}) for key in FIRST["rules"] for value in VALUES]
    loaded = 0
    for content in files:
        with contextlib.suppress(RecordError):
            loaded += all(sum(record.scores) == pytest.approx(0) for record in read(content))
    assert 0 < loaded < len(files) / 4
