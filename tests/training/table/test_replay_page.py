import json
import re
from html.parser import HTMLParser

import pytest

import redpoint_agents
from recorded import save
from redpoint_env import AgentError, BatchEnv, Game
from redpoint_env.position import parse_position
from redpoint_env.records import Record
from redpoint_training import replay, review
from redpoint_training.cli import main


def recorded(seed=0, rules=None, names=None):
    game = Game(rules, seed=seed)
    while not game.is_over:
        game.step(game.legal_actions()[0])
    return Record.from_game(game, names)


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text = [], [], path.read_text(encoding="utf-8")
        self.feed(self.text)
        self.replay = json.loads(re.search(r'application/json">(.*?)</script>', self.text)[1])[
            "replay"
        ]

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name.endswith(("href", "src"))]


def asking(frames):
    return [frame for frame in frames if frame["asks"]]


class Valuer:
    def __init__(self, values):
        self.values = values

    def act(self, view):
        return view.legal_actions[0]


@pytest.fixture
def games(tmp_path):
    return save(tmp_path / "games.jsonl", map(recorded, range(3)))


@pytest.fixture
def out(tmp_path):
    return tmp_path / "page.html"


@pytest.mark.parametrize("rules", ["default", "players=2", "players=3,capture=optional"])
def test_each_decision_has_the_agents_value_for_each_legal_card_best_first(out, rules):
    record, counter = recorded(rules=rules), redpoint_agents.make("counter")
    frames = Page(replay(record, out, agent="counter")).replay["frames"]
    for step, (game, action) in zip(asking(frames), record.positions(), strict=True):
        values = counter.values(game.view())
        assert dict(step["values"]) == pytest.approx(values, abs=1e-3)
        assert step["values"] == sorted(step["values"], key=lambda pair: -pair[1])
        assert (step["chosen"], step["differs"]) == (action, values[action] < max(values.values()))
        assert (sorted(step["table"]), step["stock"]) == (list(game.table), game.stock_size)
        assert (step["points"], step["five"]) == (game.points, game.double_red_five)
        assert (step["hands"], step["player"]) == (list(map(list, game.hands)), game.player)
    moves = [frame["move"] for frame in frames[1:] if not frame["move"].get("waits")]
    assert [move["card"] for move in moves] == [move.card for move in record.game().history]


def test_the_command_shows_the_chosen_game_with_the_judges_values(games, out, capsys):
    assert main(["replay", str(games), "--html", str(out), "--game", "3"]) == 0
    assert str(out) in capsys.readouterr().out
    shown = Page(out).replay
    steps = asking(shown["frames"])
    assert [step["chosen"] for step in steps] == list(recorded(2).actions)
    assert shown["adviser"] == {"name": "expert", "cheats": False, "judge": True}
    moves = review(recorded(2), progress=False).moves
    assert moves
    for move in moves:
        step = steps[len(move.view.actions)]
        assert (step["chosen"], step["differs"]) == (move.played, True)
        assert dict(step["values"])[move.better] == 0


def test_moves_that_came_with_a_start_are_marked_and_not_rated(out):
    real = list(recorded().game().positions())[9][0]
    snapshot = parse_position(
        "hand AS 3H 9C JH KS / table 2H 7C KD 4S 4D 9S / pile0 5D 5S / pile2 QH QS 8C 2D"
    ).sample(0)
    for start, origin in ((real, "given"), (snapshot, "madeUp")):
        batch = BatchEnv(1, starts=[start])
        batch.reset(seed=0)
        game = batch.games[0]
        before, given = len(game.history), len(game.actions)
        while not game.is_over:
            game.step(game.legal_actions()[0])
        frames = Page(replay(Record.from_game(game), out, agent="greedy")).replay["frames"]
        rated = ["values" in frame for frame in asking(frames)]
        assert rated == [place >= given for place in range(len(game.actions))]
        done = [frame.get("origin") for frame in frames[1:] if not frame["move"]["waits"]]
        assert done == [origin] * before + [None] * (48 - before)


def test_a_path_may_begin_at_home(games, monkeypatch):
    monkeypatch.setenv("HOME", str(games.parent))
    monkeypatch.setenv("USERPROFILE", str(games.parent))
    assert replay("~/games.jsonl", "~/a.html", agent="greedy").samefile(games.parent / "a.html")


def test_the_page_is_small_and_refers_to_nothing_outside_itself(games, out):
    page = Page(replay(games, out, agent="greedy"))
    assert page.links == ["data:,"]
    assert "default-src 'none'" in page.text
    assert "connect-src" not in page.text
    assert out.stat().st_size < 200_000


def test_names_add_no_markup(out):
    plain = Page(replay(recorded(), out, agent="greedy"))
    names = ["</script><img src=x>", "<!--<script>", "$data ${script}", "\ud800\u202e"]
    hostile = Page(replay(recorded(names=names), out, agent="greedy"))
    assert hostile.tags == plain.tags
    assert hostile.replay["names"] == [*names[:3], "\\ud800\\u202e"]


def test_the_oracle_is_marked_as_cheating(out):
    shown = Page(replay(recorded(), out, agent="oracle:lines=8")).replay
    assert shown["adviser"] == {"name": "oracle:lines=8 (cheats)", "cheats": True, "judge": False}


def test_a_users_bot_may_name_its_cards_and_leave_some_without_a_value(out):
    bot = Valuer(lambda view: {view.legal_actions[0].name: float("nan"), view.legal_actions[-1]: 2})
    legal = Game(seed=0).legal_actions()
    values = Page(replay(recorded(), out, agent=bot)).replay["frames"][0]["values"]
    assert values == [[legal[-1], 2], *([card, None] for card in legal[:-1])]


class Mute:
    def act(self, view):
        return view.legal_actions[0]


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"game": 4}, ValueError, r"there is no game 4: .*games.jsonl holds 3"),
        ({"game": 0}, ValueError, "game must be at least 1"),
        ({"agent": "gredy"}, ValueError, "unknown agent 'gredy'"),
        ({"agent": Mute()}, TypeError, r"Mute has no values\(view\)"),
        ({"agent": Valuer(lambda view: 1 / 0)}, AgentError, "turn 1: Valuer raised ZeroDiv"),
    ],
)
def test_bad_input_is_named_and_leaves_the_old_page(games, out, options, error, message):
    out.write_text("old")
    with pytest.raises(error, match=message):
        replay(games, out, **{"agent": "greedy", **options})
    assert out.read_text() == "old"


def test_the_page_never_replaces_the_records(games):
    before = games.read_bytes()
    with pytest.raises(ValueError, match="holds records"):
        replay(games, games.parent / "." / games.name, agent="greedy")
    assert games.read_bytes() == before
