import re
import subprocess
import sys
import xml.etree.ElementTree as ET
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from pettingzoo.test import render_test

from redpoint_env import Card, Game, Rules, redpoint_v0
from redpoint_env.game.cards import DECK
from redpoint_env.pictures import deck, table, to_rgb, to_svg
from redpoint_env.pictures.shapes import Placed

SVG, HREF = "{http://www.w3.org/2000/svg}", "{http://www.w3.org/1999/xlink}href"
FACES = {card.name for card in DECK}
RULES = ["default", "players=3,capture=compulsory", "players=2,peek=false", "capture=optional"]


def positions(rules="default", seed=0):
    """Every position of a game in which any card that may be laid down is."""
    game, rng = Game(rules, seed=seed), np.random.default_rng(seed)
    while not game.is_over:
        yield game.copy()
        legal = game.legal_actions()
        game.step(game.pending if game.pending in legal else rng.choice(legal))
    yield game


def midgame(turn=9):
    return next(game for game in positions() if game.turn == turn)


def placed(position, names):
    shapes = table.scene(position).shapes
    return [s for s in shapes if isinstance(s, Placed) and s.figure.name in names]


def faces(position):
    return sorted(Card(shape.figure.name) for shape in placed(position, FACES))


def words(position, names=None):
    return [text.text for text in ET.fromstring(to_svg(position, names)).iter(f"{SVG}text")]


def test_games_and_views_show_themselves_in_a_notebook():
    for position in (midgame(), midgame().view(2)):
        assert ET.fromstring(position._repr_svg_()).tag == f"{SVG}svg"
        assert position._repr_png_().startswith(b"\x89PNG")


@pytest.mark.parametrize("rules", RULES)
def test_a_game_shows_every_hand_the_table_the_pending_card_and_the_peek(rules):
    for game in positions(rules):
        last = game.view((game.leader - 1) % game.rules.players)
        cards = [*sum(game.hands, ()), *game.table, game.pending, last.peek]
        assert faces(game) == sorted(card for card in cards if card is not None)


@pytest.mark.parametrize("rules", RULES)
def test_a_view_shows_its_own_cards_and_a_back_for_each_card_in_other_hands(rules):
    for number, game in enumerate(positions(rules)):
        view = game.view(number % game.rules.players)
        cards = [*view.hand, *view.table, view.pending, view.peek]
        assert faces(view) == sorted(card for card in cards if card is not None)
        stock = len(placed(game, {"back"}))
        assert len(placed(view, {"back"})) - stock == sum(view.hand_sizes) - len(view.hand)


@pytest.mark.parametrize("rules", RULES)
def test_the_picture_of_a_view_holds_no_trace_of_an_unseen_card(rules):
    for number, game in enumerate(list(positions(rules))[::4]):
        view = game.view(number % game.rules.players)
        picture = to_svg(view)
        assert picture == to_svg(view.sample(number).view(view.seat))
        drawn = set(re.findall(r'id="\w+-(\w+)', picture))
        described = set(re.findall(r"\w+[♠♥♦♣]", picture))
        assert {card.name for card in view.table} <= drawn
        assert {card.symbol for card in view.table} <= described
        assert drawn.isdisjoint(card.name for card in view.unseen)
        assert described.isdisjoint(card.symbol for card in view.unseen)


def test_the_targets_of_the_pending_card_are_ringed_for_every_seat():
    choices = [game for game in positions(seed=3) if game.pending is not None]
    assert choices
    for game in choices:
        for position in (game, game.view((game.player + 1) % 4)):
            rings = {(ring.x, ring.y) for ring in placed(position, {"ring"})}
            ringed = [Card(s.figure.name) for s in placed(position, FACES) if (s.x, s.y) in rings]
            assert ringed == game.legal_actions()


def test_cards_that_compulsory_capture_bars_are_shaded():
    games = [game for game in positions("capture=compulsory") if game.pending is None][:-1]
    barred = [len(game.hands[game.player]) - len(game.legal_actions()) for game in games]
    assert any(barred)
    assert [len(placed(game, {"shade"})) for game in games] == barred


def test_a_number_card_has_as_many_pips_as_its_rank():
    for card in DECK[:40]:
        parts = [shape.figure.name for shape in deck.face(card, 0).shapes]
        assert parts.count(card.suit) == card.rank


@pytest.mark.parametrize(("players", "badges"), [(4, ["worth40"]), (3, [])])
def test_the_badge_follows_the_rules_in_play(players, badges):
    games = (Game(Rules(players=players), seed=seed) for seed in range(50))
    (ace,) = next(found for game in games if (found := placed(game, {"AC"})))
    assert [s.figure.name for s in ace.figure.shapes if "worth" in s.figure.name] == badges


@pytest.mark.parametrize("rules", [*RULES, "players=2,capture=optional"])
def test_table_cards_never_overlap_and_no_card_leaves_the_picture(rules):
    for game in positions(rules, seed=2):
        for card in placed(game, FACES | {"back"}):
            assert 50 * card.scale < card.x < table.WIDTH - 50 * card.scale
            assert 70 * card.scale < card.y < table.HEIGHT - 70 * card.scale
        cards = placed(game, {card.name for card in game.table})
        for place, a in enumerate(cards):
            for b in cards[:place]:
                assert abs(a.x - b.x) > 100 * a.scale or abs(a.y - b.y) > 140 * a.scale


def test_points_are_shown_throughout_and_scores_at_the_end():
    *_, finished = positions()
    assert {str(points) for points in midgame().points} <= set(words(midgame()))
    shown = {word.replace("−", "-") for word in words(finished)}
    assert {f"{score:+g}" if score else "0" for score in finished.scores} <= shown


def test_a_score_is_itemised_only_when_a_bonus_is_paid():
    endings = [list(positions(seed=seed))[-1] for seed in range(12)]
    assert {game.double_red_five is None for game in endings} == {True, False}
    for game in endings:
        terms = sorted(word for word in words(game) if word.endswith((" red five", " base")))
        paid = ["+30 double red five", *["−10 double red five"] * 3]
        bonuses = [term for term in terms if "0 double" in term]
        assert (bonuses == paid) if game.double_red_five is not None else (terms == [])


def test_the_readmes_picture_is_what_the_code_in_the_docs_draws(tmp_path, monkeypatch):
    docs = Path(__file__).parents[2] / "docs"
    code = re.search(r"```python\n(.*?)```", (docs / "pictures.md").read_text("utf-8"), re.S)[1]
    monkeypatch.chdir(tmp_path)
    exec(code, {})
    drawn, stored = (path / "deal.svg" for path in (tmp_path, docs / "images"))
    is_current = drawn.read_text("utf-8") == stored.read_text("utf-8")  # Too long to diff.
    assert is_current, "run the first block of docs/pictures.md in docs/images/"


def test_no_suit_needs_a_font():
    for game in list(positions())[::5]:
        assert set("".join(words(game))).isdisjoint("♠♥♦♣")


def test_pictures_on_one_page_share_no_id_and_refer_only_to_their_own():
    seen = set()
    for position in (Game(seed=0), Game(seed=0).view(), Game("players=2", seed=0), midgame()):
        root = ET.fromstring(to_svg(position))
        ids = [node.get("id") for node in root.iter() if node.get("id")]
        assert len(ids) == len(set(ids))
        assert seen.isdisjoint(ids)
        assert {use.get(HREF)[1:] for use in root.iter(f"{SVG}use")} == set(ids)
        seen.update(ids)


def test_names_stay_text():
    names = ["<script>", '"&amp;]]>', "\0\ud800", "阿明" * 5000]
    root = ET.fromstring(to_svg(midgame(), names).encode())
    tags = {node.tag.removeprefix(SVG) for node in root.iter()}
    assert tags == {"svg", "desc", "defs", "g", "use", "path", "rect", "text"}
    shown = words(midgame(), names)
    assert {"<script>", '"&amp;]]>', "\\x00\\ud800"} <= set(shown)
    assert any(re.fullmatch("[阿明]{5,10}…", word) for word in shown)


@pytest.mark.parametrize(
    ("position", "names", "error", "message"),
    [
        ("AS", None, TypeError, "a Game or a View, not 'AS'"),
        (None, "abcd", TypeError, "a name for each seat"),
        (None, ["a"], ValueError, "4 entries, one for each seat, not 1"),
    ],
)
def test_bad_arguments_are_named(position, names, error, message):
    with pytest.raises(error, match=message):
        to_svg(position or Game(seed=0), names)


@pytest.mark.parametrize("rules", RULES)
def test_frames_have_one_size_and_change_with_the_position(rules):
    first, *_, last = positions(rules)
    frames = [to_rgb(first), to_rgb(first.view()), to_rgb(last)]
    assert {(frame.shape, frame.dtype.name) for frame in frames} == {((608, 896, 3), "uint8")}
    assert len({frame.tobytes() for frame in frames}) == 3


def test_red_cards_are_drawn_red_and_black_cards_black():
    game = Game(seed=1)
    frame = to_rgb(game)
    shapes = placed(game, {card.name for card in game.table + game.hands[0] if card.rank <= 10})
    assert {Card(shape.figure.name).is_red for shape in shapes} == {True, False}
    for shape in shapes:
        turn = np.exp(1j * np.radians(shape.angle))
        corner_pip = complex(shape.x, shape.y) + complex(-38, -33) * shape.scale * turn
        red, green, _ = frame[int(corner_pip.imag), int(corner_pip.real)]
        assert (red > 150, green < 80) == (Card(shape.figure.name).is_red, True)


def test_the_aec_environment_passes_render_test():
    assert "rgb_array" in redpoint_v0.env().metadata["render_modes"]
    render_test(redpoint_v0.env)


def test_the_gymnasium_environment_renders_only_what_the_learner_knows():
    env = gymnasium.make("RedPoint-v0", render_mode="rgb_array")
    env.reset(seed=0)
    assert np.array_equal(env.render(), to_rgb(env.unwrapped.view()))


def test_an_svg_needs_no_plotting_library():
    script = (
        "import sys, redpoint_env; redpoint_env.Game(seed=0)._repr_svg_();"
        "print({'matplotlib', 'PIL'} & set(sys.modules))"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.stdout.strip() == "set()", result.stderr
