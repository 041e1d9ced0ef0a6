"""A kind of opponent: an agent, and the chance that it would have made some choices."""

from time import perf_counter

import numpy as np

from redpoint_env.core.loops import reading as kernels
from redpoint_env.core.policies.signature import POLICY
from redpoint_env.core.rules.cards import DECK_SIZE
from redpoint_env.core.rules.state import DEAL
from redpoint_env.game.chance import branch, branches
from redpoint_env.game.games import Games
from redpoint_env.game.rules import Rules
from redpoint_env.seats.baselines import Greedy, Random
from redpoint_env.seats.players import Player, as_player
from redpoint_env.seats.workload import Workload

ROWS_AT_ONCE = 256  # For a Python agent, which may need a copy or a state for each row.
_SLOWEST_SECONDS = 0.002  # For a decision. Reading one position takes thousands.
_TIMINGS = 6
_TIMED_BATCH = 64


class UnreadableError(ValueError):
    """An agent cannot be asked what it would have done in thousands of positions."""


class Kind:
    """A way of playing: a player's best card, with some noise.

    A Python agent's own chance is not known, so each card that it plays counts as one draw of it.
    """

    def __init__(self, player: Player, epsilon: float = 0, temperature: float = 0) -> None:
        self.player = player
        # Compiled code can be asked without its noise, so asking twice adds nothing.
        self.is_exact = not Workload([player]).calls_python
        self._temperature = temperature
        self._noises = np.array([(epsilon, temperature)], kernels.NOISE)

    @classmethod
    def of(cls, player: Player) -> "Kind":
        """The kind that plays as this player does."""
        return cls(player, *player.noise())

    def ask(self, choices: Games, evidence: np.ndarray, trials: np.ndarray, key: np.uint64) -> None:
        """Carry out some trials: ask what it would have chosen with each of their holdings."""
        if self.is_exact:
            policies = np.array([self.player.policy()], POLICY)
            policies["epsilon"] = 0  # It is in the noise, where it is counted and not drawn.
            telling = (evidence["ruled_out"] + 1) / (evidence["asked"] + 2)
            order = np.argsort(telling, kind="stable")[::-1].copy()  # The most telling first.
            kernels.try_by_policy(policies, self._noises, choices.raw, evidence, order, trials)
            return
        for start in range(0, len(trials), ROWS_AT_ONCE):
            part = trials[start : start + ROWS_AT_ONCE]
            self._ask_in_python(choices, evidence, part, branch(key, start))

    def _ask_in_python(
        self, choices: Games, evidence: np.ndarray, trials: np.ndarray, key: np.uint64
    ) -> None:
        """The choices come in order, and each trial keeps its row, for an agent with a memory."""
        positions = Games.of(choices.rules, np.empty(len(trials), DEAL))
        rng_keys = branches(key, 0, len(trials))
        for number in range(len(choices)):
            rows = np.flatnonzero(~trials["is_ruled_out"])
            if not len(rows):
                return
            kernels.pose_rows(choices.raw[number:], trials, positions.raw)
            if self._temperature:
                values = self.player.values(positions, rng_keys, rows)
                cards = values.argmax(axis=1)
            else:
                values = np.zeros((len(rows), DECK_SIZE), np.float32)
                cards = self.player.choose(positions, rng_keys, rows).astype(np.int64)
            kernels.note_answers(
                positions.raw, rows, cards, values, self._noises, evidence[number:], trials
            )


def strangers() -> list[Kind]:
    """Kinds that explain any play: one that leans toward points, and one that leans nowhere."""
    leaning = Kind(as_player(Greedy()), epsilon=0.1, temperature=5)
    return [leaning, Kind(as_player(Random()), epsilon=1)]


def check_readable(player: Player, rules: Rules) -> None:
    """Refuse a player that cannot be asked what it would have done with thousands of hands."""
    player.check_rules(rules)
    if player.cheats:
        fault = "cheats, so its moves depend on more than its hand"
    elif player.searches:
        fault = "searches, which is too slow"
    elif Workload([player]).calls_python and not _is_quick(player.fresh(), rules):
        fault = f"takes over {1000 * _SLOWEST_SECONDS:.0f} ms a move, which is too slow"
    else:
        return
    raise UnreadableError(
        f"reading asks an agent about thousands of hands, and {player.name} {fault}; name a quick "
        "agent that plays like it, such as its network alone, expert:worlds=0 or counter"
    )


def _is_quick(player: Player, rules: Rules) -> bool:
    """The best of some timings decides, since a first call or a busy computer can be slow."""
    for seed in range(_TIMINGS):
        games = Games.dealt(Workload([player]).rows_at_once(_TIMED_BATCH, copies=1), seed, rules)
        began = perf_counter()
        player.choose(games)
        if perf_counter() - began < _SLOWEST_SECONDS * len(games):
            return True
    return False
