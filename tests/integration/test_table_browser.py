"""The table in Chromium, found on PATH or named by CHROMIUM: as a file, served, and in Jupyter."""

import json
import os
import re
import shutil
import subprocess
import sys
import threading
import time
from itertools import chain

import pytest

import redpoint_agents
from recorded import save
from redpoint_env import Card, Game
from redpoint_env.records import Record, read_records
from redpoint_training import replay
from redpoint_training.table.host import Host
from redpoint_training.table.server import listen

playwright = pytest.importorskip("playwright.sync_api")

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
HOSTILE = ["</script><img src=x onerror=alert(1)>", "<!--<script>", "\"'&amp;$data", "W" * 1000]


def recorded(rules=None, names=None):
    """A game in which any card that may be laid down is."""
    game = Game(rules, seed=3)
    while not game.is_over:
        legal = game.legal_actions()
        game.step(game.pending if game.pending in legal else max(legal, key=game.view().gain))
    return Record.from_game(game, names)


@pytest.fixture(scope="module")
def browser():
    path = os.environ.get("CHROMIUM") or shutil.which("chromium")
    if path is None:
        pytest.skip("there is no chromium on PATH; install it, or set CHROMIUM")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=path, args=FLAGS)
        yield browser
        browser.close()


@pytest.fixture
def visit(browser):
    """Opens an address. A request for another, a dialog or a console message fails the test."""
    contexts, trouble = [], []

    def visit(address, width=1280, height=800, speed="instant", **options):
        contexts.append(browser.new_context(viewport={"width": width, "height": height}, **options))
        page = contexts[-1].new_page()
        page.add_init_script(f"localStorage['redpoint-table'] ??= '{json.dumps({'speed': speed})}'")
        page.on("request", lambda r: r.url.startswith(address) or trouble.append(r.url))
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda message: trouble.append(message.text))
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
        return visit(
            replay(record, tmp_path / "page.html", agent=agent).as_uri(), offline=True, **options
        )

    return show


@pytest.fixture
def serve():
    servers = []

    def serve(vs="counter", **options):
        host = Host(vs, **{"seed": 3} | options)
        servers.append(listen(host, "127.0.0.1", 0, None))
        threading.Thread(target=servers[-1].serve_forever, args=(0.01,), daemon=True).start()
        return host, f"http://127.0.0.1:{servers[-1].socket.getsockname()[1]}/"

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
    """Whether the last match is wholly above the steps' controls, without scrolling."""
    box, controls = (page.locator(each).last.bounding_box() for each in (selector, ".steps"))
    return box["y"] + box["height"] <= controls["y"]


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
        if "flipped" in page.get_by_role("status").inner_text():
            flips.add(cards(page, ".caption")[0])
    assert (next(positions, None), flips) == (None, set(record.deck[28:]))


@pytest.mark.parametrize(("width", "height"), [(390, 720), (1024, 700)])
def test_the_values_and_the_whole_settlement_are_in_sight(show, width, height):
    record = recorded("capture=optional")
    page = show(record, width=width, height=height)
    assert is_in_sight(page, ".values li")
    assert "you may lay a match down" in page.inner_text(".rules")
    page.keyboard.press("End")
    assert is_in_sight(page, ".settlement tr")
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
    assert (
        page.eval_on_selector(".app", "a => +getComputedStyle(a).backgroundColor.match(/\\d+/)[0]")
        < 50
    )


CHOICE = ".felt button"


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
    host, address = serve(rules="players=2,capture=optional" if width < 400 else None)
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
    assert tuple(numbers(page, ".score")) == host.finished[1].scores
    total = re.search(r"total (\S+)", page.inner_text(".near"))[1].replace("−", "-")
    assert float(total) == sum(record.scores[0] for record in host.finished)
    states = [state for reply in replies if (state := reply.json().get("state"))]
    assert len(states) >= 12
    for state in states:
        for frame in state["frames"]:
            named = {*chain(*frame["hands"]), *frame["table"], (frame["peek"] or {}).get("card")}
            assert named.isdisjoint(state["unseen"])
            assert set(frame["hands"][1]) <= {None}


def test_cards_fly_and_a_finger_sees_the_targets_before_it_plays(serve, visit):
    host, address = serve()
    page, view = visit(address, 360, 680, "fast", has_touch=True, locale="zh-TW"), host.sitting.view
    assert "抽牌決定頭家" in page.inner_text(".caption")
    page.wait_for_selector(".ghost")
    card = next(card for card in view.legal_actions if view.matches(card))
    page.tap(f"button[data-card='{card}']")
    assert (tuple(sorted(cards(page, ".table .lit"))), host.sitting.view) == (
        view.matches(card),
        view,
    )
    page.locator(".table .lit").first.tap()
    page.locator(f".near [data-card='{card}']").wait_for(state="detached")
    assert card in host.sitting.view.piles[0]


def test_hints_beliefs_undo_and_a_mistakes_position_are_a_click_away(serve, visit):
    host, address = serve()
    page = visit(address)
    for name in ("Hint", "Unseen", "Who holds what"):
        page.wait_for_selector(CHOICE)
        page.get_by_role("button", name=name).click()
    page.wait_for_selector("table.beliefs")
    view = host.sitting.view
    assert cards(page, "button:has(.best)") == (host.sitting.hint()[0],)
    assert cards(page, ".unseen") == cards(page, "table.beliefs") == view.unseen
    page.locator(CHOICE).first.dblclick()
    page.wait_for_selector("[data-key=undo][aria-disabled=false]")
    assert len(host.sitting.view.hand) == 5
    page.keyboard.press("u")
    page.get_by_text("practice").wait_for()
    assert cards(page, ".near .hand") == view.hand
    play_deal(page, lambda control: control.click())
    played, _ = cards(page.wait_for_selector(".mistake") and page, ".mistake")[:2]
    page.locator(".mistake").first.click()
    page.wait_for_selector("h2 .differs")
    page.reload()
    page.wait_for_selector(".values")
    assert cards(page, ".values .chosen") == (played,)
    page.get_by_role("button", name="Back to my game").click()
    assert "does not count" in page.inner_text(".caption")


def test_a_reload_and_a_second_tab_lose_nothing(serve, visit):
    host, address = serve()
    first, second = visit(address), visit(address)
    second.wait_for_selector(CHOICE)
    first.locator(CHOICE).first.click()
    first.wait_for_selector("[data-key=undo][aria-disabled=false]")
    view = host.sitting.view
    second.locator(CHOICE).last.click()
    first.reload()
    for page in (first, second):
        page.wait_for_selector("[data-key=undo][aria-disabled=false]")
        assert (cards(page, ".near .hand"), host.sitting.view) == (view.hand, view)


def test_the_page_sets_up_a_game_watches_opens_and_downloads(serve, visit, tmp_path):
    host, address = serve(hints="counter")
    page = visit(address)
    page.get_by_role("button", name="New game").click()
    page.get_by_text("House rules").click()
    for label, choice in [
        ("Players", "3"),
        ("Opponent 2", "random"),
        ("Black aces", "neither"),
        ("The lead", "passes on"),
    ]:
        page.get_by_label(re.compile(f"^{label}")).select_option(label=choice)
    page.get_by_role("button", name="Sit down").click()
    page.wait_for_selector(".rules")
    play_deal(page, lambda control: control.click())
    (record,) = host.finished
    assert (str(record.rules), record.players[2]) == ("players=3,black_aces=none", "random")
    page.get_by_role("button", name="Menu").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download my games").click()
    assert list(read_records(download.value.path())) == [record]
    page.get_by_label("Open a record").set_input_files(
        save(tmp_path / "g.gz", [record, recorded()])
    )
    page.locator("[data-key=game]").select_option(label="2")
    page.get_by_text("Game 2, turn 1").wait_for()
    page.get_by_role("button", name="New game").click()
    page.get_by_role("button", name="Watch the bots play").click()
    page.wait_for_selector(".settlement")
    assert page.locator(".settlement bdi").all_inner_texts() == ["counter", "counter", "random"]


def test_the_command_prints_its_address_opens_it_and_records(visit, tmp_path):
    line = "-m redpoint_training play --browser --port 0 --vs greedy --lang zh-TW --deals 1"
    line += " --record mine"
    opener = f"{sys.executable} -c \"import sys; open('opened', 'w').write(sys.argv[1])\" %s"
    options = {
        "cwd": tmp_path,
        "stdout": subprocess.PIPE,
        "text": True,
        "env": os.environ | {"BROWSER": opener},
    }
    with subprocess.Popen([sys.executable, *line.split()], **options) as process:
        try:
            address = process.stdout.readline().split()[-1]
            page = visit(address)
            play_deal(page, lambda control: control.click())
            assert "最後一局" in page.inner_text(".caption")
            page.close()
        finally:
            process.terminate()
    assert (tmp_path / "opened").read_text() == address
    assert len(list(read_records(tmp_path / "mine"))) == 1


NOTEBOOK = """
from redpoint_training.widget import Replay, Table

class Mine:
    def act(self, view):
        return view.legal_actions[0]

table = Table(Mine(), seed=3, record="mine.jsonl")
table
"""


def test_a_deal_is_played_and_replayed_in_jupyterlab_and_the_notebook_keeps_a_picture(
    browser, tmp_path
):
    nbformat = pytest.importorskip("nbformat")
    pytest.importorskip("jupyterlab")
    cells = [
        nbformat.v4.new_code_cell(each)
        for each in (NOTEBOOK, 'Replay(table.records, agent="counter")')
    ]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), tmp_path / "table.ipynb")
    options = """
        --no-browser --allow-root --ip 127.0.0.1 --port 0
        --LabApp.news_url= --LabApp.extension_manager=readonly
        --LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate
    """
    environment = os.environ | {"JUPYTER_RUNTIME_DIR": str(tmp_path / "run")}
    command = [sys.executable, "-m", "jupyterlab", *options.split()]
    with subprocess.Popen(command, cwd=tmp_path, env=environment) as lab:
        page = browser.new_page(viewport={"width": 1400, "height": 1000})
        try:
            page.set_default_timeout(90_000)
            page.add_init_script("localStorage['redpoint-table'] = '{\"speed\": \"instant\"}'")
            for _ in range(600):
                if found := list(tmp_path.glob("run/jpserver-*-open.html")):
                    break
                time.sleep(0.1)
            server = json.loads(next(found[0].parent.glob("jpserver-*.json")).read_text())
            page.goto(f"{server['url']}lab/tree/table.ipynb?token={server['token']}")
            page.get_by_text(re.compile(r"\| Idle")).wait_for()
            page.locator(".jp-Cell .cm-content").first.press("Shift+Enter")
            page.locator(CHOICE).first.focus()
            play_deal(page, lambda control: control.press("Enter"))
            assert not page.get_by_alt_text("The table").is_visible()
            assert (
                tuple(numbers(page, ".score")) == next(read_records(tmp_path / "mine.jsonl")).scores
            )
            page.locator(".jp-Cell .cm-content").last.press("Control+Enter")
            page.get_by_role("button", name="Next step").click()
            assert step_of(page) == 1
            with page.expect_response(
                lambda response: response.request.method == "PUT" and "table.ipynb" in response.url
            ):
                page.locator(".jp-Cell .cm-content").first.press("Control+s")
        finally:
            page.close()
            lab.terminate()
    for cell in nbformat.read(tmp_path / "table.ipynb", 4).cells:
        assert "data:image/svg+xml" in cell.outputs[-1].data["text/html"]
    assert (
        "The deal is over"
        in nbformat.read(tmp_path / "table.ipynb", 4).cells[0].outputs[-1].data["text/plain"]
    )
