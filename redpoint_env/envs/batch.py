"""`BatchEnv`: thousands of deals, stepped at once.

This file has what a user calls. The work on the rows is done by the classes in `batching`.
"""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike, NDArray

from redpoint_env.core.encodings.rewards import LUCK_CANCELLED
from redpoint_env.core.loops import batch as kernels
from redpoint_env.core.policies.signature import WORKSPACE
from redpoint_env.core.rules.cards import NO_CARD
from redpoint_env.envs.base import Recorder, Recording
from redpoint_env.envs.batching.buffers import TimestepBuffers
from redpoint_env.envs.batching.rows import DealRows
from redpoint_env.envs.batching.seating import Seating
from redpoint_env.envs.batching.threads import in_chunks, threads_for
from redpoint_env.envs.errors import Exclusive, ResetNeededError
from redpoint_env.envs.starts import START_FIXES_SEAT, Position, checked_starts
from redpoint_env.envs.timestep import Timestep
from redpoint_env.game.chance import branches
from redpoint_env.game.deal import Game
from redpoint_env.game.encodings import CARDS
from redpoint_env.game.games import MOST_ROWS, Games
from redpoint_env.game.layout import STATE_LAYOUT, Layout
from redpoint_env.game.rewards import reward_code
from redpoint_env.game.rules import RulesLike, as_rules, blank_deals
from redpoint_env.seats.agents import AgentLike
from redpoint_env.seats.driver import Driver
from redpoint_env.seats.lineup import Lineup, OpponentsLike
from redpoint_env.seats.players import Player, as_player
from redpoint_env.util.checks import flag, whole_number
from redpoint_env.util.seeding import Seed, stream_key

_MOST_MIX_ENTRIES = 128  # A timestep holds the number of the entry that was drawn as int8.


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
        self._size = whole_number("num_envs", num_envs, 1, MOST_ROWS)
        self._rules = as_rules(rules)
        players = self.rules.players
        self._layout = Layout(
            players=players, encoding=encoding, history=history, features=features, planes=planes
        )
        reward_kind = reward_code(reward)

        has_opponents = opponents is not None
        self._fixed_seat = None if seat is None else whole_number("seat", seat, 0, players - 1)
        self._skip_forced = flag("skip_forced", skip_forced)
        if not has_opponents and (seat is not None or skip_forced):
            raise ValueError(
                "seat and skip_forced need opponents; without them you play every seat"
            )
        self._opponents = None if opponents is None else self._checked_opponents(opponents)
        self._seating: Seating | None = None  # With opponents, each reset makes one.

        start_positions = self._checked_starts(starts)
        rows_are_costly = features or has_opponents or reward_kind == LUCK_CANCELLED
        self.threads = threads_for(self._size, threads, rows_are_costly)
        self._first_seed = None if seed is None else whole_number("seed", seed)
        has_state = flag("state", state)

        self._games = Games.of(self.rules, blank_deals(self.rules, 0))
        self._rows = DealRows(
            self._games, self._size, self.layout, reward_kind, start_positions, has_state
        )
        self._buffers = TimestepBuffers(self._size, self.layout, has_opponents, has_state)
        self._is_dealt = False  # Whether every row has a deal that waits for the caller's action.
        self._generator = np.zeros(1, WORKSPACE)  # What `random_actions` draws from.
        self._players_by_name: dict[str, Player] = {}
        self._exclusive = Exclusive()

    def _checked_opponents(self, opponents: OpponentsLike) -> Lineup[Player]:
        lineup = Lineup(opponents, self.rules, as_player)
        whole_number("the number of entries in a mix", len(lineup.weights), 1, _MOST_MIX_ENTRIES)
        return lineup

    def _checked_starts(self, starts: Position | Iterable[Position] | None) -> Games | None:
        if starts is None:
            return None
        if self._fixed_seat is not None:
            raise ValueError(START_FIXES_SEAT)
        return checked_starts(starts, self.rules)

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

    @property
    def driver(self) -> Driver | None:
        # What plays for the opponents. It is None without any, and before the first reset.
        return None if self._seating is None else self._seating.driver

    def __setstate__(self, state: dict[str, object]) -> None:
        """Keep the deals in play, and give all that follows them a fresh random stream.

        Rows deal again by themselves, so this cannot wait for a reset as it does in the others.
        """
        self.__dict__.update(state)
        self._first_seed = None
        self._games.raw["rng"] = branches(stream_key(None, "deals"), 0, len(self._games))
        self._generator["rng"] = stream_key(None, "actions")
        if self._seating is not None:
            self._seating.reseed(branches(stream_key(None, "bots"), 0, self._size))

    def reset(self, seed: Seed = None, *, out: Timestep | None = None) -> Timestep:
        """Start a deal in every row: a seed's first ones, or else the next of each row's stream."""
        with self._exclusive:
            timestep = self._buffers.prepare(out)
            if seed is not None:
                seed = whole_number("seed", seed)
            continues_streams = seed is None and self._is_dealt
            self._is_dealt = False  # It stays so if an opponent fails before the learner's turn.

            if continues_streams:
                self._rows.deal_next()
                opponents_key = self._generator["rng"][0]
            else:
                if seed is None:
                    seed = self._first_seed
                self._rows.deal_first(stream_key(seed, "deals"), self.threads)
                self._generator["rng"] = stream_key(seed, "actions")
                opponents_key = stream_key(seed, "bots")
            if self._opponents is not None:
                self._open_with_opponents(self._opponents, opponents_key, timestep)

            timestep.rewards[:] = 0
            timestep.terminated[:] = False
            timestep.scores[:] = 0
            in_chunks(partial(self._rows.observe, timestep), self._size, self.threads)
            self._is_dealt = True
            return timestep

    def _open_with_opponents(
        self, opponents: Lineup[Player], rng_key: np.uint64, timestep: Timestep
    ) -> None:
        """Seat the opponents at new deals, and let them play up to the learner's first turn."""
        rng_keys = branches(rng_key, 0, self._size)
        # The next reset without a seed takes its key from this generator, so that must move on.
        self._generator["rng"] ^= rng_keys[0]
        seating = self._new_seating(opponents, rng_keys, self._first_learner_seats())
        self._seating = seating
        if seating.calls_python:
            seating.driver.run(0, self._size)
        else:
            in_chunks(seating.driver.run, self._size, self.threads)
        seating.write_mix_entries(timestep, slice(None))

    def _first_learner_seats(self) -> NDArray[np.int8]:
        """The learner's seat in each row, after a reset. By default the rows take turns."""
        if self._rows.starts is not None:
            return self._games.raw["player"]
        if self._fixed_seat is not None:
            return np.full(self._size, self._fixed_seat, np.int8)
        return np.resize(np.arange(self.rules.players, dtype=np.int8), self._size)

    def _new_seating(
        self,
        opponents: Lineup[Player],
        rng_keys: NDArray[np.uint64],
        learner_seats: NDArray[np.int8],
    ) -> Seating:
        return Seating(
            self._rows,
            opponents,
            rng_keys,
            learner_seats,
            rotates=self._fixed_seat is None,
            skip_forced=self._skip_forced,
        )

    def step(self, actions: ArrayLike, *, out: Timestep | None = None) -> Timestep:
        """Take one action in each row. Pass an earlier `Timestep` as `out` to reuse its arrays."""
        return self._step(actions, out)

    def _step(
        self, actions: ArrayLike, out: Timestep | None, is_idle: NDArray[np.bool_] | None = None
    ) -> Timestep:
        """Step every row. With opponents, the rows that `is_idle` flags sit this step out."""
        with self._exclusive:
            self._check_dealt()
            cards = self._rows.cards_named_by(actions)
            timestep = self._buffers.prepare(out)
            if is_idle is not None:
                cards[is_idle] = NO_CARD

            seating = self._seating
            old_lineups = None  # The recorder needs them, and a row that ends is seated again.
            if self._recorder is not None and seating is not None:
                old_lineups = seating.driver.lineups.copy()

            if seating is not None and seating.calls_python:
                seating.step_all_or_none(cards, timestep)
            else:
                step_chunk = self._rows.step if seating is None else seating.step
                self._is_dealt = False  # It stays so if Ctrl-C leaves some rows halfway.
                in_chunks(partial(step_chunk, cards, timestep), self._size, self.threads)
                self._is_dealt = True

            if self._recorder is not None:
                self._record_ended(self._recorder, timestep, old_lineups)
            return timestep

    def _record_ended(
        self, recorder: Recorder, timestep: Timestep, lineups: NDArray[np.int8] | None
    ) -> None:
        """Record the deals that a step ended. With opponents, `lineups` says who played them."""
        driver = self.driver
        for row in np.flatnonzero(timestep.terminated):
            names = None
            if driver is not None and lineups is not None:
                names = driver.names(lineups[row])
            recorder.add(self._rows.ended[row], names)

    def random_actions(self) -> NDArray[np.int64]:
        """A uniformly drawn legal action for each row."""
        with self._exclusive:
            self._check_dealt()
            actions = np.empty(self._size, np.int64)
            kernels.draw_actions(self._rows.legal, self._generator, actions)
            return actions

    def menu(self) -> NDArray[np.int8]:
        """For each row, the card in each slot of the mover's menu, and -1 in an empty one."""
        with self._exclusive:
            return self._live_games().menu()

    def actions_of(self, agent: AgentLike) -> NDArray[np.int64]:
        """The action that an agent would take in each row. Asking changes no deal."""
        with self._exclusive:
            games = self._live_games()
            cards = self._player_to_ask(agent).choose(games, threads=self.threads)
            return self._layout.encoder.actions(games, cards)

    def values_of(self, agent: AgentLike) -> NDArray[np.float32]:
        """An agent's value for each action in each row, as float32; -inf where one is illegal."""
        with self._exclusive:
            games = self._live_games()
            values = self._player_to_ask(agent).values(games, threads=self.threads)
            return self._layout.encoder.by_action(games, values)

    def _player_to_ask(self, agent: AgentLike) -> Player:
        """The player of an agent. That of a name is kept, since making it may load a file."""
        if isinstance(agent, str):
            if agent not in self._players_by_name:
                self._players_by_name[agent] = as_player(agent, copies=1)
            player = self._players_by_name[agent]
        else:
            player = as_player(agent, copies=1)
        player.check_rules(self.rules)
        return player

    def set_opponents(self, opponents: OpponentsLike) -> None:
        """Replace the opponents from their next move on, in the deals now in play too."""
        if self._opponents is None:
            raise ValueError("this BatchEnv plays every seat; make it with opponents= to swap them")
        lineup = self._checked_opponents(opponents)
        with self._exclusive:
            if self._seating is not None and self._is_dealt:
                rng_keys = self._seating.driver.rng_keys
                learner_seats = self._games.raw["player"]  # Between steps, it is the mover.
                self._seating = self._new_seating(lineup, rng_keys, learner_seats)
            self._opponents = lineup

    def game(self, row: int) -> Game:
        """A copy of one row's deal, hidden cards included."""
        row = whole_number("row", row, 0, self._size - 1)
        with self._exclusive:
            return self._live_games()[row]

    def record_to(self, open_recorder: Callable[[], Recorder]) -> None:
        with self._exclusive:
            super().record_to(open_recorder)
            self._rows.keep_ended()

    def _live_games(self) -> Games:
        """The deals in play themselves, and not a copy."""
        self._check_dealt()
        return self._games

    def _check_dealt(self) -> None:
        if not self._is_dealt:
            raise ResetNeededError("there are no deals in play; call reset()")
