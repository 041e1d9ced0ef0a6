"""One agent against a line-up, played a block of deals at a time."""

import contextlib
from dataclasses import dataclass
from time import perf_counter
from typing import NamedTuple

import numpy as np

from redpoint_env import AgentError, BatchAgent, Rules
from redpoint_env.core import batch, policy
from redpoint_env.core.chance import branch
from redpoint_env.players import announce_rules
from redpoint_env.seating import Seating
from redpoint_training.arena.chance import seeded_chance
from redpoint_training.arena.deals import Deals
from redpoint_training.arena.entrants import Entrant, origin
from redpoint_training.kernels import arena as kernel
from redpoint_training.kernels.arena import SCORED

# Results are added up a round of deals at a time, whoever played its blocks.
ROUND = 256
# Python bots start afresh in each block, so their block is part of what a seed means. Compiled
# agents keep no state, and theirs only spreads the work, and bounds the wait after Ctrl-C.
_PYTHON_BLOCK, _NETWORK_BLOCK, _SEARCH_BLOCK = 64, 64, 8
# Deals under way at once where plain bots, which need a copy for each, sit with batched agents.
_MIXED_DEALS = 16
# Reshuffles for the control variate: about as much work as the game itself.
_FEW_RESHUFFLES, _MANY_RESHUFFLES = 4, 32


class Block(NamedTuple):
    """What came of some consecutive deals."""

    outcomes: np.ndarray  # A row for each deal; see kernels/arena.py.
    seconds: float  # In the scored agent's decisions.
    decisions: int
    games: np.ndarray | None  # The finished records, by deal and then by the agent's seat.


@dataclass(frozen=True, eq=False)
class Match:
    agent: Entrant
    opponents: tuple[Entrant, ...]
    rules: Rules
    deals: Deals
    control_variate: bool = True
    keep_games: bool = False

    def __post_init__(self) -> None:
        for entrant in dict.fromkeys(self.entrants):
            announce_rules(entrant.agent, self.rules)

    @property
    def entrants(self) -> tuple[Entrant, ...]:
        return (self.agent, *self.opponents)

    @property
    def is_compiled(self) -> bool:
        return all(entrant.is_compiled for entrant in self.entrants)

    @property
    def has_plain_bot(self) -> bool:
        return any(entrant.is_plain for entrant in self.entrants)

    @property
    def block_size(self) -> int:
        if self.has_plain_bot:
            return _PYTHON_BLOCK
        if not self.is_compiled or all(each.is_instant for each in self.entrants):
            return ROUND
        return _SEARCH_BLOCK if any(each.searches for each in self.entrants) else _NETWORK_BLOCK

    @property
    def reshuffles(self) -> int:
        """Zero where anyone cheats: the control variate needs the stock to be a secret."""
        if not self.control_variate or any(entrant.cheats for entrant in self.entrants):
            return 0
        is_instant = all(entrant.is_instant for entrant in self.entrants)
        return _FEW_RESHUFFLES if is_instant else _MANY_RESHUFFLES

    def seated(self, seat: int) -> tuple[Entrant, ...]:
        """Who sits in each seat when the agent has this one."""
        return self.entrants[-seat:] + self.entrants[:-seat]

    def play(self, first: int, count: int) -> Block:
        """Play these deals, each once from every seat."""
        players = self.rules.players
        games = np.repeat(self.deals.rows(self.rules, first, count), players)
        dice = np.empty(count, np.uint64)
        batch.branch_rows(dice, self.deals.key("bots"), first)
        distinct = list(dict.fromkeys(self.opponents))
        indices = np.array([SCORED, *(1 + distinct.index(each) for each in self.opponents)])
        lineups = np.array([np.roll(indices, seat) for seat in range(players)], np.int8)
        agents = [entrant.fresh_agent() for entrant in (self.agent, *distinct)]
        with self._chance(first, agents):
            lineups, dice = np.tile(lineups, (count, 1)), np.repeat(dice, players)
            seating = Seating(self.rules, games, lineups, dice, agents)
            try:
                seconds, decisions = _play_out(seating, self._games_at_once(len(games)))
            except AgentError as error:
                raise self._located(error, first) from error.__cause__
        outcomes = np.zeros((count, kernel.COLUMNS))
        kernel.judge_rows(games, self.deals.key("luck"), first, self.reshuffles, outcomes)
        return Block(outcomes, seconds, decisions, games if self.keep_games else None)

    def _chance(self, first: int, agents: list[object]) -> contextlib.AbstractContextManager:
        if self.is_compiled:
            return contextlib.nullcontext()
        return seeded_chance(int(branch(self.deals.key("globals"), first)), agents)

    def _games_at_once(self, games: int) -> int:
        if not self.has_plain_bot:
            return games
        is_mixed = any(entrant.is_batched for entrant in self.entrants)
        return _MIXED_DEALS * self.rules.players if is_mixed else 1

    def _located(self, error: AgentError, first: int) -> AgentError:
        """The error again, with all that it takes to meet it once more."""
        from redpoint_env.position import format_position

        view, (index, seat) = error.view, divmod(error.row, self.rules.players)
        assert view is not None
        deal, entrant = first + index, self.seated(seat)[view.seat]
        lines = [
            str(error),
            *origin(error.__cause__),
            f"Agent: {entrant.label}, in seat {view.seat}; seed {self.deals.seed}, deal {deal}",
            f"Position: {format_position(view)}",
            str(view),
            f"The deal: {self.deals.recipe(self.rules, deal)}",
            f"Actions so far: {' '.join(map(str, view.actions)) or 'none'}",
        ]
        located = AgentError("\n".join(lines), entrant.name, error.row, view)
        vars(located).update(seed=self.deals.seed, deal=deal)
        return located


def _play_out(seating: Seating, at_once: int) -> tuple[float, int]:
    """Finish every game, and return the scored agent's seconds and its number of decisions."""
    games, dice = seating.deals, seating.dice
    pausing = seating.policies.copy()
    pausing["address"][SCORED] = 0  # Play stops at its moves, so that they can be timed.
    is_compiled = bool(seating.policies["address"][SCORED])
    is_batched = [isinstance(agent, BatchAgent) for agent in seating.agents]
    # No copy of a bot sees one deal from two seatings.
    copies = max(at_once, seating.rules.players)
    seconds, decisions = 0.0, 0
    if is_compiled:  # Loading the machine code is no part of a decision.
        kernel.move_scored(games, dice, seating.policies, np.empty(0, np.int8), 0)
    for start in range(0, len(games), at_once):
        waiting = np.empty(min(at_once, len(games) - start), np.int8)
        while True:
            policy.play_rows_on(games, seating.lineups, dice, pausing, False, waiting, start)
            movers = set(waiting.tobytes()) - {policy.FINISHED % 256}
            if not movers:
                break
            for mover in sorted(movers):
                began = perf_counter()
                if mover == SCORED and is_compiled:
                    moves = kernel.move_scored(games, dice, seating.policies, waiting, start)
                elif is_batched[mover]:
                    rows = start + np.flatnonzero(waiting == mover)
                    seating.move(mover, rows)
                    moves = len(rows)
                else:
                    moves = 0
                    for row, index in enumerate(waiting.tolist(), start):
                        if index == mover:
                            seating.move_bot(mover, row, instance=row % copies)
                            moves += 1
                if mover == SCORED:
                    seconds += perf_counter() - began
                    decisions += moves
    return seconds, decisions
