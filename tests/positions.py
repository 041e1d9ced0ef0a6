"""Positions and bots for the tests of the game and the environments."""

import random
from itertools import permutations

import numpy as np

from redpoint_env import Game, Rules
from reference import DECK, HOUSE_RULES, is_refused

# The default, and each house rule changed alone.
EACH_RULE = [Rules()] + [
    Rules(**{field: value}) for field, values in HOUSE_RULES.items() for value in values[1:]
]


def rigged_deck(hands=(), table="", stock="", rules=None):
    """A deck whose hands (by order), table and stock begin with these cards."""
    rules, rng = rules or Rules(), random.Random(0)
    places = {24 + place: card for place, card in enumerate(table.split())}
    places |= {28 + place: card for place, card in enumerate(stock.split())}
    for order, hand in enumerate(hands):
        places |= {order + rules.players * place: card for place, card in enumerate(hand.split())}
    rest = [card for card in DECK if card not in places.values()]
    for _ in range(100):
        fill = iter(rng.sample(rest, len(rest)))
        deck = [places.get(place) or next(fill) for place in range(52)]
        if not is_refused(deck, vars(rules)):
            break
    return deck


def rigged(hands=(), table="", stock="", **house_rules):
    rules = Rules(**house_rules)
    return Game(rules, deck=rigged_deck(hands, table, stock, rules))


def names(cards):
    return " ".join(card.name for card in cards)


def walk(game, seed=0):
    """Yield the game at each position of a random play to its end, the last included."""
    rng = random.Random(seed)
    yield game
    while not game.is_over:
        game.step(rng.choice(game.legal_actions()))
        yield game


def lowest_legal(masks):
    return np.argmax(masks, axis=-1)


def every_world(game):
    """Each way to place the unseen cards that the rules allow, found by replaying the deal."""
    unseen, found = game.view().unseen, set()
    for order in permutations(unseen):
        swap = dict(zip(unseen, order, strict=True))
        try:
            world = Game(game.rules, deck=[swap.get(c, c) for c in game.deck], leader=game.leader)
            for card in game.actions:
                world.step(card)
        except ValueError:
            continue
        found.add((world.hands, world.stock))
    return sorted(found)


def last_slots(masks):
    return np.sum(masks, axis=-1) - 1


def random_steps(batch, count=40):
    yield batch.reset()
    for _ in range(count):
        yield batch.step(batch.random_actions())


def same(first, second):
    """Whether two nests of dicts, tuples and arrays are equal."""
    try:
        np.testing.assert_equal(first, second)
    except AssertionError:
        return False
    return True


class Dicer:
    """Keeps state and uses chance."""

    def reset(self, rng):
        self.rng, self.moves = rng, 0

    def act(self, view):
        self.moves += 1
        return view.legal_actions[(self.rng.integers(12) + self.moves) % len(view.legal_actions)]
