"""The replay page in Chromium, found on PATH or named by the variable CHROMIUM."""

import os
import shutil

import pytest

import redpoint_agents
from redpoint_env import Card, Game
from redpoint_env.records import Record
from redpoint_training import replay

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
def show(browser, tmp_path):
    """Opens a record's page. Any request, dialog, error or console message fails the test."""
    pages, trouble, file = [], [], tmp_path / "page.html"

    def show(record, agent="counter", width=1280, height=800, **options):
        replay(record, file, agent=agent)
        viewport = {"width": width, "height": height}
        page = browser.new_page(viewport=viewport, offline=True, **options)
        page.on("request", lambda r: r.url == file.as_uri() or trouble.append(r.url))
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", lambda error: trouble.append(str(error)))
        page.goto(file.as_uri())
        pages.append(page)
        return page

    yield show
    for page in pages:
        page.close()
    assert trouble == []


def cards(page, selector):
    """The cards drawn under a selector; None for a back."""
    links = page.eval_on_selector_all(f"{selector} use", "all => all.map(u => u.href.baseVal)")
    names = [link.split("-")[1] for link in links]
    return tuple(None if name == "back" else Card(name) for name in names)


def step_of(page):
    return int(page.get_by_role("slider").input_value())


def test_the_arrow_key_walks_through_every_position_with_its_values(show):
    record, counter = recorded(), redpoint_agents.make("counter")
    page = show(record)
    for game, action in record.positions():
        assert cards(page, ".hand") == sum(game.hands, ())
        assert cards(page, ".table") == game.table
        assert cards(page, ".values .chosen") == (action,)
        if game.pending is not None:
            assert cards(page, ".pending") == (game.pending,)
            assert list(cards(page, ".target")) == game.legal_actions()
        numbers = [float(n.replace("−", "-")) for n in page.locator(".value").all_inner_texts()]
        shown = dict(zip(cards(page, ".values"), numbers, strict=True))
        assert shown == pytest.approx(counter.values(game.view()), abs=0.006)
        page.keyboard.press("ArrowRight")
    scores = [float(n.replace("−", "-")) for n in page.locator(".score").all_inner_texts()]
    assert tuple(scores) == record.scores


def test_keys_buttons_and_the_slider_move_one_step_and_stop_at_the_ends(show):
    record = recorded()
    page, last = show(record), len(record.actions)
    for focus in ("#next", "#step", "#side"):
        page.focus(focus)
        steps = []
        for key in ("Home", "ArrowLeft", "ArrowRight", "End", "ArrowRight", "ArrowLeft"):
            page.keyboard.press(key)
            steps.append(step_of(page))
        assert steps == [0, 0, 1, last, last, last - 1]
    page.get_by_role("slider").click()
    middle = step_of(page)
    assert abs(middle - last / 2) <= 1
    assert cards(page, ".table") == list(record.positions())[middle][0].table
    page.get_by_role("button", name="Next step").click()
    assert step_of(page) == middle + 1
    page.get_by_role("button", name="Previous step").click()
    assert step_of(page) == middle


def test_a_seats_side_shows_only_what_that_seat_knows(show):
    record = recorded()
    page, (game, _) = show(record), next(record.positions())
    for seat in range(4):
        page.keyboard.press(str(seat))
        view = game.view(seat)
        assert cards(page, ".near .hand") == view.hand
        assert cards(page, ".seat:not(.near) .hand") == (None,) * 18
        assert cards(page, ".peek") == (() if view.peek is None else (view.peek,))
        assert sorted(cards(page, ".values")) == list(view.legal_actions)
        assert set(cards(page, "main")).isdisjoint(view.unseen)
    page.get_by_label("Side").select_option("all")
    assert cards(page, ".hand") == sum(game.hands, ())


def test_a_cheats_values_are_marked_and_shown_only_with_all_cards_open(show):
    record = recorded()
    page = show(record, agent="oracle:lines=8")
    assert "(cheats)" in page.inner_text("#verdict-title")
    assert len(cards(page, ".values")) == 6
    page.keyboard.press(str(record.leader))
    assert cards(page, ".values") == ()


def test_names_stay_text(show):
    page = show(recorded(names=HOSTILE))
    assert page.locator(".seat h2").all_text_contents() == HOSTILE
    page.keyboard.press("End")
    assert page.locator("tbody th").all_text_contents() == HOSTILE
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)


def test_a_screen_reader_hears_the_cards_and_the_move(show):
    page = show(recorded())
    assert page.get_by_role("img", name="ace of clubs").count() == 1
    assert page.get_by_role("group", name="Table").get_by_role("img").count() == 4
    assert page.get_by_role("status").inner_text().startswith("Turn 1 of 24")


def test_the_page_follows_the_colour_scheme(show):
    brightness = "+getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]"
    assert show(recorded(), color_scheme="light").evaluate(brightness) > 200
    assert show(recorded(), color_scheme="dark").evaluate(brightness) < 50


@pytest.mark.parametrize(("width", "height"), [(1280, 660), (375, 720)])
def test_the_table_and_the_values_show_without_scrolling(show, width, height):
    page = show(recorded(), width=width, height=height)
    assert page.evaluate("document.documentElement.scrollHeight") == height


# Steps through the deal, and lists whatever sticks out, is too small to read, or is covered.
LAYOUT_FAULTS = """() => {
  const faults = [], width = document.documentElement.clientWidth;
  for (let step = 0; step <= document.getElementById("step").max; step++) {
    if (document.documentElement.scrollWidth > width) faults.push(`${step}: scrolls sideways`);
    for (const card of document.querySelectorAll(".card")) {
      const box = card.getBoundingClientRect(), label = `${step}: ${card.ariaLabel}`;
      if (box.left < 0 || box.right > width || box.width < 34) faults.push(label);
      const next = card.parentNode.matches(".hand") && card.nextSibling?.getBoundingClientRect();
      if (next && next.left - box.left < box.width / 5) faults.push(`${label} is covered`);
    }
    document.getElementById("next").click();
  }
  return faults;
}"""


@pytest.mark.parametrize(
    ("rules", "width"),
    [("default", 320), ("players=3", 320), ("players=2,capture=optional", 320), ("players=3", 800)],
)
def test_every_step_fits_a_phone_and_a_tablet(show, rules, width):
    names = HOSTILE[-Game(rules).rules.players :]
    page = show(recorded(rules, names), width=width, has_touch=True)
    button = page.get_by_role("button", name="Next step")
    box = button.bounding_box()
    assert min(box["width"], box["height"]) >= 44
    assert box["y"] + box["height"] <= 800
    button.tap()
    assert step_of(page) == 1
    page.keyboard.press("Home")
    assert page.evaluate(LAYOUT_FAULTS) == []
    assert page.get_by_role("status").inner_text() == "The deal is over"
