"""Who the opponents may be, before any of their moves is seen."""

from typing import Self

import numpy as np

from redpoint_env.game.rules import Rules
from redpoint_env.seats.lineup import Lineup, OpponentsLike
from redpoint_env.seats.players import Player, as_player
from redpoint_env.seats.reading.kinds import ROWS_AT_ONCE, Kind, strangers
from redpoint_env.seats.reading.readable import check_readable

_STRANGER_CHANCE = 0.002  # Where the opponents are named, they are nearly sure to be those.


class OpponentModel:
    """For each opponent, the prior chance of being each kind of player.

    The kinds are the named agents, and then the strangers, who explain any play. Each opponent's
    kind is weighed apart from the others'. Opponents are numbered in playing order, from 0.

    Args:
        opponents: An agent, a line-up or a mix.
        rules: The house rules.
        stranger_chance: The prior chance that an opponent is none of the named agents.

    Attributes:
        players: The named agents.
        kinds: A kind for each of the `players`, and then the strangers.
        priors: By opponent and kind, the prior chance.
        rollout_players: By opponent and kind, the index of the one of the `players` who plays for
            it in a rollout. For a stranger, that is the likeliest of them.
    """

    def __init__(
        self,
        opponents: OpponentsLike | Player,
        rules: Rules,
        stranger_chance: float = _STRANGER_CHANCE,
    ) -> None:
        lineup = Lineup(opponents, rules, lambda agent: as_player(agent).fresh(ROWS_AT_ONCE))
        self.players: list[Player] = lineup.members
        stranger_kinds = strangers()
        self.kinds = [Kind.of(player) for player in self.players] + stranger_kinds

        opponent_count = rules.players - 1
        named_count = len(self.players)
        shares = np.zeros((opponent_count, named_count))  # Of the mix, by opponent and player.
        for weight, members in zip(lineup.weights, lineup.choices, strict=True):
            shares[np.arange(opponent_count), members] += weight / sum(lineup.weights)

        self.priors = np.empty((opponent_count, len(self.kinds)))
        self.priors[:, :named_count] = (1 - stranger_chance) * shares
        self.priors[:, named_count:] = stranger_chance / len(stranger_kinds)

        self.rollout_players = np.empty(self.priors.shape, np.int64)
        self.rollout_players[:, :named_count] = np.arange(named_count)
        self.rollout_players[:, named_count:] = shares.argmax(axis=1, keepdims=True)

    @classmethod
    def checked(cls, opponents: OpponentsLike, rules: Rules) -> Self:
        """A model of opponents whom a user has named. One that cannot be read is refused."""
        model = cls(opponents, rules)
        for player in model.players:
            check_readable(player, rules)
        return model
