"""Each column of the features and the menu means what its name says, by the plain reference."""

import random

import numpy as np
import pytest

import reference
from positions import EACH_RULE
from redpoint_env import FEATURE_NAMES, FEATURE_SCALES, BatchEnv, Game, Layout
from reference import DECK, NUMBER, RANK, Referee, worth_under

HOLDERS = ("next1", "next2", "next3", "stock")


def appeal(referee, card):
    """How `greedy` ranks a hand card: any capture by its gain, then the cheapest to lay down."""
    gains = [reference.gain(referee, card, target) for target in referee.targets(card)]
    return 1 + max(gains) if gains else -referee.worth[card]


def positions(rules, seeds=range(3)):
    """The game and the referee at each decision, and each play that has been made."""
    for seed in seeds:
        game, rng, plays = Game(rules, seed), random.Random(seed), []
        referee = Referee([card.name for card in game.deck], game.leader, vars(rules))
        while not game.is_over:
            yield game, referee, plays
            greedily = rng.random() < 0.6
            card = reference.greedy(referee) if greedily else rng.choice(referee.legal_actions())
            if referee.pending is None:
                others = [c for c in DECK if c not in referee.table]
                plays.append((referee.player, card, {c: appeal(referee, c) for c in others}))
            game.step(card)
            referee.step(card)


def knowledge(referee):
    """The mover's peeked cards and unseen cards."""
    seat = referee.player
    peek = [referee.bottom] if seat == referee.peeker and referee.stock else []
    others = [card for other, hand in enumerate(referee.hands) if other != seat for card in hand]
    return peek, [card for card in others + referee.stock if card not in peek]


def move(referee, action):
    """The card that an action moves, what it gains (None if laid down), and the table after."""
    card, target = referee.pending or action, action
    if referee.pending is None:
        targets = sorted(referee.targets(card), key=NUMBER.get)
        target = max(targets, key=lambda t: reference.gain(referee, card, t), default=card)
    if target == card:
        return card, None, [*referee.table, card]
    left = [each for each in referee.table if each not in referee.taken_with(card, target)]
    return card, reference.gain(referee, card, target), left


def ranks_of(card):
    return {"own": RANK[card], "match": RANK[card] if RANK[card] >= 10 else 10 - RANK[card]}


def plain_columns(game, referee, action):
    """Every column that takes no inference."""
    worth, seat, players = referee.worth, referee.player, referee.players
    (peek, unseen), (card, gain, table) = knowledge(referee), move(referee, action)
    hand = referee.hands[seat]
    columns = {
        "card": NUMBER[action] + 1,
        "points": worth[action],
        "gain": gain or 0,
        "captures": gain is not None,
        "shortfall": (move(referee, reference.greedy(referee))[1] or 0) - (gain or 0),
        "greedy_choice": action == reference.greedy(referee),
        "self_matching": RANK[card] in reference.SELF_MATCHING,
        "five": RANK[card] == 5,
        "ace_or_nine": RANK[card] in (1, 9),
        "table_count": len(table),
        "table_points": min(sum(map(worth.get, table)), 127),
        "choosing_target": referee.pending is not None,
        "turn": game.turn,
        "hand_count": len(hand),
        "last_two_cards": len(hand) <= 2,
        "red_fives_left": len(reference.RED_FIVES.difference(*referee.piles)),
        "unseen_points_halved": min(sum(map(worth.get, unseen)) // 2, 127),
    }
    for places, who in enumerate(("self", *HOLDERS[:3])):
        columns[f"order{places}"] = (seat - game.leader) % players == places
        empty = places < players and referee.points()[(seat + places) % players] == 0
        columns[f"{who}_no_points"] = empty
    kept = [each for each in hand if each != card]
    for side, rank in ranks_of(card).items():
        for place, cards in {"hand": kept, "table": table, "unseen": unseen, "peek": peek}.items():
            points = [worth[each] for each in cards if RANK[each] == rank]
            columns[f"{side}_{place}_count"] = len(points)
            columns[f"{side}_{place}_points"] = sum(points)
            columns[f"{side}_{place}_best"] = max(points, default=0)
    return columns


def passed_up(plays, seat, assumption):
    """The cards that a seat would rather have played, and how many of them it played later."""
    cards, surprises = set(), 0
    for _, card, appeals in (play for play in plays if play[0] == seat):
        surprises += card in cards
        if assumption == "greedy":
            rank = {c: (appealing, -NUMBER[c]) for c, appealing in appeals.items()}
        else:
            rank = {c: max(appealing - 1, 0) for c, appealing in appeals.items()}
        cards |= {other for other in rank if rank[other] > rank[card]}
    return cards, surprises


def inferred_columns(referee, plays, action):
    """Chances by iterative scaling, card by card: each is somewhere, and each hand is full."""
    worth, players, unseen = referee.worth, referee.players, knowledge(referee)[1]
    seats = [(referee.player + places) % players for places in range(1, players)]
    sizes = np.array([len(referee.hands[s]) for s in seats] + [0] * (4 - players) + [0], float)
    sizes[3] = len(unseen) - sizes.sum()
    card, columns = move(referee, action)[0], {}
    points, ranks = (np.array([table[c] for c in unseen]) for table in (worth, RANK))
    gains = np.array([max(appeal(referee, c) - 1, 0) for c in unseen])
    gains = gains * ~np.isin(ranks, list(ranks_of(card).values()))
    for assumption, odds in (("sensible", 0.2), ("greedy", 0.004)):
        chances = np.tile(sizes, (len(unseen), 1))
        for place, holder in enumerate(HOLDERS[:3]):
            cards, surprises = passed_up(plays, (*seats, None, None)[place], assumption)
            chances[[c in cards for c in unseen], place] *= odds
            columns[f"{assumption}_{holder}_surprises"] = surprises
        for fitting in range(6):
            chances *= sizes / (chances.sum(axis=0) + 1e-12) if fitting else 1
            chances /= chances.sum(axis=1, keepdims=True)
        for holder, chance in zip(HOLDERS, chances.T, strict=True):
            share = 1 / 3 if holder == "stock" else 1
            for side, rank in ranks_of(card).items():
                name = f"{side}_{assumption}_{holder}_expected"
                columns[name] = 100 * share * chance @ (ranks == rank)
                columns[f"{name}_points"] = 2 * share * chance @ (points * (ranks == rank))
            if holder != "stock":
                columns[f"{assumption}_{holder}_other_gain"] = 2 * chance @ gains
    return columns


@pytest.mark.parametrize("rules", EACH_RULE, ids=str)
def test_every_feature_column_is_what_the_reference_works_out(rules):
    layout = Layout(players=rules.players, features=True)
    for game, referee, plays in positions(rules):
        rows = layout.part(game.view().observation(features=True), "features").tolist()
        actions = sorted(referee.legal_actions(), key=NUMBER.get)
        assert not np.any(rows[len(actions) :])
        for action, row in zip(actions, rows, strict=False):
            expected = plain_columns(game, referee, action)
            for name, value in inferred_columns(referee, plays, action).items():
                expected[name] = pytest.approx(min(value, 127), abs=0.51)
            assert dict(zip(FEATURE_NAMES, row, strict=True)) == expected


def menu_row(referee, action):
    """The columns of a slot, in points."""
    worth, (peek, unseen) = referee.worth, knowledge(referee)
    card, gain, _ = move(referee, action)
    kept = [each for each in referee.hands[referee.player] if each != card]
    partners = [worth[each] for each in unseen if reference.matches(card, each)]
    rivals = sum(RANK[each] == RANK[card] for each in unseen)
    has_twin = card in reference.RED_FIVES and bool(reference.RED_FIVES & {*kept, *unseen})
    at_stake = np.mean(partners or [0]) + worth[card] * (gain is None)
    is_backed = any(reference.matches(card, each) for each in kept + peek)
    return {
        "legal": 1,
        "captures": gain is not None,
        "gain": (gain or 0) / 10,
        "points": worth[card] / 10,
        "can_wait": 0 if gain is None else (gain - worth[card]) / (1 + rivals) / 10,
        "partner_share": sum(partners) / (1 + len(partners)) / 10,
        "splits_fives": has_twin and referee.rules["double_red_five"] != "off",
        "backed_up": is_backed * at_stake / (1 + len(partners)) / 10,
    }


def menu_situation(game, referee, rows):
    worth, seat, points = referee.worth.get, referee.player, referee.points()
    owner = referee.double_red_five_owner()
    shares = 0 if owner is None else referee.players - 1 if owner == seat else -1
    bonus = shares * referee.rules["red_five_payment"]
    return {
        "score": (points[seat] - np.mean(points) + bonus) / 20,
        "hand_points": sum(map(worth, referee.hands[seat])) / 30,
        "partner_shares": sum(row["partner_share"] for row in rows) / 3,
        "table_points": sum(map(worth, referee.table)) / 30,
        "unseen_points": sum(map(worth, knowledge(referee)[1])) / 200,
        "no_points": points[seat] == 0,
        "choosing_target": referee.pending is not None,
        "turn": game.turn / 24,
        "order": (seat - game.leader) % referee.players / 3,
    }


@pytest.mark.parametrize("rules", EACH_RULE, ids=str)
def test_the_menu_is_in_greedys_order_and_every_column_is_what_the_reference_works_out(rules):
    layout = Layout(players=rules.players, encoding="menu")
    for game, referee, _ in positions(rules, range(6)):

        def liking(action, referee=referee):
            card, gain, _ = move(referee, action)
            return -worth_under(vars(rules))[card] if gain is None else 1 + gain, -NUMBER[action]

        menu = sorted(referee.legal_actions(), key=liking, reverse=True)
        assert [card.name for card in game.view().menu] == menu
        assert menu[0] == reference.greedy(referee)
        observation = game.view().observation(encoding="menu")
        rows = [menu_row(referee, action) for action in menu]
        expected = [row[name] for row in rows for name in layout.columns("menu")]
        expected += [0] * (layout.slices["menu"].stop - len(expected))
        expected += map(menu_situation(game, referee, rows).get, layout.columns("situation"))
        assert observation.tolist() == pytest.approx(list(map(float, expected)), abs=1e-5)
        assert layout.space().contains(observation)


@pytest.mark.parametrize("rules", EACH_RULE, ids=str)
@pytest.mark.parametrize("opponents", [None, "random"])
def test_the_inference_that_a_batch_keeps_is_what_a_view_works_out_afresh(rules, opponents):
    batch = BatchEnv(3, rules=rules, features=True, opponents=opponents)
    for turn in range(90):
        step = batch.step(batch.random_actions()) if turn % 70 else batch.reset(seed=0)
        views = (batch.game(row).view() for row in range(3))
        assert step.observation.tolist() == [v.observation(features=True).tolist() for v in views]


def test_the_menus_extras_are_those_of_the_cards_scaled_and_in_the_menus_order():
    extras = {"history": True, "features": True}
    cards, menu = Layout(**extras), Layout(encoding="menu", planes=True, **extras)
    for game, _, _ in positions(EACH_RULE[0]):
        view = game.view()
        raw = view.observation(**extras)
        seen = view.observation(encoding="menu", planes=True, **extras)
        assert menu.space().contains(seen)
        for name, scale in {"taken": 1, "turn": 24, "history": 52}.items():
            assert menu.part(seen, name) * scale == pytest.approx(cards.part(raw, name))
        rows = cards.part(raw, "features")[[view.legal_actions.index(card) for card in view.menu]]
        assert (menu.part(seen, "features") * FEATURE_SCALES)[: len(rows)] == pytest.approx(rows)
