"""A kind of opponent, and how likely it was to make the choices that an opponent made.

A trial supposes that the opponent has one holding, and asks the kind about each of their past
choices in turn. Its likelihood is the product of the kind's chances of choosing as they did. It
ends early, ruled out, at a choice that the kind could not have made.
"""

from typing import Self

import numpy as np
from numpy.typing import NDArray

from redpoint_env.core.loops import reading as kernels
from redpoint_env.core.policies.signature import POLICY
from redpoint_env.core.rules.cards import DECK_SIZE
from redpoint_env.core.rules.state import DEAL
from redpoint_env.game.chance import branch, branches
from redpoint_env.game.games import Games
from redpoint_env.seats.baselines import Greedy, Random
from redpoint_env.seats.players import Player, as_player
from redpoint_env.seats.workload import Workload

ROWS_AT_ONCE = 256  # For a Python agent, which may need a copy or a state for each row.

Trials = NDArray[np.void]  # Of `kernels.TRIAL`.
Evidence = NDArray[np.void]  # Of `kernels.EVIDENCE`: for each choice, how a kind has answered.


class Kind:
    """A way of playing: a player's best card, with some noise.

    Args:
        player: Who is asked.
        epsilon: The chance that it plays any legal card instead.
        temperature: Above 0, it draws its card by the softmax of its values over this.

    Attributes:
        is_exact: Whether one answer gives its exact chances. Compiled code can be asked without its
            noise. A Python agent's own chance is not known, so each answer is only one draw of it.
    """

    def __init__(self, player: Player, epsilon: float = 0, temperature: float = 0) -> None:
        self.player = player
        self.is_exact = not Workload([player]).calls_python
        self._temperature = temperature
        self._noise = np.array([(epsilon, temperature)], kernels.NOISE)

    @classmethod
    def of(cls, player: Player) -> Self:
        """The kind that plays as this player does."""
        noise = player.noise()
        return cls(player, noise.epsilon, noise.temperature)

    def run_trials(
        self, choices: Games, evidence: Evidence, trials: Trials, rng_key: np.uint64
    ) -> None:
        """Carry out some trials in place, and add the answers to the evidence.

        `choices` has the position before each of the opponent's choices.
        """
        if self.is_exact:
            self._run_compiled(choices, evidence, trials)
            return
        for start in range(0, len(trials), ROWS_AT_ONCE):
            chunk = trials[start : start + ROWS_AT_ONCE]
            self._run_in_python(choices, evidence, chunk, branch(rng_key, start))

    def _run_compiled(self, choices: Games, evidence: Evidence, trials: Trials) -> None:
        policies = np.array([self.player.policy()], POLICY)
        policies["epsilon"] = 0  # It is in the noise, where it is counted and not drawn.
        # It saves queries to begin with the choices that have ruled out the most holdings so far.
        share_ruled_out = (evidence["ruled_out"] + 1) / (evidence["asked"] + 2)
        order = np.argsort(share_ruled_out, kind="stable")[::-1].copy()
        kernels.try_by_policy(policies, self._noise, choices.raw, evidence, order, trials)

    def _run_in_python(
        self, choices: Games, evidence: Evidence, trials: Trials, rng_key: np.uint64
    ) -> None:
        # The agent may have a memory, so the choices come in order, and each trial keeps its row.
        positions = Games.of(choices.rules, np.empty(len(trials), DEAL))
        rng_keys = branches(rng_key, 0, len(trials))
        for number in range(len(choices)):
            rows = np.flatnonzero(~trials["is_ruled_out"])
            if len(rows) == 0:
                return
            kernels.write_trial_positions(choices.raw[number:], trials, positions.raw)
            if self._temperature:
                values = self.player.values(positions, rng_keys, rows)
                cards = values.argmax(axis=1)
            else:
                values = np.zeros((len(rows), DECK_SIZE), np.float32)  # They are not read.
                cards = self.player.choose(positions, rng_keys, rows).astype(np.int64)
            kernels.record_answers(
                positions.raw, rows, cards, values, self._noise, evidence[number:], trials
            )


def strangers() -> list[Kind]:
    """Two kinds that explain any play: one that leans toward points, and one that is random."""
    return [
        Kind(as_player(Greedy()), epsilon=0.1, temperature=5),
        Kind(as_player(Random()), epsilon=1),
    ]
