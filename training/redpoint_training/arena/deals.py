"""The numbered deals of a seed."""

import secrets
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from redpoint_env import Game, Games, Rules
from redpoint_env.envs.starts import take_up
from redpoint_env.game.rules import RulesLike, as_rules, blank_deals
from redpoint_env.util.checks import shown, whole_number
from redpoint_env.util.seeding import Seed, stream_key
from redpoint_training.arena import kernels as kernel
from redpoint_training.results.reports import counted

EVALUATION = "evaluation"
VALIDATION = "validation"  # The stream for choosing between checkpoints.
MOST_DEALS = 10**12


@dataclass(frozen=True)
class Deals:
    """An endless list of deals. With `shared`, only decks that both of those rules allow.

    With `starts`, the deals take those positions in turn. Unless it `rotates`, a deal is played
    once, with the scored agent as its mover.
    """

    seed: int
    stream: str = EVALUATION
    shared: tuple[Rules, Rules] | None = None
    starts: Games | None = field(default=None, compare=False)
    rotates: bool = True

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

    def games(self, rules: Rules, first: int, count: int) -> Games:
        """The deals numbered from `first`, before anyone at the table has played."""
        key = stream_key(self.seed, self.stream)
        if self.shared is not None:
            deals, twins = (blank_deals(each, count) for each in self.shared)
            kernel.start_shared_rows(deals, twins, key, first)
            return Games.of(rules, (deals, twins)[self.shared.index(rules)])
        games = Games.of_stream(rules, key, first, count)
        if self.starts is not None:
            take_up(games, self.starts, first)
        return games

    def seats(self, rules: Rules, first: int, count: int) -> np.ndarray:
        """For each deal, the seats that the scored agent plays it from."""
        if self.rotates:
            return np.tile(np.arange(rules.players), (count, 1))
        return self.games(rules, first, count).player[:, None]

    def sources(self, deals: int) -> np.ndarray | None:
        """Of several starts, a number for each that is played: that of its mover's dealt hand.

        The seats of one deal need share no number, since what one wins the others lose.
        """
        if self.starts is None or len(self.starts) == 1:
            return None
        known: dict[object, int] = {}
        hands = ((s.opening_table, s.opening().hands[s.player]) for s in self.starts[:deals])
        return np.array([known.setdefault(hand, len(known)) for hand in hands])

    def recipe(self, rules: Rules, deal: int) -> str:
        """Python that makes one of these deals."""
        house = "" if rules == Rules() else f", rules='{rules}'"
        if self.shared is not None or self.starts is not None:
            game = self.games(rules, deal, 1)[0]
            deck = [str(card) for card in game.deck]
            return f"redpoint_env.Game(deck={deck}, leader={game.leader}{house})"
        stream = "" if self.stream == EVALUATION else f", stream={self.stream!r}"
        call = f"evaluation_game(seed={self.seed}, deal={deal}{house}{stream})"
        return f"redpoint_training.arena.{call}"


def seed_text(result: Any) -> str:
    """Which deals a result is from, so that those of tuning cannot pass for those of a test."""
    return f"seed {result.seed}{stream_text(result)}"


def deals_text(result: Any, how: str = "from every seat") -> str:
    return f"{counted(result.deals, 'deal')} {how}, {seed_text(result)}"


def caption(result: Any, has_runs: bool, how: str = "from every seat") -> str:
    """What stands above a table of scores."""
    unit = f"points a game, 95% intervals{' over runs and deals' * has_runs}"
    return f"{deals_text(result, how)}, {result.rules} rules; {unit}"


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
    return deals.games(rules, whole_number("deal", deal, 0, MOST_DEALS), 1)[0]
