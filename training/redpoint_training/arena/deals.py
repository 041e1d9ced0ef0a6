"""The numbered deals of a seed."""

import secrets
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from redpoint_env import Game, Rules
from redpoint_env.core.loops import batch
from redpoint_env.envs.starts import take_up
from redpoint_env.game.games import Games
from redpoint_env.game.rules import RulesLike, as_rules, blank_deals
from redpoint_env.util.checks import shown, whole_number
from redpoint_env.util.seeding import Seed, stream_key
from redpoint_training.arena import kernels as kernel

EVALUATION = "evaluation"
VALIDATION = "validation"  # The stream for choosing between checkpoints.
MOST_DEALS = 10**12


@dataclass(frozen=True)
class Deals:
    """An endless list of deals. With `shared`, only decks that both of those rules allow.

    With `starts`, the deals take those positions in turn.
    """

    seed: int
    stream: str = EVALUATION
    shared: tuple[Rules, Rules] | None = None
    starts: Games | None = field(default=None, compare=False)

    @classmethod
    def of(cls, seed: Seed, stream: str, shared: tuple[Rules, Rules] | None = None) -> "Deals":
        """From a user's arguments. Without a seed one is drawn, so that it can be reported."""
        if not isinstance(stream, str):
            raise TypeError(f"stream must be a name, such as 'validation', not {shown(stream)}")
        if stream == "deals":
            raise ValueError("the stream 'deals' is what agents train on; give another name")
        seed = secrets.randbits(32) if seed is None else whole_number("seed", seed)
        return cls(seed, stream, shared)

    def key(self, purpose: str) -> np.uint64:
        """The key of some other chance, which tells nothing of the decks."""
        return stream_key(self.seed, f"{self.stream}/{purpose}")

    def rows(self, rules: Rules, first: int, count: int) -> np.ndarray:
        """Records of the deals numbered from `first`, before their first play."""
        key = stream_key(self.seed, self.stream)
        if self.shared is None:
            deals = blank_deals(rules, count)
            batch.start_rows(deals, key, first)
            if self.starts is not None:
                take_up(Games.of(rules, deals), self.starts, first)
            return deals
        deals, twins = (blank_deals(each, count) for each in self.shared)
        kernel.start_shared_rows(deals, twins, key, first)
        return (deals, twins)[self.shared.index(rules)]

    def seats(self, rules: Rules, first: int, count: int) -> np.ndarray:
        """For each deal, the seats that the scored agent plays it from."""
        if self.starts is None:
            return np.tile(np.arange(rules.players), (count, 1))
        return self.starts.player[(first + np.arange(count)) % len(self.starts), None].astype(int)

    def recipe(self, rules: Rules, deal: int) -> str:
        """Python that makes one of these deals."""
        house = "" if rules == Rules() else f", rules='{rules}'"
        if self.shared is not None or self.starts is not None:
            game = Game.of(rules, self.rows(rules, deal, 1))
            deck = [str(card) for card in game.deck]
            return f"redpoint_env.Game(deck={deck}, leader={game.leader}{house})"
        stream = "" if self.stream == EVALUATION else f", stream={self.stream!r}"
        call = f"evaluation_game(seed={self.seed}, deal={deal}{house}{stream})"
        return f"redpoint_training.arena.{call}"


def seed_text(result: Any) -> str:
    """Which deals a result is from, so that those of tuning cannot pass for those of a test."""
    return f"seed {result.seed}{stream_text(result)}"


def stream_text(result: Any) -> str:
    return "" if result.stream == EVALUATION else f", stream {shown(result.stream)}"


def evaluation_game(
    seed: int, deal: int, rules: RulesLike = None, *, stream: str = EVALUATION
) -> Game:
    """A game that the arena deals, before its first play.

    Args:
        seed: The seed of the evaluation.
        deal: The deal's number, from 0.
        rules: The house rules: a `Rules`, a dict, or text like "players=3".
        stream: The stream of the evaluation.

    >>> evaluation_game(seed=0, deal=17).turn
    0
    """
    deals, rules = Deals.of(whole_number("seed", seed), stream), as_rules(rules)
    return Game.of(rules, deals.rows(rules, whole_number("deal", deal, 0, MOST_DEALS), 1))
