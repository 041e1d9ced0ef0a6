"""Thousands of deals, stepped at once."""

from typing import Any, NamedTuple

import numpy as np

from redpoint_env.core import batch as kernels
from redpoint_env.core.cards import DECK_SIZE, MAX_PLAYERS
from redpoint_env.core.compiled_agents import MIND
from redpoint_env.core.rewards import LUCK_CANCELLED
from redpoint_env.core.state import DEAL
from redpoint_env.envs.errors import ResetNeededError
from redpoint_env.game.cards import is_card
from redpoint_env.game.deal import Game, game_of
from redpoint_env.game.facts import refusal
from redpoint_env.game.observation import Layout, add_extras
from redpoint_env.game.rewards import reward_code
from redpoint_env.game.rules import RulesLike, as_rules, blank_deals
from redpoint_env.seats.agents import Agent, card_array
from redpoint_env.seats.driver import AgentError, Driver
from redpoint_env.seats.lineup import Lineup, OpponentsLike
from redpoint_env.seats.lookup import find_agent
from redpoint_env.util.checks import flag, whole_number
from redpoint_env.util.seeding import Seed, stream_key
from redpoint_env.util.threads import available_cores, in_slices, thread_count

_ROWS_WORTH_A_THREAD = 2048
_DEAR_ROWS_WORTH_A_THREAD = 256  # With features, opponents or a look ahead.
_ROWS_IN_CACHE = 2048  # A step with opponents passes over its rows several times.


class Timestep(NamedTuple):
    """What a `BatchEnv` returns, with a row for each deal.

    A row that ended has the old deal's `rewards` and `terminated`, and the new deal's rest.

    Attributes:
        observation: What the player to move sees.
        action_mask: That player's legal actions, as int8 flags.
        player: That player's seat.
        rewards: What each seat is paid, as float32.
        terminated: Whether the step ended a deal.

    >>> observation, mask, player, rewards, terminated = BatchEnv(8).reset()
    >>> mask.shape, rewards.shape
    ((8, 52), (8, 4))
    """

    observation: np.ndarray
    action_mask: np.ndarray
    player: np.ndarray
    rewards: np.ndarray
    terminated: np.ndarray


class BatchEnv:
    """Many deals, stepped in one compiled call. A row deals again as soon as it ends.

    Args:
        num_envs: How many deals.
        seed: Which deals the first `reset` starts.
        rules: The house rules: a `Rules`, a dict, or text like "players=3".
        reward: "final" pays the score at the end, "dense" as it is won, and "luck_cancelled"
            what each move changed.
        history: Add every play and flip so far to the observation.
        features: Add a row of features for each legal card.
        opponents: An agent or its name, a list with one for each other seat, or a dict of
            weights from which one is drawn for each deal. Without any, you play every seat.
        seat: The learner's seat. By default it moves on by one each deal.
        skip_forced: After the learner's first move, play for it where only one card is legal.
        threads: How many to use. It never changes a result.

    >>> batch = BatchEnv(num_envs=8, seed=0)
    >>> batch.reset().observation.shape, batch.step(batch.random_actions()).rewards.shape
    ((8, 736), (8, 4))
    """

    def __init__(
        self,
        num_envs: int,
        seed: Seed = None,
        *,
        rules: RulesLike = None,
        reward: str = "final",
        history: bool = False,
        features: bool = False,
        opponents: OpponentsLike | None = None,
        seat: int | None = None,
        skip_forced: bool = False,
        threads: int | None = None,
    ) -> None:
        self.num_envs = size = whole_number("num_envs", num_envs, 1)
        self.rules = as_rules(rules)
        players = self.rules.players
        self.layout = Layout(players=players, history=history, features=features)
        self._reward = reward_code(reward)
        self._seat = None if seat is None else whole_number("seat", seat, 0, players - 1)
        self._skip_forced = flag("skip_forced", skip_forced)
        if opponents is None and (seat is not None or skip_forced):
            raise ValueError(
                "seat and skip_forced need opponents; without them you play every seat"
            )
        self._opponents = None if opponents is None else Lineup(opponents, self.rules, find_agent)
        is_dear = features or opponents is not None or self._reward == LUCK_CANCELLED
        worth_a_thread = _DEAR_ROWS_WORTH_A_THREAD if is_dear else _ROWS_WORTH_A_THREAD
        useful = min(available_cores(), max(size // worth_a_thread, 1))
        self.threads = useful if threads is None else thread_count(threads)
        self._first_seed = None if seed is None else whole_number("seed", seed)
        self._deals = blank_deals(self.rules, 0)
        self._legal = np.zeros(size, np.int64)
        self._sampler = np.zeros(1, MIND)
        self._driver: Driver | None = None
        self._ended = np.empty(0, DEAL)  # The adapters give it rows, to keep finished deals.
        # The one reward that is dear to work out is remembered from step to step.
        remembered = size if opponents is not None and self._reward == LUCK_CANCELLED else 0
        self._potentials = np.empty((remembered, MAX_PLAYERS))
        self._formats = (
            ((size, self.layout.size), np.int8),
            ((size, DECK_SIZE), np.int8),
            ((size,), np.int8),
            ((size, players), np.float32),
            ((size,), np.bool_),
        )

    def reset(self, seed: Seed = None, *, out: Timestep | None = None) -> Timestep:
        """Start a deal in every row: a seed's first ones, or else the next of each row's stream."""
        step = self._buffers(out)
        self._potentials[:] = np.nan
        if seed is None and len(self._deals):
            kernels.redeal_rows(self._deals)
            bots = self._sampler["rng"][0]
        else:
            seed = self._first_seed if seed is None else seed
            key = stream_key(seed, "deals")
            self._deals = blank_deals(self.rules, self.num_envs)
            self._in_slices(
                lambda start, stop: kernels.start_rows(self._deals[start:stop], key, start)
            )
            self._sampler["rng"], bots = stream_key(seed, "actions"), stream_key(seed, "bots")
        if self._opponents is not None:
            dice = np.empty(self.num_envs, np.uint64)
            kernels.branch_rows(dice, bots, 0)
            self._sampler["rng"] ^= dice[0]
            cycle = range(self.rules.players) if self._seat is None else [self._seat]
            seats = np.tile(np.array(cycle, np.int8), -(-self.num_envs // len(cycle)))[: len(dice)]
            self._driver = self._seated(self._opponents, dice, seats)
            try:
                self._in_slices(self._driver.run)
            except BaseException:
                self._deals = self._deals[:0]  # Some rows never reached the caller's turn.
                raise
        step.rewards[:], step.terminated[:] = 0, False
        self._in_slices(lambda start, stop: self._show(step, start, stop))
        return step

    def step(self, actions: Any, *, out: Timestep | None = None) -> Timestep:
        """Take one card for each row. Pass an earlier `Timestep` as `out` to reuse its arrays."""
        self._require_reset()
        cards = self._checked(actions)
        step = self._buffers(out)
        if self._driver is None:
            self._in_slices(lambda start, stop: self._step_every_seat(cards, step, start, stop))
        elif self._driver.is_compiled:
            self._in_slices(lambda start, stop: self._step_in_blocks(cards, step, start, stop))
        else:
            self._step_or_undo(self._driver, cards, step)
        return step

    def random_actions(self) -> np.ndarray:
        """A uniformly drawn legal card for each row."""
        self._require_reset()
        actions = np.empty(self.num_envs, np.int64)
        kernels.draw_actions(self._legal, self._sampler, actions)
        return actions

    def set_opponents(self, opponents: OpponentsLike) -> None:
        """Replace the opponents from their next move on, in the deals now in play too."""
        if self._opponents is None:
            raise ValueError("this BatchEnv plays every seat; make it with opponents= to swap them")
        fresh = Lineup(opponents, self.rules, find_agent)
        if self._driver is not None and len(self._deals):
            dice, seats = self._driver.dice, self._deals["player"]
            self._driver = self._seated(fresh, dice, seats)
        self._opponents = fresh

    def game(self, row: int) -> Game:
        """A copy of one row's deal, hidden cards included."""
        self._require_reset()
        row = whole_number("row", row, 0, self.num_envs - 1)
        return game_of(self.rules, self._deals[row : row + 1])

    def _seated(self, opponents: Lineup[Agent], dice: np.ndarray, seats: np.ndarray) -> Driver:
        lineups, agents = opponents.draw(self._deals, dice, seats), opponents.members
        return Driver(self.rules, self._deals, lineups, dice, agents, skip_forced=self._skip_forced)

    def _require_reset(self) -> None:
        if not len(self._deals):
            raise ResetNeededError("there are no deals yet; call reset()")

    def _checked(self, actions: Any) -> np.ndarray:
        try:
            cards = card_array(actions, self.num_envs, "actions")
        except TypeError:
            raise self._first_refusal(actions) from None
        row = kernels.first_illegal(self._legal, cards)
        if row != kernels.ALL_LEGAL:
            raise refusal(self.rules, self._deals, row, actions[row], f"row {row}: ")
        return cards

    def _first_refusal(self, actions: Any) -> Exception:
        """The error for actions that make no array of integers."""
        row = next((row for row, card in enumerate(actions) if not is_card(card)), None)
        if row is None:
            return TypeError("actions must be card numbers from 0 to 51, in an integer array")
        return refusal(self.rules, self._deals, row, actions[row], f"row {row}: ")

    def _buffers(self, out: Timestep | None) -> Timestep:
        if out is None:
            return Timestep(*[np.empty(shape, dtype) for shape, dtype in self._formats])
        if not isinstance(out, Timestep):
            raise TypeError(f"out must be a Timestep, not {type(out).__name__}")
        for name, array, (shape, dtype) in zip(out._fields, out, self._formats, strict=True):
            fits = isinstance(array, np.ndarray) and array.shape == shape and array.dtype == dtype
            if not fits or not array.flags.carray:
                expected = f"writable, contiguous {dtype.__name__} array of shape {shape}"
                raise ValueError(f"out.{name} must be a {expected}")
        return out

    def _in_slices(self, work: Any) -> None:
        shared = self._driver is None or self._driver.is_compiled
        in_slices(work, self.num_envs, self.threads if shared else 1)

    def _step_every_seat(self, cards: np.ndarray, step: Timestep, start: int, stop: int) -> None:
        kernels.step_every_seat(self._deals, self._legal, cards, self._reward, *step, start, stop)
        self._add_extras(step, start, stop)

    def _step_in_blocks(self, cards: np.ndarray, step: Timestep, start: int, stop: int) -> None:
        for first in range(start, stop, _ROWS_IN_CACHE):
            self._step_one_seat(cards, step, first, min(first + _ROWS_IN_CACHE, stop))

    def _step_one_seat(self, cards: np.ndarray, step: Timestep, start: int, stop: int) -> None:
        driver, opponents, rows = self._driver, self._opponents, slice(start, stop)
        assert driver is not None
        assert opponents is not None
        deals, before = self._deals[rows], self._potentials[rows]
        if not len(before):
            before = np.full((stop - start, MAX_PLAYERS), np.nan)
        kernels.act_rows(deals, cards[rows], self._reward, before)
        driver.run(start, stop)
        kernels.pay_rows(deals, self._reward, before, step.rewards[rows], step.terminated[rows])
        kernels.restart_rows(
            deals,
            driver.lineups[rows],
            driver.dice[rows],
            self._seat is None,
            opponents.choices,
            opponents.shares,
            self._ended[rows],
        )
        driver.run(start, stop)
        self._show(step, start, stop)

    def _step_or_undo(self, driver: Driver, cards: np.ndarray, step: Timestep) -> None:
        """An opponent in Python may fail halfway; then no row has moved."""
        try:
            driver.undoably(
                lambda: self._step_one_seat(cards, step, 0, self.num_envs), self._potentials
            )
        except AgentError as error:
            error.args = (f"row {error.row}: {error}",)
            raise

    def _show(self, step: Timestep, start: int, stop: int) -> None:
        kernels.show_movers(self._deals, self._legal, *step[:3], start, stop)
        self._add_extras(step, start, stop)

    def _add_extras(self, step: Timestep, start: int, stop: int) -> None:
        if self.layout.history or self.layout.features:
            rows = slice(start, stop)
            add_extras(self.layout, self._deals[rows], step.player[rows], step.observation[rows])
