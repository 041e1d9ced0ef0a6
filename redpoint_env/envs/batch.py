"""Thousands of deals, stepped at once."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np

from redpoint_env.core.encodings.rewards import LUCK_CANCELLED
from redpoint_env.core.hidden.beliefs import NOTES
from redpoint_env.core.loops import batch as kernels
from redpoint_env.core.loops import observing
from redpoint_env.core.loops.starts import DRAWN, start_from
from redpoint_env.core.policies.signature import WORKSPACE
from redpoint_env.core.rules.cards import NO_CARD
from redpoint_env.core.rules.state import DEAL
from redpoint_env.envs.base import Recording
from redpoint_env.envs.errors import Exclusive, ResetNeededError
from redpoint_env.envs.starts import Position, checked_starts
from redpoint_env.envs.timestep import Timestep
from redpoint_env.game.chance import branches
from redpoint_env.game.deal import Game
from redpoint_env.game.encodings import CARDS, Shown
from redpoint_env.game.facts import IllegalActionError
from redpoint_env.game.games import MOST_ROWS, Games, action_array
from redpoint_env.game.layout import STATE_LAYOUT, Layout
from redpoint_env.game.rewards import ledgers_for, reward_code
from redpoint_env.game.rules import RulesLike, as_rules, blank_deals
from redpoint_env.seats.agents import AgentError, AgentLike
from redpoint_env.seats.driver import Driver
from redpoint_env.seats.lineup import Lineup, OpponentsLike
from redpoint_env.seats.players import Player, as_player
from redpoint_env.util.checks import flag, is_whole, unboxed, whole_number
from redpoint_env.util.seeding import Seed, stream_key
from redpoint_env.util.threads import in_slices, thread_count

_ROWS_WORTH_A_THREAD = 2048
_DEAR_ROWS_WORTH_A_THREAD = 256  # With features, opponents or a look ahead.
_ROWS_IN_CACHE = 2048  # A step passes over its rows several times.

_MOST_ENTRIES = 128  # A timestep holds the one that was drawn as int8.
_NO_OBSERVATIONS = np.empty((0, 0), np.int8)

_Payment = tuple[
    np.ndarray, np.ndarray, int, np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray
]


class BatchEnv(Recording):
    """Many deals, stepped in one compiled call. A row deals again as soon as it ends.

    Args:
        num_envs: How many deals, up to ten million.
        seed: Which deals the first `reset` starts.
        rules: The house rules: a `Rules`, a dict, or text like "players=3".
        reward: "final" pays the score at the end, "dense" as it is won, and "luck_cancelled"
            what each move changed. "win" and "rank" pay the seat's place.
        encoding: "cards", where an action is a card, or "menu", where it is a slot in a menu of
            the legal cards.
        planes: Add the card planes to the menu.
        history: Add every play and flip so far to the observation.
        features: Add a row of features for each legal card.
        opponents: An agent or its name, a list with one for each other seat, or a dict of
            weights from which one is drawn for each deal. Without any, you play every seat.
        seat: The learner's seat. By default it moves on by one each deal.
        skip_forced: After the learner's first move, play for it where only one card is legal.
        state: Give each timestep the `state`, for a centralised critic.
        starts: Positions to start from, in place of fresh deals. Each deal draws one. A `Game` is
            played as it is, and a `View` or its text gets hidden cards afresh.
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
        encoding: str = CARDS,
        history: bool = False,
        features: bool = False,
        planes: bool = False,
        opponents: OpponentsLike | None = None,
        seat: int | None = None,
        skip_forced: bool = False,
        state: bool = False,
        starts: Iterable[Position] | None = None,
        threads: int | None = None,
    ) -> None:
        self._size = size = whole_number("num_envs", num_envs, 1, MOST_ROWS)
        self._rules = as_rules(rules)
        players, extras = self.rules.players, {"history": history, "features": features}
        self._layout = layout = Layout(players=players, encoding=encoding, planes=planes, **extras)
        self._reward = reward_code(reward)
        self._seat = None if seat is None else whole_number("seat", seat, 0, players - 1)
        self._skip_forced = flag("skip_forced", skip_forced)
        if opponents is None and (seat is not None or skip_forced):
            raise ValueError(
                "seat and skip_forced need opponents; without them you play every seat"
            )
        self._opponents = None if opponents is None else self._lineup(opponents)
        self._starts = self._checked_starts(starts)
        is_dear = features or opponents is not None or self._reward == LUCK_CANCELLED
        worth_a_thread = _DEAR_ROWS_WORTH_A_THREAD if is_dear else _ROWS_WORTH_A_THREAD
        self.threads = thread_count(threads)
        if threads is None:
            self.threads = min(self.threads, max(size // worth_a_thread, 1))
        self._first_seed = None if seed is None else whole_number("seed", seed)
        self._games, self._is_dealt = Games.of(self.rules, blank_deals(self.rules, 0)), False
        self._legal = np.zeros(size, np.int64)  # As a set of actions, which may be slots.
        self._menus = np.zeros((size, layout.slots), np.int8)
        self._ledgers = ledgers_for(self._reward, size)
        self._notes = np.zeros(size * (features and not layout.encoder.is_scaled), NOTES)
        self._sampler = np.zeros(1, WORKSPACE)
        self.driver: Driver | None = None
        self._ended = Games.of(self.rules, np.empty(0, DEAL))  # If kept, each row's last deal.
        self._exclusive = Exclusive()
        self._advisers: dict[str, Player] = {}
        self._formats: dict[str, tuple[tuple[int, ...], np.dtype]] = {
            "observation": ((size, layout.size), layout.dtype),
            "action_mask": ((size, layout.actions), np.dtype(np.int8)),
            "player": ((size,), np.dtype(np.int8)),
            "rewards": ((size, players), np.dtype(np.float32)),
            "terminated": ((size,), np.dtype(np.bool_)),
            "scores": ((size, players), np.dtype(np.float32)),
        }
        if opponents is not None:
            self._formats["opponents"] = ((size,), np.dtype(np.int8))
        if flag("state", state):
            self._formats["state"] = ((size, STATE_LAYOUT.size), STATE_LAYOUT.dtype)

    @property
    def num_envs(self) -> int:
        """How many deals are in play."""
        return self._size

    @property
    def state_layout(self) -> Layout:
        """The named parts of a timestep's `state`."""
        return STATE_LAYOUT

    @property
    def games(self) -> Games:
        """A copy of the deals in play, hidden cards included."""
        with self._exclusive:
            return self._live_games().copy()

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Rows deal again by themselves, so each gets its own stream now, and not at a reset."""
        self.__dict__.update(state, _first_seed=None)
        for keys in (self._games.raw["rng"], self._sampler["rng"]):
            keys[:] = branches(stream_key(None, "deals"), 0, len(keys))
        if (driver := self.driver) and self._opponents:  # New rng_keys draw other opponents.
            driver.rng_keys = branches(stream_key(None, "bots"), 0, self._size)
            driver.lineups = self._opponents.draw(self._games, driver.rng_keys, self._games.player)

    def reset(self, seed: Seed = None, *, out: Timestep | None = None) -> Timestep:
        """Start a deal in every row: a seed's first ones, or else the next of each row's stream."""
        with self._exclusive:
            step, seed = self._buffers(out), None if seed is None else whole_number("seed", seed)
            goes_on, self._is_dealt = seed is None and self._is_dealt, False
            if goes_on:
                kernels.redeal_rows(self._games.raw)
                bots = self._sampler["rng"][0]
            else:
                seed = self._first_seed if seed is None else seed
                key, deals = stream_key(seed, "deals"), blank_deals(self.rules, self._size)
                self._games = Games.of(self.rules, deals)
                self._in_blocks(
                    lambda start, stop: kernels.start_rows(deals[start:stop], key, start)
                )
                self._sampler["rng"], bots = stream_key(seed, "actions"), stream_key(seed, "bots")
            self._ledgers["is_open"], self._notes["plays"] = False, 0
            if self._starts is not None:
                self._start_from(np.arange(self._size))
            if self._opponents is not None:
                self._seat_opponents(self._opponents, bots)
                self._note_opponents(step, slice(None))
            step.rewards[:], step.terminated[:], step.scores[:] = 0, False, 0
            self._in_blocks(lambda start, stop: self._show(step, start, stop))
            self._is_dealt = True
            return step

    def step(self, actions: Any, *, out: Timestep | None = None) -> Timestep:
        """Take one action in each row. Pass an earlier `Timestep` as `out` to reuse its arrays."""
        return self._step(actions, out)

    def random_actions(self) -> np.ndarray:
        """A uniformly drawn legal action for each row."""
        with self._exclusive:
            self._live_games()
            actions = np.empty(self._size, np.int64)
            kernels.draw_actions(self._legal, self._sampler, actions)
            return actions

    def menu(self) -> np.ndarray:
        """For each row, the card in each slot of the mover's menu, and -1 in an empty one."""
        with self._exclusive:
            return self._live_games().menu()

    def actions_of(self, agent: AgentLike) -> np.ndarray:
        """The action that an agent would take in each row. Asking changes no deal."""
        with self._exclusive:
            games = self._live_games()
            cards = self._adviser(agent).choose(games, threads=self.threads)
            return self._layout.encoder.actions(games, cards)

    def values_of(self, agent: AgentLike) -> np.ndarray:
        """An agent's value for each action in each row, as float32; -inf where one is illegal."""
        with self._exclusive:
            games = self._live_games()
            values = self._adviser(agent).values(games, threads=self.threads)
            return self._layout.encoder.by_action(games, values)

    def set_opponents(self, opponents: OpponentsLike) -> None:
        """Replace the opponents from their next move on, in the deals now in play too."""
        if self._opponents is None:
            raise ValueError("this BatchEnv plays every seat; make it with opponents= to swap them")
        fresh = self._lineup(opponents)
        with self._exclusive:
            if self.driver is not None and self._is_dealt:
                self.driver = self._seated(fresh, self.driver.rng_keys, self._games.raw["player"])
            self._opponents = fresh

    def game(self, row: int) -> Game:
        """A copy of one row's deal, hidden cards included."""
        row = whole_number("row", row, 0, self._size - 1)
        with self._exclusive:
            return self._live_games()[row]

    def record_to(self, open_recorder: Callable[[], Any]) -> None:
        with self._exclusive:
            super().record_to(open_recorder)
            self._keep_ended()

    def _adviser(self, agent: AgentLike) -> Player:
        """A name is looked up once, since it may stand for a file."""
        if isinstance(agent, str) and agent not in self._advisers:
            self._advisers[agent] = as_player(agent, copies=1)
        adviser = self._advisers[agent] if isinstance(agent, str) else as_player(agent, copies=1)
        adviser.check_rules(self.rules)
        return adviser

    def _lineup(self, opponents: OpponentsLike) -> Lineup[Player]:
        lineup = Lineup(opponents, self.rules, as_player)
        whole_number("the number of entries in a mix", len(lineup.weights), 1, _MOST_ENTRIES)
        return lineup

    def _checked_starts(self, starts: Position | Iterable[Position] | None) -> Games | None:
        if starts is not None and self._seat is not None:
            raise ValueError("the learner takes a start's mover, so leave seat out")
        return None if starts is None else checked_starts(starts, self.rules)

    def _keep_ended(self) -> None:
        self._ended.raw = np.empty(self._size, DEAL)

    def _start_from(self, rows: np.ndarray) -> None:
        assert self._starts is not None
        start_from(self._starts.raw, DRAWN, self._games.raw, rows, self._reward, self._ledgers)

    def _seat_opponents(self, opponents: Lineup[Player], key: np.uint64) -> None:
        rng_keys = branches(key, 0, self._size)
        self._sampler["rng"] ^= rng_keys[0]
        cycle = np.array(range(self.rules.players) if self._seat is None else [self._seat], np.int8)
        seats = np.resize(cycle, self._size) if self._starts is None else self._games.raw["player"]
        self.driver = self._seated(opponents, rng_keys, seats)
        self._in_blocks(self.driver.run)

    def _seated(self, opponents: Lineup[Player], rng_keys: np.ndarray, seats: np.ndarray) -> Driver:
        """With new players, so that a seed repeats whatever the bots have met before."""
        players = [as_player(member.agent).renamed(member.name) for member in opponents.members]
        return Driver(self._games, opponents.draw(self._games, rng_keys, seats), rng_keys, players)

    def _live_games(self) -> Games:
        if not self._is_dealt:
            raise ResetNeededError("there are no deals in play; call reset()")
        return self._games

    def _step(self, actions: Any, out: Timestep | None, idle: np.ndarray | None = None) -> Timestep:
        """With opponents, the `idle` rows sit this step out."""
        with self._exclusive:
            self._live_games()
            cards, step, driver = self._cards(actions), self._buffers(out), self.driver
            if idle is not None:
                cards[idle] = NO_CARD
            work = partial(
                self._step_every_seat if driver is None else self._step_one_seat, cards, step
            )
            lineups: Any = self._recorder and driver and driver.lineups.copy()
            if driver is not None and driver.workload.calls_python:
                self._step_or_undo(driver, work)
            else:
                self._is_dealt = False  # Ctrl-C may leave some rows halfway.
                self._in_blocks(work)
                self._is_dealt = True
            for row in np.flatnonzero(step.terminated) if self._recorder else ():
                self._recorder.add(self._ended[row], driver and driver.names(lineups[row]))
            return step

    def _cards(self, actions: Any) -> np.ndarray:
        """The card that each row's action names, if all are legal."""
        row: int | None
        try:
            cards = action_array(actions, self._size, "actions", self._layout.slots)
            row = kernels.first_illegal(self._legal, cards)
        except (TypeError, IllegalActionError):
            row = next((r for r, each in enumerate(actions) if not self._is_action(each)), None)
            if row is None:
                raise
        if row is not None and row != kernels.ALL_LEGAL:
            action = unboxed(list(actions)[row])
            raise self._layout.encoder.refusal(self._games[row], action, f"row {row}: ")
        if self._layout.slots:  # The menus are at hand, so the encoding need not list them again.
            kernels.slots_to_cards(self._menus, cards)
        return cards

    def _is_action(self, action: Any) -> bool:
        return is_whole(number := unboxed(action)) and 0 <= number < self._layout.actions

    def _buffers(self, out: Timestep | None) -> Timestep:
        if out is None:
            out = Timestep(*[np.empty(*self._formats[name]) for name in Timestep._fields])
        if not isinstance(out, Timestep):
            raise TypeError(f"out must be a Timestep, not {type(out).__name__}")
        for name, (shape, dtype) in self._formats.items():
            array = getattr(out, name)
            if array is None and name not in Timestep._fields:
                setattr(out, name, np.empty(shape, dtype))
            elif not (
                isinstance(array, np.ndarray)
                and (array.shape, array.dtype, array.flags.carray) == (shape, dtype, True)
            ):
                expected = f"writable, contiguous {dtype} array of shape {shape}"
                raise ValueError(f"out.{name} must be a {expected}")
        return out

    def _in_blocks(self, work: Callable[[int, int], object]) -> None:
        """Share the rows between threads, unless an opponent in Python is asked about them all."""

        def by_block(start: int, stop: int) -> None:
            for first in range(start, stop, _ROWS_IN_CACHE):
                work(first, min(first + _ROWS_IN_CACHE, stop))

        if self.driver is None or not self.driver.workload.calls_python:
            in_slices(by_block, self._size, self.threads)
        else:
            work(0, self._size)

    def _payment(self, cards: np.ndarray, step: Timestep) -> _Payment:
        results = step.rewards, step.terminated, step.scores, self._ended.raw
        return self._games.raw, cards, self._reward, self._ledgers, *results

    def _step_every_seat(self, cards: np.ndarray, step: Timestep, start: int, stop: int) -> None:
        is_plain = self._layout.is_plain and not self._layout.slots and self._starts is None
        observations = step.observation if is_plain else _NO_OBSERVATIONS
        shown = step.player, observations, step.action_mask, self._legal
        kernels.step_every_seat(*self._payment(cards, step), shown, start, stop)
        if self._starts is not None:
            self._start_from(start + np.flatnonzero(step.terminated[start:stop]))
        (self._show_state if is_plain else self._show)(step, start, stop)

    def _step_one_seat(self, cards: np.ndarray, step: Timestep, start: int, stop: int) -> None:
        driver, opponents, rows = self.driver, self._opponents, slice(start, stop)
        assert driver is not None
        assert opponents is not None
        payment, deals, rng_keys = self._payment(cards, step), self._games.raw, driver.rng_keys
        kernels.act_for_caller(*payment[:4], driver.lineups, self._skip_forced, start, stop)
        driver.run(start, stop)
        kernels.pay_rows(*payment, start, stop)
        self._note_opponents(step, rows)
        seating = driver.lineups[rows], rng_keys[rows], self._seat is None
        kernels.restart_rows(deals[rows], *seating, opponents.choices, opponents.shares)
        if self._starts is not None:
            self._start_from(new := start + np.flatnonzero(step.terminated[rows]))
            driver.lineups[new] = opponents.draw(
                self._games[new], rng_keys[new], deals["player"][new]
            )
        driver.run(start, stop)
        self._show(step, start, stop)

    def _step_or_undo(self, driver: Driver, work: Callable[[int, int], None]) -> None:
        """An opponent in Python may fail halfway; then no row has moved."""
        try:
            driver.undoably(
                lambda: work(0, self._size), self._ledgers, self._legal, self._menus, self._notes
            )
        except AgentError as error:
            error.args = (f"row {error.row}: {error}",)
            raise

    def _note_opponents(self, step: Timestep, rows: slice) -> None:
        if self.driver and self._opponents and step.opponents is not None:
            kernels.list_drawn(
                self.driver.rng_keys[rows], self._opponents.shares, step.opponents[rows]
            )

    def _show(self, step: Timestep, start: int, stop: int) -> None:
        rows, seats = slice(start, stop), np.empty(stop - start, np.int8)
        deals, shown = self._games.raw[rows], (step.observation[rows], step.action_mask[rows])
        observing.list_movers(deals, seats)
        into = Shown(*shown, self._legal[rows], self._menus[rows])
        self._layout.write(deals, seats, into, self._notes[rows])
        step.player[rows] = seats
        self._show_state(step, start, stop)

    def _show_state(self, step: Timestep, start: int, stop: int) -> None:
        if "state" in self._formats and step.state is not None:
            observing.show_states(self._games.raw[start:stop], step.state[start:stop])
