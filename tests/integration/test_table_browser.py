"""The table in a browser: as a file, served, and in notebooks.

It is Chromium, found on PATH or named by CHROMIUM; or the Firefox that FIREFOX names.
Playwright 1.58 can drive a stock Firefox 153, and 1.66 cannot.
"""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from itertools import chain, combinations
from urllib.parse import urlsplit

import numpy as np
import pytest

import redpoint_agents
from recorded import save
from redpoint_agents.expert import Expert
from redpoint_env import Card, Game
from redpoint_env.records import Record, read_records
from redpoint_env.records.lines import format_line
from redpoint_training import replay
from redpoint_training.analysis.costs import judge_game
from redpoint_training.analysis.judge import Judge
from redpoint_training.table.sittings.manager import DEFAULT_VS, SittingManager
from redpoint_training.table.web.backend import Backend
from redpoint_training.table.web.replies import deal_review
from redpoint_training.table.web.server import listen
from sittings import play_a_deal

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
PATIENCE = 90_000  # Milliseconds. Only a failure waits so long.
expect.set_options(timeout=PATIENCE)

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
SPEED = """try { localStorage["redpoint-table"] ??= '{"speed": "%s"}'; } catch {}"""
HOSTILE = ["</script><img src=x onerror=alert(1)>", "<!--<script>", "\"'&amp;$data", "W" * 1000]


def recorded(rules=None, names=None):
    """A game in which any card that may be laid down is."""
    game = Game(rules, seed=3)
    while not game.is_over:
        legal = game.legal_actions()
        game.step(game.pending if game.pending in legal else max(legal, key=game.view().gain))
    return Record.from_game(game, names)


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module")
def browser(downloads):
    firefox, chromium = os.environ.get("FIREFOX"), os.environ.get("CHROMIUM")
    if not (path := firefox or chromium or shutil.which("chromium")):
        pytest.skip("there is no chromium on PATH; install it, or set CHROMIUM")
    with playwright.sync_playwright() as driver:
        where = {"executable_path": path, "downloads_path": downloads}
        if firefox:
            saving = {"browser.download.folderList": 2, "browser.download.dir": str(downloads)}
            browser = driver.firefox.launch(
                channel="moz-firefox", firefox_user_prefs=saving, **where
            )
        else:
            browser = driver.chromium.launch(args=FLAGS, **where)
        yield browser
        browser.close()


@pytest.fixture
def visit(browser):
    """Opens an address. A request for another, a dialog or a console message fails the test."""
    contexts, trouble = [], []

    def visit(address, width=1280, height=800, speed="instant", **options):
        contexts.append(browser.new_context(viewport={"width": width, "height": height}, **options))
        page, site = contexts[-1].new_page(), address.partition("?")[0]
        page.set_default_timeout(PATIENCE)
        page.add_init_script(SPEED % speed)
        page.on("request", lambda r: r.url.startswith((site, "data:")) or trouble.append(r.url))
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.on(
            "console", lambda message: "net::ERR_" in message.text or trouble.append(message.text)
        )
        page.on("pageerror", lambda error: trouble.append(str(error)))
        page.goto(address)
        page.wait_for_selector(".seat")
        return page

    yield visit
    for context in contexts:
        context.close()
    assert trouble == []


@pytest.fixture
def show(visit, tmp_path):
    def show(record, agent="counter", **options):
        return visit(replay(record, tmp_path / "page.html", agent=agent).as_uri(), **options)

    return show


@pytest.fixture
def serve():
    servers = []

    def serve(vs="counter", lang=None, **options):
        manager = SittingManager(vs, **{"seed": 3, "hints": "counter"} | options)
        server, address = listen(Backend(manager), "127.0.0.1", 0, lang)
        servers.append(server)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        return manager, address

    yield serve
    for server in servers:
        server.shutdown()


def cards(page, selector):
    """The cards drawn under a selector; None for a back."""
    links = page.eval_on_selector_all(f"{selector} use", "all => all.map(u => u.href.baseVal)")
    names = [link.split("-")[1] for link in links]
    return tuple(None if name == "back" else Card(name) for name in names)


def step_of(page):
    return int(page.get_by_role("slider").input_value())


def numbers(page, selector):
    return [float(n.replace("−", "-")) for n in page.locator(selector).all_inner_texts()]


def is_in_sight(page, selector):
    """Whether the last match can be seen from its top to its bottom, without scrolling."""
    return page.locator(selector).last.evaluate("""node => {
        const { x, y, width, height } = node.getBoundingClientRect();
        const at = (part) => node.getRootNode().elementFromPoint(x + width / 2, y + height * part);
        return [0.1, 0.9].every((share) => node.contains(at(share)));
    }""")


def click(page, name):
    page.get_by_role("button", name=name).first.click()


def test_stepping_shows_every_position_and_captions_every_flip(show):
    record, counter = recorded(), redpoint_agents.make("counter")
    page, positions, flips = show(record), record.positions(), set()
    for _ in range(int(page.get_by_role("slider").get_attribute("max"))):
        if page.locator(".values").count():
            game, action = next(positions)
            hands = tuple(cards(page, f'[data-seat="{seat}"] .hand') for seat in range(4))
            assert (hands, sorted(cards(page, ".table"))) == (game.hands, list(game.table))
            assert cards(page, ".values .chosen") == (action,)
            values = counter.values(game.view())
            shown = dict(zip(cards(page, ".values"), numbers(page, ".value"), strict=True))
            assert shown == pytest.approx(values, abs=0.006)
            assert page.locator("h2 .differs").count() == (values[action] < max(values.values()))
        before = set(cards(page, ".table"))
        page.keyboard.press("ArrowRight")
        if not page.locator(".settlement").count():
            assert set(cards(page, ".fresh")) == set(cards(page, ".table")) - before
        if "flipped" in page.inner_text(".caption"):
            flips.add(cards(page, ".caption")[0])
    assert (next(positions, None), flips) == (None, set(record.deck[28:]))


@pytest.mark.parametrize(("width", "height"), [(390, 720), (844, 390), (1024, 700)])
def test_the_values_and_the_whole_settlement_are_in_sight(show, width, height):
    record = recorded("capture=optional")
    page = show(record, width=width, height=height)
    assert is_in_sight(page, ".values li")
    assert is_in_sight(page, ".near .slot")
    assert "you may lay a match down" in page.inner_text(".rules")
    page.keyboard.press("End")
    assert is_in_sight(page, ".settlement tr")
    assert is_in_sight(page, ".account li")
    assert f"the {sum(record.game().points)} points that were taken" in page.inner_text(".account")
    winner = page.get_attribute(".winner .who", "title")
    assert winner == record.players[record.scores.index(max(record.scores))]
    for row, terms in zip(
        page.locator(".settlement tbody tr").all(), record.game().settlement, strict=True
    ):
        points, base, *bonuses, score = numbers(row, "td")
        assert (points, score) == (terms.points, terms.score)
        assert points + base + sum(bonuses) == score


def test_close_values_draw_nearly_equal_bars(show):
    class Close:
        def act(self, view):
            return view.legal_actions[0]

        def values(self, view):
            return {card: 0.1 + 0.002 * place for place, card in enumerate(view.legal_actions)}

    widths = [
        bar.bounding_box()["width"]
        for bar in show(recorded(), Close()).locator(".values .bar").all()
    ]
    assert min(widths) > 0.98 * max(widths)


def test_the_controls_step_and_a_reload_keeps_the_place_and_the_side(show):
    page = show(recorded())
    last, steps = int(page.get_by_role("slider").get_attribute("max")), []
    for key in ("Home", "ArrowLeft", "ArrowRight", "End", "ArrowRight", "ArrowLeft"):
        page.keyboard.press(key)
        steps.append(step_of(page))
    assert steps == [0, 0, 1, last, last, last - 1]
    page.get_by_role("slider").click()
    middle = step_of(page)
    for name in ("Next step", "Next step", "Previous step"):
        page.get_by_role("button", name=name).click()
    page.keyboard.press("2")
    page.reload()
    assert (step_of(page), page.locator(".hand.closed").count()) == (middle + 1, 3)


def test_a_seats_side_shows_only_what_that_seat_knows(show):
    record = recorded()
    page, (game, _) = show(record), next(record.positions())
    for seat in range(4):
        page.keyboard.press(str(seat))
        view = game.view(seat)
        assert cards(page, ".near .hand") == view.hand
        assert cards(page, ".peek") == (() if view.peek is None else (view.peek,))
        assert sorted(cards(page, ".values")) == list(view.legal_actions)
        assert set(cards(page, "main")).isdisjoint(view.unseen)
    page = show(record, agent="oracle:lines=8")
    assert "(cheats)" in page.inner_text(".side")
    page.keyboard.press(str(record.leader))
    assert cards(page, ".values") == ()


def test_names_stay_text_and_nothing_sticks_out_of_a_phone(show):
    page = show(recorded(names=HOSTILE), width=360, color_scheme="dark")
    for key in ("Home", "End"):
        page.keyboard.press(key)
        assert page.eval_on_selector("main", "main => main.scrollWidth <= main.clientWidth")
    names = [each.get_attribute("title") for each in page.locator(".settlement .who").all()]
    assert (names, page.locator("img").count(), page.locator("script").count()) == (HOSTILE, 0, 2)
    red = page.eval_on_selector(
        ".app", "a => +getComputedStyle(a).backgroundColor.match(/\\d+/)[0]"
    )
    assert (red < 50) == page.evaluate("matchMedia('(prefers-color-scheme: dark)').matches")


CHOICE, CAN_UNDO = ".felt button", "[data-key=undo][aria-disabled=false]"


def play_deal(page, press):
    """Make the first choice each time, until the deal is over."""
    for _ in range(60):
        page.wait_for_selector(f"{CHOICE}, [data-key=replay]")
        if page.locator("[data-key=replay]").count():
            return
        told = page.locator(".log li").count()
        press(page.locator(CHOICE).first)
        page.locator(".log li").nth(told).wait_for(state="attached")
    raise AssertionError("the deal does not end")


@pytest.mark.parametrize(("width", "height"), [(360, 680), (1280, 720)])
@pytest.mark.parametrize("device", ["mouse", "keyboard"])
def test_a_person_plays_two_whole_deals_and_is_sent_nothing_hidden(
    serve, visit, device, width, height
):
    manager, address = serve(rules="players=2,capture=optional" if width < 400 else None)
    page, replies = visit(address, width, height), []
    page.on("response", lambda response: replies.append(response))

    def press(control):
        if device == "mouse":
            return control.click()
        if not control.evaluate("control => control.matches(':focus')"):
            page.keyboard.press("ArrowRight")
        page.keyboard.press("Enter")

    play_deal(page, press)
    press(page.get_by_role("button", name="Next deal"))
    page.get_by_text("Deal 2").wait_for()
    play_deal(page, press)
    assert tuple(numbers(page, ".score")) == manager.finished[1].scores
    total = re.search(r"total (\S+)", page.inner_text(".near"))[1].replace("−", "-")
    assert float(total) == sum(record.scores[0] for record in manager.finished)
    states = [state for reply in list(replies) if (state := reply.json().get("state"))]
    assert len(states) >= 12
    for state in states:
        for frame in state["frames"]:
            named = {*chain(*frame["hands"]), *frame["table"], (frame["peek"] or {}).get("card")}
            assert named.isdisjoint(state["unseen"])
            assert set(frame["hands"][1]) <= {None}


def tap(control):
    if not os.environ.get("FIREFOX"):
        return control.tap()
    control.dispatch_event("pointerdown", {"pointerType": "touch"})  # Its driver sends no touches.
    return control.dispatch_event("click")


def test_cards_fly_and_a_finger_sees_the_targets_before_it_plays(serve, visit):
    manager, address = serve()
    page = visit(address, 360, 680, "fast", has_touch=True, locale="zh-TW")
    view = manager.sitting.view
    assert "抽牌決定頭家" in page.inner_text(".log")
    card = next(card for card in view.legal_actions if view.matches(card))
    tap(page.locator(f"button[data-card='{card}']"))
    assert (tuple(sorted(cards(page, ".table .lit"))), manager.sitting.view) == (
        view.matches(card),
        view,
    )
    page.evaluate("""() => {
        const felt = document.getElementById("table").shadowRoot.querySelector(".felt");
        const note = () => (window.hasFlown ||= Boolean(felt.querySelector(".ghost")));
        new MutationObserver(note).observe(felt, { childList: true });
    }""")
    tap(page.locator(".table .lit").first)
    page.locator(f".near [data-card='{card}']").wait_for(state="detached")
    assert (card in manager.sitting.view.piles[0], page.evaluate("window.hasFlown")) == (True, True)


def test_hints_beliefs_undo_and_a_mistakes_position_are_a_click_away(serve, visit):
    manager, address = serve(hints=None)
    page = visit(address)
    for name in ("Hint", "Unseen", "Who holds what"):
        page.wait_for_selector(CHOICE)
        page.get_by_role("button", name=name).click()
    page.wait_for_selector("table.beliefs")
    view = manager.sitting.view
    assert cards(page, "button:has(.best)") == (manager.sitting.hint().best,)
    values = page.locator(".value").all_inner_texts()
    assert values[0] == "0"
    assert all(re.fullmatch(r"(0|−\d+) ± \d", each) for each in values[1:])
    assert cards(page, ".unseen") == cards(page, "table.beliefs") == view.unseen
    page.locator(CHOICE).first.dblclick()
    page.wait_for_selector(CAN_UNDO)
    assert len(manager.sitting.view.hand) == 5
    page.keyboard.press("u")
    page.get_by_text("practice").wait_for()
    assert cards(page, ".near .hand") == view.hand
    play_deal(page, lambda control: control.click())
    played, _ = cards(page.wait_for_selector(".mistake") and page, ".mistake")[:2]
    text = page.locator(".panel").first.inner_text().replace("−", "-")
    total, *parts = map(float, re.findall(r"(?:gave up|cost) (-?[\d.]*\d)", text))
    assert total == sum(parts) == round(total)
    assert page.locator(".losses").count() == 0
    page.locator(".mistake").first.click()
    page.wait_for_selector("h2 .differs")
    page.reload()
    page.wait_for_selector(".values")
    assert cards(page, ".values .chosen") == (played,)
    click(page, "Back to my game")
    assert "does not count" in page.inner_text(".caption")


def test_a_reload_and_a_second_tab_lose_nothing(serve, visit):
    manager, address = serve()
    first, second = visit(address), visit(address)
    first.locator(CHOICE).first.click()
    first.wait_for_selector(CAN_UNDO)
    view = manager.sitting.view
    first.reload()
    for page in (first, second):
        page.wait_for_selector(CAN_UNDO)
        assert (cards(page, ".near .hand"), manager.sitting.view) == (view.hand, view)


def test_a_held_key_plays_once_and_a_double_click_undoes_once(serve, visit):
    manager, address = serve()
    page = visit(address)
    page.wait_for_selector(CHOICE)
    page.keyboard.press("ArrowRight")
    for _ in range(3):
        page.keyboard.down("Enter")
        page.wait_for_selector(CAN_UNDO)
    page.keyboard.up("Enter")
    once = manager.sitting.view
    assert len(once.hand) == 5
    page.locator(CHOICE).first.click()
    expect(page.locator(".log li", has_text="You played")).to_have_count(2)
    page.wait_for_selector(CAN_UNDO)
    for count in (1, 2):
        page.dispatch_event(CAN_UNDO, "click", {"detail": count})
        page.get_by_text("practice").wait_for()
        page.wait_for_selector(CHOICE)
    assert manager.sitting.view == once


def test_pause_takes_a_click_that_spans_several_steps(show):
    page = show(recorded(), speed="fast")
    click(page, "Play on")
    page.get_by_role("button", name="Pause").hover()
    page.mouse.down()
    page.locator(".log li").nth(step_of(page) + 2).wait_for()
    page.mouse.up()
    page.get_by_role("button", name="Play on").wait_for()
    assert not page.locator(".settlement").count()


@pytest.mark.parametrize(("width", "height"), [(390, 720), (844, 390)])
def test_a_phone_shows_the_hand_the_table_the_warning_and_the_way_back(serve, visit, width, height):
    page = visit(serve()[1], width, height)

    def press(control):
        assert all(is_in_sight(page, each) for each in (CHOICE, ".asked", "[data-key=undo]"))
        control.click()

    play_deal(page, press)
    click(page, "New game")
    assert "old totals stay" in page.inner_text("footer")
    assert is_in_sight(page, "footer")
    click(page, "Close")
    click(page, "Replay this deal")
    page.get_by_role("slider").press("End")
    assert is_in_sight(page, "[data-key=back]")


def test_a_first_visit_offers_the_rules_in_force(serve, visit):
    page = visit(serve(rules="players=3,capture=optional,red_five_payment=20,peek=false")[1])
    click(page, "Learn it in a minute")
    text = page.inner_text("dialog")
    assert all(words in text for words in ("lay it down", "at most 80", "pays you 20"))
    assert ("bottom card" in text, cards(page, "dialog p")) == (False, (Card("AS"),))
    page.reload()
    page.wait_for_selector(CHOICE)
    assert page.inner_text(".offer") == ""
    page.locator(f"{CHOICE}:has(.note)").first.click()
    page.get_by_text("takes, or lay it down").wait_for()
    click(page, "Lay it down")
    page.locator(".log").get_by_text("choosing not to take").wait_for()


def test_a_chosen_language_outlasts_a_reload(serve, visit):
    page = visit(serve(lang="zh-TW")[1])
    click(page, "選單")
    page.get_by_label("語言").select_option(label="English")
    page.reload()
    expect(page.locator("h1")).to_have_text("Pick Red Points")


def test_the_page_shows_whom_it_waits_for_and_a_bots_traceback(serve, visit):
    released = threading.Event()

    class Slow:
        is_on = False

        def act(self, view):
            return view.legal_actions[0 if not Slow.is_on else 99 * released.wait()]

    page, Slow.is_on = visit(serve(Slow())[1]), True
    page.locator(CHOICE).first.click()
    expect(page.locator(".asked")).to_have_text("Waiting for Fox…")
    released.set()
    click(page, "Show the error")
    expect(page.locator(".fault")).to_contain_text(re.compile("in act.*IndexError", re.DOTALL))
    assert page.locator(".fault").bounding_box()["width"] > 800
    click(page, "Close")
    Slow.is_on = False
    click(page, "Try again")
    page.wait_for_selector(CHOICE)


def test_a_review_whose_request_is_lost_is_asked_for_again(serve, visit):
    page = visit(serve()[1])
    page.evaluate("""() => {
        const real = fetch;
        window.isCut = true;
        window.fetch = (...all) =>
            isCut && all[1].body.includes("review") ? Promise.reject() : real(...all);
    }""")
    play_deal(page, lambda control: control.click())
    page.get_by_text("No answer came").wait_for()
    page.evaluate("isCut = false")
    page.wait_for_selector(".split")


def downloaded(page, folder):
    """The records of the one download, which is then deleted. Firefox's driver reports none."""
    for _ in range(PATIENCE // 100):
        page.wait_for_timeout(100)
        for file in folder.iterdir():
            if file.suffix in ("", ".jsonl") and file.stat().st_size:
                records = list(read_records(file))
                file.unlink()
                return records
    raise AssertionError("nothing was downloaded")


def test_the_page_sets_up_a_game_watches_opens_and_downloads(serve, visit, downloads, tmp_path):
    manager, address = serve()
    page = visit(address)
    click(page, "New game")
    page.get_by_text("House rules").click()
    for label, choice in [
        ("Players", "3"),
        ("Opponent 2", "Very easy (random)"),
        ("Black aces", "neither"),
        ("Who plays first", "take it in turns"),
    ]:
        page.get_by_label(re.compile(f"^{label}")).select_option(label=choice)
    assert "Plays any card" in page.inner_text("dialog")
    click(page, "Sit down")
    page.wait_for_selector(".rules")
    play_deal(page, lambda control: control.click())
    (record,) = manager.finished
    assert (str(record.rules), record.players[2]) == ("players=3,black_aces=none", "random")
    click(page, "Menu")
    click(page, "Download my games")
    assert downloaded(page, downloads) == [record]
    file = save(tmp_path / "games", [record, recorded(), record])
    file.write_bytes(file.read_bytes()[:-50])
    page.get_by_label("Open a record").set_input_files(file)
    page.get_by_text("cut off at its end").wait_for()
    page.locator("[data-key=game]").select_option(label="2")
    page.get_by_text("Game 2, turn 1").wait_for()
    other = visit(address)
    click(other, "New game")
    other.get_by_text("Only watch").click()
    click(other, "Watch the bots play")
    other.wait_for_selector("[data-key=back]")
    assert other.locator(".plate bdi").all_inner_texts() == ["random", "Fox", "Deer"]
    click(other, "Save this game")
    assert [each.players for each in downloaded(other, downloads)] == [
        ("counter", "counter", "random")
    ]
    page.reload()
    page.get_by_text("Game 2, turn 1").wait_for()
    assert page.locator("[data-key=game] option").count() == 2


def twins_of(view):
    """Two cards of the hand that match the same cards, so that both light the table alike."""
    pairs = combinations(view.legal_actions, 2)
    return next((p for p in pairs if view.matches(p[0]) == view.matches(p[1]) != ()), None)


@pytest.mark.parametrize("rules", ["default", "capture=optional"])
def test_a_finger_that_changes_its_mind_plays_the_card_that_it_chose_last(serve, visit, rules):
    games = ((seed, Game(rules, seed=seed)) for seed in range(999))
    seed = next(seed for seed, game in games if game.player == 0 and twins_of(game.view()))
    manager, address = serve(seed=seed, rules=rules)
    page, view = visit(address, 360, 680, has_touch=True), manager.sitting.view
    first, second = twins_of(view)
    target = view.matches(second)[-1]
    for card in (first, second, target):
        tap(page.locator(f"button[data-card='{card}']"))
    page.locator(".log").get_by_text("You flipped").wait_for()
    assert manager.sitting.view.history[0][1:] == (second, False, (target,))


def test_scores_has_every_sitting_and_asks_before_it_leaves_a_deal(serve, visit, downloads):
    class Mine:
        def act(self, view):
            return view.legal_actions[0]

    old = play_a_deal(SittingManager("greedy:epsilon=0.5", rules="players=2"))
    mine = play_a_deal(SittingManager(Mine()))
    latest = play_a_deal(play_a_deal(SittingManager("random")))
    manager, address = serve()
    page = visit(address)
    page.locator(CHOICE).first.click()
    page.wait_for_selector(CAN_UNDO)
    view = manager.sitting.view
    click(page, "Menu")
    click(page, "Download my games (4)")
    assert downloaded(page, downloads) == old.finished + mine.finished + latest.finished
    click(page, "Close")
    for answer in ("Keep playing it", "Leave it"):
        assert manager.sitting.view == view
        click(page, "Scores")
        expect(page.locator("dialog code")).to_have_text(
            ["Mine", "--vs greedy:epsilon=0.5 --rules players=2"]
        )
        click(page, "Go on with it")
        click(page, answer)
    page.get_by_text("Deal 3, turn").wait_for()
    assert manager.sitting.totals == latest.sitting.totals


def test_a_replay_has_its_deals_number_keeps_its_side_and_gives_way_to_back(serve, visit):
    play_a_deal(SittingManager("random"))
    records = play_a_deal(play_a_deal(SittingManager("greedy"))).finished
    page = visit(serve()[1])
    click(page, "Scores")
    click(page, "Deal 2")
    page.get_by_text("Deal 2, turn 1 ").wait_for()
    page.keyboard.press("1")
    page.locator("[data-key=game]").select_option(label="1")
    page.get_by_text("Deal 1, turn 1 ").wait_for()
    assert cards(page, ".near .hand") == records[0].game().opening().hands[1]
    assert page.locator(".hand.closed").count() == 3
    page.keyboard.press("ArrowRight")
    page.evaluate("history.back()")
    page.wait_for_selector(CHOICE)
    page.evaluate("history.forward()")
    page.wait_for_selector("[data-key=back]")
    assert step_of(page) == 1


def test_the_page_responds_while_the_review_is_computed_and_then_lists_every_mistake(
    serve, visit, monkeypatch
):
    released = threading.Event()

    def judged(_, record, seats):
        released.wait(PATIENCE / 1000)
        return judge_game(Judge("greedy"), record, seats)

    def lay_down(control):
        button = page.locator("[data-key=layDown]")
        best = page.locator(".near button:has(.note)")
        (button if button.count() else best.first if best.count() else control).click()

    monkeypatch.setattr(deal_review, "judge_game", judged)
    manager, address = serve(rules="players=2,capture=optional")
    page = visit(address)
    play_deal(page, lay_down)
    click(page, "Scores")
    page.wait_for_selector(".sheet")
    assert "Thinking" in page.inner_text(".side")
    click(page, "Close")
    released.set()
    mistakes = judged(None, manager.finished[0], [0]).mistakes
    expect(page.locator(".mistake")).to_have_count(len(mistakes))
    told = "\n".join(page.locator(".mistake").all_inner_texts())
    assert len(mistakes) > 3
    assert re.search(r"laying down\s+cost \d+; taking\s+was better", told)


@pytest.mark.parametrize(("width", "height"), [(667, 375), (360, 560), (980, 610)])
def test_two_players_have_cards_that_can_be_read_and_the_way_to_lay_one_down(
    serve, visit, width, height
):
    page, laid = visit(serve("random", rules="players=2,capture=optional")[1], width, height), []

    def press(control):
        slots = page.locator(".felt .slot")
        assert min(slots.evaluate_all("all => all.map(slot => slot.offsetWidth)")) >= 32
        is_offered = page.locator("[data-key=layDown]").count()
        needed = "[data-key=layDown]" if is_offered else CHOICE
        assert all(is_in_sight(page, each) for each in (needed, CHOICE, ".asked"))
        laid.append(is_offered)
        page.locator(needed).first.dispatch_event("click")

    play_deal(page, press)
    assert sum(laid) > 2


def test_a_newcomer_is_offered_easier_opponents_in_order(serve, visit):
    manager, address = serve(DEFAULT_VS)
    page = visit(address, 360, 560)
    click(page, "Easier opponents")
    levels = page.locator("[data-key='agent 1'] option").all_inner_texts()
    ladder = ["Very easy", "Easy", "Medium", "Hard", "Very hard", "Hardest", "Cheats"]
    places = [ladder.index(level.partition(" (")[0]) for level in levels]
    assert places == sorted(places)
    click(page, "Sit down")
    expect(page.locator(".others .plate small")).to_have_text(["greedy"] * 3)
    assert (manager.sitting.names[1:], "Easier" in page.inner_text(".offer")) == (
        ["greedy"] * 3,
        False,
    )


def test_beliefs_have_the_stock_and_are_sure_only_of_what_is_sure(serve, visit, monkeypatch):
    def beliefs(_, view):
        chances = np.zeros((4, 52))
        chances[1, view.unseen[0]] = 0.001
        chances[2, view.unseen[1]] = 1
        return chances

    monkeypatch.setattr(Expert, "beliefs", beliefs)
    page = visit(serve()[1])
    page.wait_for_selector(CHOICE)
    click(page, "Who holds what")
    expect(page.locator("table.beliefs thead th").last).to_have_text("Stock")
    shown = page.locator("table.beliefs td").all_inner_texts()
    assert shown[:8] == ["<1%", "0%", "0%", ">99%", "0%", "100%", "0%", "0%"]


def test_a_deal_that_is_not_kept_says_so_until_it_is(serve, visit, tmp_path):
    folder = tmp_path / "stick"
    folder.mkdir()
    manager, address = serve(record=folder / "games.jsonl")
    page = visit(address)
    shutil.rmtree(folder)
    play_deal(page, lambda control: control.click())
    expect(page.locator(".alert")).to_contain_text(re.compile("Not kept yet.*folder is gone"))
    click(page, "Next deal")
    page.get_by_text("Deal 2").wait_for()
    folder.mkdir()
    expect(page.locator(".alert")).to_be_empty()
    assert list(read_records(folder / "games.jsonl")) == manager.finished


def test_a_files_errors_are_in_the_chosen_language(serve, visit, tmp_path):
    page = visit(serve(lang="zh-TW")[1])
    good = format_line(recorded())
    for content, words in [
        (b"", "沒有完整的牌局"),
        (good + b"notes", "第 2 行不是"),
        (good.replace(b'"scores":[', b'"scores":[1e9,', 1), "第 1 行不是"),
        (re.sub(rb'"actions":\["\w+",', b'"actions":[', good), "不合規則：第 1 手"),
    ]:
        (tmp_path / "games").write_bytes(content)
        click(page, "選單")
        page.get_by_label("開啟牌譜").set_input_files(tmp_path / "games")
        expect(page.locator(".alert")).to_contain_text(words)
        assert not re.search("[a-z]", page.inner_text(".alert"))
    click(page, "詳細原因")
    expect(page.locator(".fault")).to_contain_text("line 1, turn 1: ")


@contextmanager
def running(line, folder, stop=signal.SIGTERM, **environment):
    """A server, started as a module of Python's. It gives the first address that is printed."""
    with subprocess.Popen(
        [sys.executable, "-m", *line.split()],
        cwd=folder,
        env=os.environ | {"PYTHONUNBUFFERED": "1"} | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            found = (
                re.search(r"http://(127\.0\.0\.1|localhost):[1-9]\S+", x) for x in process.stdout
            )
            address = next(filter(None, found))[0]
            threading.Thread(target=process.stdout.read, daemon=True).start()
            while process.poll() is None:  # Some print it before they listen.
                with (
                    suppress(OSError),
                    socket.create_connection(("127.0.0.1", urlsplit(address).port)),
                ):
                    break
                time.sleep(0.1)
            yield address
        finally:
            process.send_signal(stop)


def test_an_open_page_outlasts_a_restart_and_its_sitting_goes_on(visit, tmp_path):
    line = "redpoint_training play --browser --vs greedy --hints greedy --port {}"
    opener = f"{sys.executable} -c \"import sys; open('opened', 'w').write(sys.argv[1])\" %s"
    with running(line.format(0), tmp_path, signal.SIGINT, BROWSER=opener) as address:
        page = visit(address)
        play_deal(page, lambda control: control.click())
        scores = numbers(page, ".score")
        click(page, "Next deal")
        page.locator(CHOICE).first.click()
        page.wait_for_selector(CAN_UNDO)
    opened = urlsplit((tmp_path / "opened").read_text())
    assert (opened.netloc, opened.query) == (urlsplit(address).netloc, "")
    page.get_by_text("The connection is lost").wait_for()
    with running(line.format(urlsplit(address).port), tmp_path, BROWSER=opener):
        page.get_by_text("the unfinished deal was dropped").wait_for()
        expect(page.locator(".near .slot")).to_have_count(6)
        assert ("Deal 2" in page.inner_text(".top"), page.inner_text(".offer")) == (True, "")
        click(page, "Scores")
        page.wait_for_selector(".sheet")
        assert numbers(page, ".sheet td") == scores * 2
        assert os.environ["REDPOINT_DATA_DIR"] in page.inner_text("dialog")
        click(page, "Deal 1")
        page.get_by_role("slider").press("End")
        assert numbers(page, ".score") == scores


TABLE = """
from redpoint_training.widget import Replay, Table

class Mine:
    def act(self, view):
        return view.legal_actions[0]

table = Table(Mine(), seed=3, hints="counter", record="mine.jsonl")
table
"""
LAB = """
    jupyterlab --no-browser --allow-root --ip 127.0.0.1 --port 0
    --LabApp.news_url= --LabApp.extension_manager=readonly
    --LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate
"""


@pytest.fixture
def notebook(browser):
    page = browser.new_page(viewport={"width": 1366, "height": 660})
    page.set_default_timeout(PATIENCE)
    page.add_init_script(SPEED % "instant")
    yield page
    page.close()


@contextmanager
def in_jupyterlab(page, folder, sources):
    """Open a dark notebook of these cells, which saves its widgets' state."""
    nbformat = pytest.importorskip("nbformat")
    pytest.importorskip("jupyterlab")
    cells = [nbformat.v4.new_code_cell(each) for each in sources]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), folder / "table.ipynb")
    for name, content in {
        "@jupyterlab/apputils-extension/themes": {"theme": "JupyterLab Dark"},
        "@jupyterlab/notebook-extension/tracker": {"windowingMode": "none"},
        "@jupyter-widgets/jupyterlab-manager/plugin": {"saveState": True},
    }.items():
        file = folder / f"config/lab/user-settings/{name}.jupyterlab-settings"
        file.parent.mkdir(parents=True)
        file.write_text(json.dumps(content))
    folders = {f"JUPYTER_{each.upper()}_DIR": str(folder / each) for each in ("config", "runtime")}
    with running(LAB, folder, **folders) as address:
        page.goto(address.replace("/lab?", "/lab/tree/table.ipynb?"))
        page.get_by_text(re.compile(r"\| Idle")).wait_for()
        yield


def save_notebook(page, press_in):
    with page.expect_response(lambda r: r.request.method == "PUT" and "table.ipynb" in r.url):
        press_in.press("Control+s")


def test_a_table_in_jupyterlab_shares_the_keys_the_theme_and_its_picture(notebook, tmp_path):
    nbformat, page = pytest.importorskip("nbformat"), notebook
    sources = (TABLE, "table", 'Replay(table.records * 2, agent="counter")')
    editors, first, second = (
        page.locator(".jp-Cell .cm-content"),
        *map(page.locator(".app").nth, (0, 1)),
    )

    def saved(press_in):
        save_notebook(page, press_in)
        return [
            cell.outputs[-1].data
            for cell in nbformat.read(tmp_path / "table.ipynb", 4).cells
            if cell.outputs
        ]

    with in_jupyterlab(page, tmp_path, sources):
        for place in (0, 1):
            editors.nth(place).press("Control+Enter")
            page.locator(".app").nth(place).locator(CHOICE).first.wait_for()
        expect(first).to_have_css("color-scheme", "dark")
        assert (
            first.bounding_box()["height"] < page.locator(".jp-Notebook").bounding_box()["height"]
        )
        # The bots finish while the person is typing in a cell.
        first.locator(CHOICE).first.evaluate("""card => {
            card.dispatchEvent(new KeyboardEvent("keydown", { key: "x", bubbles: true }));
            card.click();
            document.querySelector(".jp-Cell .cm-content").focus();
        }""")
        first.locator(CAN_UNDO).wait_for()
        expect(editors.first).to_be_focused()
        expect(second.locator(".near .slot")).to_have_count(5)
        first.locator(CHOICE).first.press("Escape")
        expect(page.locator(".jp-Cell").first).to_be_focused()
        saved(first)
        page.reload()
        first.locator(CHOICE).first.wait_for()
        while not first.locator("[data-key=replay]").count():
            told = first.locator(".log li").count()
            first.locator(CHOICE).first.press("Enter")
            first.locator(".log li").nth(told).wait_for(state="attached")
            first.locator(f"{CHOICE}, [data-key=replay]").first.wait_for()
        assert tuple(numbers(first, ".score")) == next(read_records(tmp_path / "mine.jsonl")).scores
        assert not page.get_by_alt_text("The table").first.is_visible()
        editors.last.press("Control+Enter")
        page.locator("[data-key=game]").select_option(label="2")
        page.get_by_text("Game 2").wait_for()
        before = page.get_by_alt_text("The table").last.get_attribute("src")
        page.get_by_role("slider").press("End")
        expect(page.get_by_alt_text("The table").last).not_to_have_attribute("src", before)
        pictures = saved(first)
    assert all("data:image/svg+xml" in each["text/html"] for each in pictures)
    assert ["The deal is over" in each["text/plain"] for each in pictures] == [True] * 3


def test_without_their_kernel_a_table_and_a_replay_are_pictures(notebook, tmp_path):
    save(tmp_path / "games.jsonl", [recorded(), recorded("players=2")])
    page, sources = notebook, (TABLE, 'Replay("games.jsonl", agent="counter")')
    page.set_viewport_size({"width": 1366, "height": 800})
    editors, pictures = page.locator(".jp-Cell .cm-content"), page.get_by_alt_text("The table")

    def expect_only_pictures():
        expect(page.get_by_text("Run the cell again").locator("visible=true")).to_have_count(2)
        expect(pictures.locator("visible=true")).to_have_count(2)
        expect(page.locator(".app:visible")).to_have_count(0)

    with in_jupyterlab(page, tmp_path, sources):
        editors.first.press("Control+Enter")
        page.locator(CHOICE).first.wait_for()
        assert page.locator(".felt").evaluate("felt => felt.scrollHeight <= felt.clientHeight")
        editors.last.press("Control+Enter")
        page.locator("[data-key=game]").select_option(label="2")
        page.get_by_text("Game 2").wait_for()
        save_notebook(page, editors.last)
        assert "widget-state" in (tmp_path / "table.ipynb").read_text()
        page.get_by_title(re.compile("^Restart the kernel( \\(|$)")).click()
        page.get_by_role("button", name="Confirm Kernel Restart").click()
        expect_only_pictures()
        page.reload()
        expect_only_pictures()
        editors.first.press("Control+Enter")
        page.locator(CHOICE).first.click()
        page.wait_for_selector(CAN_UNDO)


def test_a_table_is_played_in_marimo(notebook, tmp_path):
    pytest.importorskip("marimo")
    cell = TABLE.replace("\n", "\n    ")
    (tmp_path / "game.py").write_text(
        f"import marimo\napp = marimo.App()\n@app.cell\ndef _():{cell}"
    )
    line = "marimo -y run game.py --headless --host 127.0.0.1 --token"
    with running(
        line, tmp_path, MARIMO_SKIP_UPDATE_CHECK="1", XDG_CONFIG_HOME=str(tmp_path)
    ) as address:
        notebook.goto(address)
        notebook.locator(CHOICE).first.click()
        expect(notebook.locator(".near .slot")).to_have_count(5)
        notebook.wait_for_selector(CAN_UNDO)
