"""Games for the tests of records, positions, analysis and play."""

import random
from pathlib import Path

import reference
from redpoint_env import Game, Rules
from redpoint_env.records import Record, RecordWriter

VERSION_1 = Path(__file__).parent / "env" / "data" / "records_v1.jsonl"
EVERY_RULES = [Rules(**values) for values in reference.EVERY_RULES]


def random_game(seed, rules=None, actions=100):
    """A game after this many random actions, or at its end."""
    game, rng = Game(rules, seed=seed), random.Random(seed)
    for _ in range(actions):
        if not game.is_over:
            game.step(rng.choice(game.legal_actions()))
    return game


def random_records(count, rules=None, players=None):
    return [Record.from_game(random_game(seed, rules), players) for seed in range(count)]


def save(path, records):
    with RecordWriter(path) as writer:
        for record in records:
            writer.write(record)
    return path


def mutated(text, rng, pieces):
    """Text with a few runs deleted, repeated, or replaced by one of these pieces."""
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(text) + 1)
        stop = start + rng.choice((0, 1, 1, 2, 3, 5, 40))
        text = (
            text[:start]
            + rng.choice((text[:0], 2 * text[start:stop], rng.choice(pieces)))
            + text[stop:]
        )
    return text
