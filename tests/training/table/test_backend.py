"""What the browser and the widget talk to."""

import base64
import json
import threading
import time
from functools import partial

import pytest

from arena_bots import CountsMoves
from recorded import random_records, save
from redpoint_env import Card, Game
from redpoint_env.records import read_records
from redpoint_training import review
from redpoint_training.analysis.judge import Judge
from redpoint_training.table.sittings.manager import SittingManager
from redpoint_training.table.web import messages
from redpoint_training.table.web.backend import Backend
from redpoint_training.table.web.replies import deal_review


def table(*args, **options):
    return Backend(SittingManager(*args, **options))


def ask(backend, do, **fields):
    return json.loads(json.dumps(backend.answer(json.dumps({"do": do, **fields}).encode())))


def change(backend, do, **fields):
    return ask(backend, do, version=ask(backend, "state")["state"]["version"], **fields)


def move(backend, place=0):
    return change(backend, "move", card=ask(backend, "state")["state"]["choices"][place]["card"])[
        "state"
    ]


def reviewed(backend):
    while (reply := ask(backend, "review")).get("later"):
        time.sleep(0.01)
    return reply["review"]


def finish(backend):
    while not (state := move(backend))["settlement"]:
        pass
    return state


@pytest.mark.parametrize("rules", ["default", "players=2,capture=optional", "capture=compulsory"])
def test_two_deals_that_look_the_same_get_the_same_messages(rules):
    backend = table("counter", rules=rules, seed=3, hints=None if rules == "default" else "counter")
    while backend.manager.sitting.is_open:
        real, told = backend.manager.sitting._game, []
        for game in (real.view(0).sample(0), real):
            game._draw_key, backend.manager.sitting._game = real._draw_key, game
            told.append(
                [
                    ask(backend, do)
                    for do in ("state", "hint", "beliefs", "review", "scores", "download")
                ]
            )
        assert told[0] == told[1]
        move(backend)


def test_a_message_that_comes_twice_or_late_moves_once():
    backend = table("greedy", seed=0)
    state = ask(backend, "state")["state"]
    first, second = (
        ask(backend, "move", version=state["version"], card=each["card"])
        for each in state["choices"][:2]
    )
    assert first == second != {"state": state}


@pytest.mark.parametrize(
    ("message", "error"),
    [
        ({"do": "move", "card": 52}, "<= 51|< 52"),
        (
            {"do": "move", "card": int(Game(seed=0).stock[0])},
            "not one of your choices",
        ),
        ({"do": "deal"}, "no next deal"),
        ({"do": "undo"}, "no move to take back"),
        (
            {"do": "sit", "agents": ["bot.py:Bot"], "rules": {}, "lead": "draw"},
            "unknown agent",
        ),
        (
            {
                "do": "sit",
                "agents": ["pimc:worlds=9999999"],
                "rules": {},
                "lead": "draw",
            },
            "unknown agent",
        ),
        (
            {
                "do": "sit",
                "agents": ["greedy"],
                "rules": {"players": 5},
                "lead": "draw",
            },
            "players",
        ),
        ({"do": "watch", "agents": ["greedy"], "rules": {}}, "as many agents"),
        ({"do": "open", "file": base64.b64encode(b"notes").decode()}, "^Line 1 of the file"),
        ({"do": "open", "file": ""}, "no whole game"),
        ({"do": "resume", "sitting": "ab"}, "no such sitting"),
        ({"do": "replay", "shelf": "gone", "game": 1}, "no longer"),
        ({"do": "dance"}, "dance"),
        ([], "object"),
    ],
)
def test_what_is_refused_is_named_and_changes_nothing(message, error):
    backend = table("greedy", seed=0)
    if message and message["do"] in ("move", "deal", "undo", "sit", "resume"):
        message = message | {"version": backend.version}
    before, reply = ask(backend, "state"), backend.answer(json.dumps(message).encode())
    with pytest.raises(ValueError, match=error):
        raise ValueError(reply["error"])
    assert ask(backend, "state") == before


def test_undo_restores_the_bots_and_makes_the_deal_practice():
    backend, straight = (table(CountsMoves(), seed=0) for _ in range(2))
    before = move(backend)
    move(backend, -1)
    undone = change(backend, "undo")["state"]
    assert (undone["frames"], undone["practice"]) == (before["frames"], True)
    assert (finish(backend)["totals"], finish(straight)["totals"]) == (
        [0] * 4,
        [*straight.manager.finished[0].scores],
    )
    assert backend.manager.finished[0].actions == straight.manager.finished[0].actions
    assert backend.manager.finished[0].players[0] == "human (practice)"
    assert (backend.manager.finished[0].practice, straight.manager.finished[0].practice) == (
        True,
        False,
    )
    assert not change(backend, "deal")["state"]["practice"]


def test_a_bot_that_fails_gives_no_card_away_and_can_be_asked_again():
    class Flaky:
        is_broken = False

        def act(self, view):
            return view.unseen[0] if Flaky.is_broken else view.legal_actions[0]

    backend = table(Flaky(), seed=0)
    finish(backend)
    change(backend, "deal")
    Flaky.is_broken = True
    while not (reply := ask(backend, "state"))["state"]["stalled"]:
        move(backend)
    assert "badly" not in str(reply)
    assert "Flaky chose badly" in ask(backend, "fault")["fault"]
    Flaky.is_broken = False
    assert not change(backend, "go")["state"]["stalled"]
    finish(backend)
    assert len(backend.manager.finished) == 2


@pytest.fixture
def quick_review(monkeypatch):
    """The table's judge and this review both let greedy play on."""
    monkeypatch.setattr(deal_review, "Judge", partial(Judge, "greedy"))
    return partial(review, player=0, rollout="greedy", top=99)


def test_the_debrief_has_every_mistake_of_the_review_and_says_what_was_done(quick_review):
    backend = table("counter", seed=1, rules="players=2,capture=optional")
    while backend.manager.sitting.is_open:
        view = backend.manager.sitting.view
        change(backend, "move", card=view.pending if view.pending in view.menu else view.menu[0])
    told, result = reviewed(backend), quick_review(backend.manager.finished)
    assert (told["skill"], told["losses"]) == (result.splits[0].skill, [])
    assert [each["cost"] for each in told["mistakes"]] == [move.cost for move in result.moves]
    deeds = [(each["played"][0], each["better"][0]) for each in told["mistakes"]]
    assert (len(deeds) > 3, ("layingDown", "taking") in deeds) == (True, True)


def test_the_loss_is_told_only_after_enough_deals(monkeypatch, quick_review):
    monkeypatch.setattr(deal_review, "FEWEST_DEALS", 2)
    backend = table("greedy", seed=1)
    finish(backend)
    assert reviewed(backend)["deals"] == 0
    change(backend, "deal")
    finish(backend)
    assert reviewed(backend)["losses"][0]["mean"] == pytest.approx(
        quick_review(backend.manager.finished).mean
    )


def test_the_table_answers_while_a_deal_is_judged(monkeypatch):
    released = threading.Event()
    monkeypatch.setattr(deal_review, "judge_game", lambda *_: released.wait(60))
    backend = table("greedy", seed=0)
    finish(backend)
    assert ask(backend, "review") == {"later": True}
    assert len(ask(backend, "scores")["scores"]) == 1
    assert change(backend, "deal")["state"]["number"] == 2
    assert ask(backend, "review") == {"review": None}
    released.set()


def test_a_hints_margins_hold_what_a_review_would_measure():
    backend = table("greedy", seed=2)
    view, hint = backend.manager.sitting.view, ask(backend, "hint")["hint"]
    values, margins = dict(hint["values"]), dict(hint["margins"])
    assert (values.pop(hint["best"]), set(values)) == (0, set(margins))
    for card, value in values.items():
        cost = Judge().price(view, Card(hint["best"]), Card(card), 5)
        assert value == round(value)
        assert abs(value + cost.mean) <= margins[card] + cost.ci95 < 6


def test_beliefs_have_the_stock_and_add_up():
    backend = table("counter", seed=3)
    view, beliefs = backend.manager.sitting.view, ask(backend, "beliefs")["beliefs"]
    for card in view.unseen:
        assert sum(row[card] for row in (*beliefs["seats"], beliefs["stock"])) == pytest.approx(1)
    in_stock = sum(beliefs["stock"][card] for card in view.unseen)
    assert in_stock == pytest.approx(view.stock_size - (view.peek is not None), abs=0.05)


def test_opponents_are_listed_from_the_easiest():
    agents = ask(table(CountsMoves()), "state")["state"]["options"]["agents"]
    assert agents[:3] == ["random", "greedy", "counter"]
    assert agents.index("expert_v0") < agents.index("expert")
    assert agents[-2:] == ["oracle", "CountsMoves"]


def test_a_new_sitting_keeps_the_finished_deals_up_to_a_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(messages, "MOST_DEALS", 2)
    backend, house = (
        table(CountsMoves(), deals=1, seed=0),
        {"rules": {"players": 3}, "lead": "pass"},
    )
    assert not finish(backend)["can_deal"]
    state = change(backend, "sit", agents=["CountsMoves", "oracle"], **house)["state"]
    assert (state["names"], state["totals"]) == (
        ["human", "CountsMoves", "oracle (cheats)"],
        [0] * 3,
    )
    finish(backend)
    (tmp_path / "mine").write_text(ask(backend, "download")["records"])
    assert list(read_records(tmp_path / "mine")) == backend.manager.finished
    assert "at most 2 deals" in change(backend, "sit", agents=["greedy"], **house)["error"]


def test_a_record_opens_and_agents_can_be_watched_and_each_keeps_its_place(tmp_path):
    backend, records = table("greedy", hints="counter"), random_records(2)
    file = base64.b64encode(save(tmp_path / "games.gz", records).read_bytes()).decode()
    opened = ask(backend, "open", file=file)
    watched = ask(backend, "watch", agents=["random", "counter"], rules={"players": 2})["replay"]
    assert (opened["notice"], watched["names"]) == (None, ["random", "counter"])
    second = ask(backend, "replay", shelf=opened["replay"]["shelf"], game=2)["replay"]
    assert tuple(seat["score"] for seat in second["settlement"]) == records[1].scores
    assert ask(backend, "replay", shelf=watched["shelf"], game=1)["replay"] == watched
    (tmp_path / "saved").write_text(ask(backend, "download", shelf=watched["shelf"])["records"])
    (saved,) = read_records(tmp_path / "saved")
    assert saved.scores == tuple(seat["score"] for seat in watched["settlement"])


@pytest.mark.parametrize(("most", "notice"), [(1000, "cutShort"), (2, "onlyFirst")])
def test_a_file_that_is_not_opened_whole_says_so(tmp_path, monkeypatch, most, notice):
    monkeypatch.setattr(messages, "MOST_DEALS", most)
    content = save(tmp_path / "games", random_records(4)).read_bytes()[:-50]
    reply = ask(table("greedy", hints="greedy"), "open", file=base64.b64encode(content).decode())
    assert (reply["notice"], len(reply["replay"]["games"])) == (notice, min(most, 3))


def test_bots_may_be_asked_for_one_choice_at_a_time():
    backend, straight = (table("random", seed=0, record=False) for _ in range(2))
    card = ask(backend, "state")["state"]["choices"][0]["card"]
    state, waited_for = change(backend, "move", card=card, bots=0)["state"], set()
    while state["awaits_bot"]:
        waited_for.add(state["frames"][-1]["player"])
        state = change(backend, "go", bots=1)["state"]
    assert (waited_for, state["frames"]) == ({1, 2, 3}, move(straight)["frames"])


def test_each_bot_sees_the_end_and_one_that_fails_at_it_costs_no_deal(data):
    class Sore:
        seats = ()

        def act(self, view):
            return view.legal_actions[0]

        def finish(self, view):
            Sore.seats += (view.seat,) * view.is_over
            raise RuntimeError("oops")

    backend = table(Sore(), seed=0)
    assert ("oops" in finish(backend)["end_fault"], Sore.seats) == (True, (1, 2, 3))
    assert list(read_records(data / "games.jsonl")) == backend.manager.finished != []
    assert change(backend, "deal")["state"]["end_fault"] is None


def test_an_interrupted_bot_can_be_asked_again():
    class Slow:
        is_interrupted = False

        def act(self, view):
            if Slow.is_interrupted:
                raise KeyboardInterrupt
            return view.legal_actions[0]

    backend, Slow.is_interrupted = table(Slow(), seed=0), True
    assert move(backend)["stalled"]
    Slow.is_interrupted = False
    assert change(backend, "go")["state"]["choices"]


def test_a_new_game_loses_no_totals_and_the_old_sitting_can_go_on():
    backend = table("greedy", seed=0)
    totals = finish(backend)["totals"]
    state = ask(backend, "sit", version=0, agents=["random"], rules={}, lead="draw")["state"]
    assert (state["totals"], state["earlier"]["summary"][:2]) == ([0] * 4, ["greedy", 1])
    assert [sheet["totals"] for sheet in ask(backend, "scores")["scores"]] == [totals]
    state = change(backend, "resume", sitting=state["earlier"]["id"])["state"]
    assert (state["totals"], state["number"], state["seated"]) == (totals, 2, ["greedy"] * 3)


def test_scores_and_the_download_have_every_sitting_after_a_restart(tmp_path):
    before = table(CountsMoves(), seed=0)
    finish(before)
    change(before, "sit", agents=["random"], rules={}, lead="draw")
    for _ in range(2):
        finish(before)
        change(before, "deal")
    backend = table("greedy", hints="greedy")
    latest, first = ask(backend, "scores")["scores"]
    assert (len(latest["deals"]), latest["way_back"]) == (2, None)
    assert first["way_back"] == ["bringAgain", "CountsMoves"]
    replay = ask(backend, "replay", shelf=latest["id"], game=2)["replay"]
    assert (replay["number"], replay["games"]) == (2, [1, 2])
    assert [seat["score"] for seat in replay["settlement"]] == latest["deals"][1]["scores"]
    (tmp_path / "copy").write_text(ask(backend, "download")["records"])
    assert list(read_records(tmp_path / "copy")) == before.manager.finished
    assert ask(table("greedy", record=tmp_path / "copy"), "scores")["scores"] == [latest, first]


@pytest.mark.parametrize(
    ("vs", "has_moved", "goes_on"),
    [
        ("greedy", False, True),
        ("random", False, True),
        ("counter", False, False),
        ("greedy", True, False),
    ],
)
@pytest.mark.parametrize("deals", [0, 1])
def test_an_open_page_rejoins_its_sitting_unless_the_new_run_is_for_something_else(
    deals, vs, has_moved, goes_on
):
    before = table("greedy", seed=0)
    state = change(before, "sit", agents=["random"], rules={"players": 3}, lead="draw")["state"]
    for _ in range(deals):
        state = finish(before)
    backend = table(vs, rules="players=3" if vs == "random" else None)
    if has_moved:
        move(backend)
    now = ask(backend, "rejoin", version=0, **state["rejoin"])["state"]
    is_same = (now["seated"], now["totals"]) == (["random"] * 2, state["totals"])
    assert (is_same, now["number"]) == (goes_on, deals + 1 if goes_on else 1)


def test_a_deal_that_cannot_be_saved_says_so_and_is_saved_when_it_can_be(tmp_path):
    backend = table("greedy", seed=0, record=tmp_path / "mine")
    (tmp_path / "mine").write_text("notes")
    finish(backend)
    reply = change(backend, "deal")
    assert ("error" in reply, reply["state"]["number"]) == (False, 2)
    assert (reply["unkept"]["deals"], "not records" in reply["unkept"]["detail"]) == (1, True)
    (tmp_path / "mine").unlink()
    assert ask(backend, "state", version=backend.version) == {}
    assert list(read_records(tmp_path / "mine")) == backend.manager.finished
