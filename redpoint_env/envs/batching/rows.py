"""The rows of a batch: dealing them, checking their actions, stepping them and observing them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from redpoint_env.core.hidden.beliefs import PLAY_SUMMARY
from redpoint_env.core.loops import batch as kernels
from redpoint_env.core.loops import observing
from redpoint_env.core.loops.starts import DRAWN, start_from
from redpoint_env.core.rules.state import DEAL
from redpoint_env.envs.batching.threads import in_chunks
from redpoint_env.envs.timestep import Timestep
from redpoint_env.game.arrays import action_array
from redpoint_env.game.encodings import ObservationBuffers
from redpoint_env.game.facts import IllegalActionError
from redpoint_env.game.games import Games
from redpoint_env.game.layout import Layout
from redpoint_env.game.rewards import ledgers_for
from redpoint_env.game.rules import blank_deals
from redpoint_env.util.checks import is_whole, unboxed

_NO_OBSERVATIONS = np.empty((0, 0), np.int8)


class DealRows:
    """The deals of a batch, with the arrays that are kept beside them from step to step.

    A method with `start` and `stop` touches those rows alone, so threads may call it together.
    Compiled code skips an array that has no rows, which is how the optional ones are switched off.

    Attributes:
        games: The deals in play. It has no rows until the first deal.
        reward: The code of the kind of reward.
        starts: The positions that new deals are drawn from, or None for fresh deals.
        ledgers: What each seat has been paid so far, for a reward that pays in mid-deal.
        legal: Each mover's legal actions, as a word with a bit for each.
        menus: The card in each slot of each mover's menu, where actions are slots.
        feature_cache: What the features have inferred from the plays so far, if it is kept.
        ended: The last deal that each row finished, once `keep_ended` has been called.
    """

    def __init__(
        self,
        games: Games,
        size: int,
        layout: Layout,
        reward: int,
        starts: Games | None,
        shows_state: bool,
    ) -> None:
        self.games = games
        self.size = size
        self.reward = reward
        self.starts = starts
        self._layout = layout
        self._shows_state = shows_state
        self.ledgers = ledgers_for(reward, size)
        self.legal = np.zeros(size, np.int64)
        self.menus = np.zeros((size, layout.slots), np.int8)
        caches_features = layout.features and not layout.encoder.is_scaled
        self.feature_cache = np.zeros(size if caches_features else 0, PLAY_SUMMARY)
        self.ended = Games.of(games.rules, np.empty(0, DEAL))

    def keep_ended(self) -> None:
        """From now on, copy each deal that finishes into `ended` before its row deals again."""
        self.ended.raw = np.empty(self.size, DEAL)

    def deal_first(self, rng_key: np.uint64, threads: int) -> None:
        """Give each row its own stream of deals under a key, and start the first of them."""
        deals = blank_deals(self.games.rules, self.size)
        self.games.raw = deals

        def deal(start: int, stop: int) -> None:
            kernels.start_rows(deals[start:stop], rng_key, start)

        in_chunks(deal, self.size, threads)
        self._begin_every_row()

    def deal_next(self) -> None:
        """Drop the deals in play, and start the next one of each row's stream."""
        kernels.redeal_rows(self.games.raw)
        self._begin_every_row()

    def _begin_every_row(self) -> None:
        """Clear what was kept of the deals before, and put the starts in place if there are any."""
        self.ledgers["is_open"] = False
        self.feature_cache["plays"] = 0
        if self.starts is not None:
            self.draw_starts(self.starts, np.arange(self.size))

    def draw_starts(self, starts: Games, rows: NDArray[np.int64]) -> None:
        """Replace the fresh deal in each of these rows by one of the starts, drawn evenly."""
        start_from(starts.raw, DRAWN, self.games.raw, rows, self.reward, self.ledgers)

    def cards_named_by(self, actions: Any) -> NDArray[np.int64]:
        """The card that each row's action names. It raises for the first that is not legal."""
        try:
            numbers = action_array(actions, self.size, "actions", self._layout.slots)
            bad_row = kernels.first_illegal(self.legal, numbers)
        except (TypeError, IllegalActionError):
            # They are not all int64. An error that names one row says more, if one is to blame.
            bad_row = self._first_outside_action_space(actions)
            if bad_row == kernels.ALL_LEGAL:
                raise
        if bad_row != kernels.ALL_LEGAL:
            action = unboxed(list(actions)[bad_row])
            raise self._layout.encoder.refusal(self.games[bad_row], action, f"row {bad_row}: ")
        if self._layout.slots:  # The menus are at hand, so the encoder need not list them again.
            kernels.slots_to_cards(self.menus, numbers)
        return numbers

    def _first_outside_action_space(self, actions: Any) -> int:
        """The first row whose action could be legal in no position, or else ALL_LEGAL."""
        for row, action in enumerate(actions):
            number = unboxed(action)
            if not (is_whole(number) and 0 <= number < self._layout.actions):
                return row
        return kernels.ALL_LEGAL

    def step(self, cards: NDArray[np.int64], timestep: Timestep, start: int, stop: int) -> None:
        """Take each mover's card, pay, deal again where a deal ended, and fill in the timestep.

        This is the whole step of a batch without opponents.
        """
        # The kernel can write the plainest observation itself, while the deal is still in the
        # CPU's cache. It cannot if a start may yet replace the deal.
        layout = self._layout
        kernel_observes = layout.is_plain and not layout.slots and self.starts is None
        observations = timestep.observation if kernel_observes else _NO_OBSERVATIONS
        kernels.step_every_seat(
            self.games.raw,
            cards,
            self.reward,
            self.ledgers,
            timestep.rewards,
            timestep.terminated,
            timestep.scores,
            self.ended.raw,
            (timestep.player, observations, timestep.action_mask, self.legal),
            start,
            stop,
        )
        if self.starts is not None:
            redealt = start + np.flatnonzero(timestep.terminated[start:stop])
            self.draw_starts(self.starts, redealt)
        if kernel_observes:
            self._write_states(timestep, start, stop)
        else:
            self.observe(timestep, start, stop)

    def observe(self, timestep: Timestep, start: int, stop: int) -> None:
        """Write each mover's seat, observation and mask, and update `legal` and `menus`."""
        rows = slice(start, stop)
        deals = self.games.raw[rows]
        movers = np.empty(stop - start, np.int8)
        observing.list_movers(deals, movers)
        into = ObservationBuffers(
            timestep.observation[rows],
            timestep.action_mask[rows],
            self.legal[rows],
            self.menus[rows],
        )
        self._layout.write(deals, movers, into, self.feature_cache[rows])
        timestep.player[rows] = movers
        self._write_states(timestep, start, stop)

    def _write_states(self, timestep: Timestep, start: int, stop: int) -> None:
        if self._shows_state and timestep.state is not None:
            observing.show_states(self.games.raw[start:stop], timestep.state[start:stop])
