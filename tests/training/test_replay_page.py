import json
import re
from html.parser import HTMLParser

import pytest

import redpoint_agents
from recorded import save
from redpoint_env import AgentError, Game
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
        self.story = json.loads(re.search(r'application/json">(.*?)</script>', self.text)[1])

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name.endswith(("href", "src"))]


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
    *steps, end = Page(replay(record, out, agent="counter")).story["steps"]
    for step, (game, action) in zip(steps, record.positions(), strict=True):
        assert dict(step["values"]) == pytest.approx(counter.values(game.view()), abs=1e-3)
        assert step["values"] == sorted(step["values"], key=lambda pair: -pair[1])
        assert step["action"] == action
    assert end["points"] == record.game().points


def test_the_command_shows_the_chosen_game_with_the_experts_values(games, out, capsys):
    assert main(["replay", str(games), "--html", str(out), "--game", "3"]) == 0
    assert str(out) in capsys.readouterr().out
    story = Page(out).story
    assert [step["action"] for step in story["steps"][:-1]] == list(recorded(2).actions)
    assert story["agent"] == "expert"


def test_a_game_has_the_number_that_review_gives_it(games, out):
    moves = review(games, worlds=100, rollout="greedy", progress=False).moves
    assert moves
    for move in moves:
        steps = Page(replay(games, out, game=move.game, agent="greedy")).story["steps"]
        assert [step["action"] for step in steps[: len(move.view.actions)]] == [*move.view.actions]
        assert steps[len(move.view.actions)]["hands"][move.seat] == [*move.view.hand]


def test_the_page_is_small_and_refers_to_nothing_outside_itself(games, out):
    page = Page(replay(games, out, agent="greedy"))
    assert {link[0] if link[0] == "#" else link for link in page.links} == {"#", "data:,"}
    assert out.stat().st_size < 150_000


def test_names_add_no_markup(out):
    plain = Page(replay(recorded(), out, agent="greedy"))
    names = ["</script><img src=x>", "<!--<script>", "$data ${script}", "\ud800\u202e"]
    hostile = Page(replay(recorded(names=names), out, agent="greedy"))
    assert hostile.tags == plain.tags
    assert hostile.story["names"] == [*names[:3], "\\ud800\\u202e"]


def test_the_oracle_is_marked_as_cheating(out):
    story = Page(replay(recorded(), out, agent="oracle:lines=8")).story
    assert (story["agent"], story["cheats"]) == ("oracle:lines=8 (cheats)", True)


def test_a_users_bot_may_name_its_cards_and_leave_some_without_a_value(out):
    bot = Valuer(lambda view: {view.legal_actions[0].name: float("nan"), view.legal_actions[-1]: 2})
    legal = Game(seed=0).legal_actions()
    values = Page(replay(recorded(), out, agent=bot)).story["steps"][0]["values"]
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
        ({"agent": Valuer(lambda view: 1 / 0)}, AgentError, "Valuer .* turn 1 .ZeroDivisionError"),
    ],
)
def test_bad_input_is_named_and_leaves_the_old_page(games, out, options, error, message):
    out.write_text("old")
    with pytest.raises(error, match=message):
        replay(games, out, **{"agent": "greedy", **options})
    assert out.read_text() == "old"


def test_the_page_never_replaces_the_records(games):
    before = games.read_bytes()
    with pytest.raises(ValueError, match="holds the records"):
        replay(games, games.parent / "." / games.name, agent="greedy")
    assert games.read_bytes() == before
