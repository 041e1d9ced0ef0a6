"""The deals that the arena plays: an endless numbered list for each seed and stream."""

import secrets
from collections.abc import Hashable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from redpoint_env import Game, Games, Rules
from redpoint_env.envs.starts import replace_with_starts
from redpoint_env.game.rules import RulesLike, as_rules, blank_deals
from redpoint_env.util.checks import shown, whole_number
from redpoint_env.util.seeding import Seed, stream_key
from redpoint_training.arena import kernels

EVALUATION = "evaluation"  # The stream for scores that are reported.
VALIDATION = "validation"  # The stream for choosing between checkpoints.
_TRAINING = "deals"  # The stream that the environments deal from.
MOST_DEALS = 10**12


@dataclass(frozen=True)
class Deals:
    """An endless list of deals, any of which can be dealt from its number alone.

    Attributes:
        seed: Which list it is.
        stream: A name. Each has its own list for a seed.
        shared: Two sets of rules that are compared. Only decks that both allow are dealt.
        starts: Positions that the deals take in turn, in place of fresh decks.
        rotates: Whether the scored agent plays each deal from every seat. If not, it plays it once,
            from the seat that is to move.
    """

    seed: int
    stream: str = EVALUATION
    shared: tuple[Rules, Rules] | None = None
    starts: Games | None = field(default=None, compare=False)
    rotates: bool = True

    @classmethod
    def of(cls, seed: Seed, stream: str, shared: tuple[Rules, Rules] | None = None) -> "Deals":
        """The deals for a user's arguments. Without a seed, one is drawn that can be reported."""
        if not isinstance(stream, str):
            raise TypeError(f"stream must be a name, such as 'validation', not {shown(stream)}")
        if stream == _TRAINING:
            raise ValueError(f"the stream {stream!r} is what agents train on; give another name")
        seed = secrets.randbits(32) if seed is None else whole_number("seed", seed)
        return cls(seed, stream, shared)

    def rng_key(self, purpose: str) -> np.uint64:
        """An RNG key for some other chance in these deals. It tells nothing of the decks."""
        return stream_key(self.seed, f"{self.stream}/{purpose}")

    def games(self, rules: Rules, first: int, count: int) -> Games:
        """The deals numbered from `first`, before anyone at the table has played."""
        rng_key = stream_key(self.seed, self.stream)
        if self.shared is not None:
            rules_a, rules_b = self.shared
            deals_a = blank_deals(rules_a, count)
            deals_b = blank_deals(rules_b, count)
            kernels.start_shared_rows(deals_a, deals_b, rng_key, first)
            return Games.of(rules, deals_a if rules == rules_a else deals_b)
        games = Games.of_stream(rules, rng_key, first, count)
        if self.starts is not None:
            replace_with_starts(games, self.starts, first)
        return games

    def seats(self, rules: Rules, first: int, count: int) -> NDArray[np.integer]:
        """For each deal numbered from `first`, the seats that the scored agent plays it from."""
        if self.rotates:
            return np.tile(np.arange(rules.players), (count, 1))
        return self.games(rules, first, count).player[:, None]

    def clusters(self, deals: int) -> NDArray[np.int64] | None:
        """A cluster's number for each start that so many deals use; None without several starts.

        Positions that come from one dealt hand are not independent, so they share a cluster. The
        seats of one deal need share none, since what one wins the others lose.
        """
        if self.starts is None or len(self.starts) == 1:
            return None
        cluster_of: dict[Hashable, int] = {}
        clusters = []
        for start in self.starts[:deals]:
            dealt_hand = start.opening().hands[start.player]
            opening = (start.opening_table, dealt_hand)
            if opening not in cluster_of:
                cluster_of[opening] = len(cluster_of)
            clusters.append(cluster_of[opening])
        return np.array(clusters)

    def code_to_deal(self, rules: Rules, deal: int) -> str:
        """A Python expression that makes the `Game` of one of these deals."""
        rules_argument = "" if rules == Rules() else f", rules='{rules}'"
        if self.shared is not None or self.starts is not None:
            game = self.games(rules, deal, 1)[0]
            deck = [str(card) for card in game.deck]
            return f"redpoint_env.Game(deck={deck}, leader={game.leader}{rules_argument})"
        stream_argument = "" if self.stream == EVALUATION else f", stream={self.stream!r}"
        arguments = f"seed={self.seed}, deal={deal}{rules_argument}{stream_argument}"
        return f"redpoint_training.arena.evaluation_game({arguments})"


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
    deals = Deals.of(whole_number("seed", seed), stream)
    rules = as_rules(rules)
    number = whole_number("deal", deal, 0, MOST_DEALS)
    return deals.games(rules, number, 1)[0]
