"""What the browser and the widget talk to: the host, and the server in front of it."""

import base64
import http.client
import json
import threading

import pytest

from arena_bots import CountsMoves
from recorded import random_records, save
from redpoint_env import Game
from redpoint_env.records import read_records
from redpoint_training import review
from redpoint_training.cli import main
from redpoint_training.table import messages
from redpoint_training.table.host import Host
from redpoint_training.table.server import listen


def ask(host, do, **fields):
    return json.loads(json.dumps(host.answer(json.dumps({"do": do, **fields}).encode())))


def change(host, do, **fields):
    return ask(host, do, version=ask(host, "state")["state"]["version"], **fields)


def move(host, place=0):
    return change(host, "move", card=ask(host, "state")["state"]["choices"][place]["card"])["state"]


def finish(host):
    while not (state := move(host))["settlement"]:
        pass
    return state


@pytest.mark.parametrize("rules", ["default", "players=2,capture=optional", "capture=compulsory"])
def test_two_deals_that_look_the_same_get_the_same_messages(rules):
    host = Host("counter", rules=rules, seed=3)
    while host.sitting.is_open:
        real, told = host.sitting._game, []
        for game in (real.view(0).sample(0), real):
            game._draw_key, host.sitting._game = real._draw_key, game
            told.append(
                [
                    ask(host, do)
                    for do in ("state", "hint", "beliefs", "review", "replay", "download")
                ]
            )
        assert told[0] == told[1]
        move(host)


def test_a_message_that_comes_twice_or_late_moves_once():
    host = Host("greedy", seed=0)
    state = ask(host, "state")["state"]
    first, second = (
        ask(host, "move", version=1, card=each["card"]) for each in state["choices"][:2]
    )
    assert first == second != {"state": state}


@pytest.mark.parametrize(
    ("message", "error"),
    [
        ({"do": "move", "version": 1, "card": 52}, "<= 51|< 52"),
        (
            {"do": "move", "version": 1, "card": int(Game(seed=0).stock[0])},
            "not one of your choices",
        ),
        ({"do": "deal", "version": 1}, "no next deal"),
        ({"do": "undo", "version": 1}, "no move to take back"),
        (
            {"do": "sit", "version": 1, "agents": ["bot.py:Bot"], "rules": {}, "lead": "draw"},
            "unknown agent",
        ),
        (
            {
                "do": "sit",
                "version": 1,
                "agents": ["pimc:worlds=9999999"],
                "rules": {},
                "lead": "draw",
            },
            "unknown agent",
        ),
        (
            {
                "do": "sit",
                "version": 1,
                "agents": ["greedy"],
                "rules": {"players": 5},
                "lead": "draw",
            },
            "players",
        ),
        ({"do": "watch", "agents": ["greedy"], "rules": {}}, "as many agents"),
        ({"do": "open", "file": base64.b64encode(b"notes").decode()}, "^the file, line 1"),
        ({"do": "dance"}, "dance"),
        ([], "object"),
    ],
)
def test_what_is_refused_is_named_and_changes_nothing(message, error):
    host = Host("greedy", seed=0)
    before, reply = ask(host, "state"), host.answer(json.dumps(message).encode())
    with pytest.raises(ValueError, match=error):
        raise ValueError(reply["error"])
    assert ask(host, "state") == before


def test_undo_restores_the_bots_and_makes_the_deal_practice():
    host, straight = (Host(CountsMoves(), seed=0) for _ in range(2))
    before = move(host)
    move(host, -1)
    undone = change(host, "undo")["state"]
    assert (undone["frames"], undone["practice"]) == (before["frames"], True)
    assert (finish(host)["totals"], finish(straight)["totals"]) == (
        [0] * 4,
        [*straight.finished[0].scores],
    )
    assert host.finished[0].actions == straight.finished[0].actions
    assert host.finished[0].players[0] == "human (practice)"
    assert not change(host, "deal")["state"]["practice"]


def test_a_bot_that_fails_gives_no_card_away_and_can_be_asked_again(caplog):
    class Flaky:
        is_broken = False

        def act(self, view):
            return view.unseen[0] if Flaky.is_broken else view.legal_actions[0]

    host = Host(Flaky(), seed=0)
    finish(host)
    change(host, "deal")
    Flaky.is_broken = True
    while not (reply := ask(host, "state"))["state"]["stalled"]:
        move(host)
    assert ("error" in reply, "Flaky chose badly" in caplog.text) == (False, True)
    Flaky.is_broken = False
    assert not change(host, "retry")["state"]["stalled"]
    finish(host)
    assert len(host.finished) == 2


def test_the_debrief_is_the_review_of_the_deal():
    host = Host("counter", seed=1)
    finish(host)
    told, reviewed = ask(host, "review")["review"], review(host.finished, 0, top=3)
    assert (told["skill"], told["losses"][0]["mean"]) == (reviewed.splits[0].skill, reviewed.mean)
    assert (
        [each["cost"] for each in told["mistakes"]] == [move.cost for move in reviewed.moves] != []
    )


def test_a_new_sitting_keeps_the_finished_deals_up_to_a_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(messages, "MOST_DEALS", 2)
    host, table = Host(CountsMoves(), deals=1, seed=0), {"rules": {"players": 3}, "lead": "pass"}
    assert not finish(host)["can_deal"]
    state = change(host, "sit", agents=["CountsMoves", "oracle"], **table)["state"]
    assert (state["names"], state["totals"]) == (
        ["human", "CountsMoves", "oracle (cheats)"],
        [0] * 3,
    )
    finish(host)
    (tmp_path / "mine").write_text(ask(host, "download")["records"])
    assert list(read_records(tmp_path / "mine")) == host.finished
    assert "at most 2 deals" in change(host, "sit", agents=["greedy"], **table)["error"]


def test_a_record_opens_and_agents_can_be_watched(tmp_path):
    host, records = Host("greedy", hints="counter"), random_records(2)
    file = base64.b64encode(save(tmp_path / "games.gz", records).read_bytes()).decode()
    reply = ask(host, "open", file=file, game=2)
    assert (reply["games"], tuple(s["score"] for s in reply["story"]["settlement"])) == (
        2,
        records[1].scores,
    )
    watched = ask(host, "watch", agents=["random", "counter"], rules={"players": 2})["story"]
    assert watched["names"] == ["random", "counter"]
    assert ask(host, "replay", again=True)["story"] == watched


@pytest.fixture(scope="module")
def port():
    with listen(Host("greedy"), "127.0.0.1", 0, None) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server.socket.getsockname()[1]
        server.shutdown()


@pytest.mark.parametrize(
    ("request_line", "headers", "status"),
    [
        ("GET /", {}, 200),
        ("POST /table", {"Host": "localhost:1", "Origin": "http://localhost:1"}, 200),
        ("GET /", {"Host": "evil.example"}, 403),
        ("GET /", {"Host": "127.0.0.1.evil.example"}, 403),
        ("GET /", {"Host": "192.0.2.1"}, 403),
        ("POST /table", {"Origin": "http://evil.example"}, 403),
        ("POST /table", {"Origin": "null"}, 403),
        ("POST /table", {"Content-Type": "text/plain"}, 415),
        ("POST /table", {"Content-Length": "4000000"}, 413),
        ("GET /../pyproject.toml", {}, 404),
    ],
)
def test_the_server_answers_only_its_own_page(port, request_line, headers, status):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=30)
    connection.request(
        *request_line.split(), '{"do":"state"}', {"Content-Type": "application/json"} | headers
    )
    assert connection.getresponse().status == status
    connection.close()


def test_a_port_that_is_taken_says_what_to_do(port, capsys):
    assert main(["play", "--vs", "greedy", "--browser", "--port", str(port)]) == 2
    assert "choose another --port" in capsys.readouterr().err
    assert main(["play", "--port", "0"]) == 2
