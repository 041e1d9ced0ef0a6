"""One seat against opponents, as a Gymnasium environment.

It steps its own `Game`, because a batch of one takes several times as long. The opponents are
played by a `Driver`, which works on rows of deals, so here each of its arrays has a single row.
"""

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from redpoint_env.compiler import Shortcut
from redpoint_env.core.loops import single
from redpoint_env.core.policies.signature import CALLER_UNLESS_FORCED
from redpoint_env.core.rules.generator import branch
from redpoint_env.core.rules.state import NOBODY
from redpoint_env.envs.base import Recording, learners_space
from redpoint_env.envs.errors import NO_DEAL_YET, Exclusive, IllegalActionPolicy, ResetNeededError
from redpoint_env.envs.rendering import (
    RENDER_FPS,
    RENDER_MODES,
    Rendering,
    checked_render_mode,
    render,
)
from redpoint_env.envs.resets import SINGLE_DEAL_OPTIONS, gymnasium_seed, known_options
from redpoint_env.envs.starts import START_FIXES_SEAT, opening_game
from redpoint_env.envs.undo import step_or_undo
from redpoint_env.game.cards import Card
from redpoint_env.game.deal import Game, View
from redpoint_env.game.encodings import CARDS
from redpoint_env.game.facts import IllegalActionError
from redpoint_env.game.games import Games
from redpoint_env.game.layout import Layout
from redpoint_env.game.rewards import ledgers_for, reward_code
from redpoint_env.game.rules import RulesLike, as_rules, blank_deals
from redpoint_env.seats.driver import Driver
from redpoint_env.seats.lineup import Lineup, OpponentsLike
from redpoint_env.seats.players import as_player
from redpoint_env.util.checks import flag, whole_number
from redpoint_env.util.seeding import Seed, stream_key

Info = dict[str, Any]

_before_action = Shortcut(single.before_action)
_pay = Shortcut(single.pay)

_NEXT_DEAL = NOBODY  # The branch of the opponents' RNG key that gives their key in the next deal.


class RedPointEnv(Recording, gymnasium.Env[np.ndarray, Any]):
    """One seat against opponents, which `gymnasium.make` builds. An episode is one deal.

    Args:
        opponents: An agent or its name, a list with one for each other seat, or a dict of
            weights from which one is drawn for each deal.
        rules: The house rules: a `Rules`, a dict, or text like "players=3".
        seat: The learner's seat. By default it moves on by one each deal.
        skip_forced: After the learner's first move, play for it where only one card is legal.
        reward: "final" pays the score at the end, "dense" as it is won, and "luck_cancelled"
            what each move changed. "win" and "rank" pay the seat's place.
        encoding: "cards", where an action is a card, or "menu", where it is a slot in a menu of
            the legal cards.
        planes: Add the card planes to the menu.
        history: Add every play and flip so far to the observation.
        features: Add a row of features for each legal card.
        on_illegal: "random" plays a legal card in place of an illegal one; "raise" raises.
        render_mode: "ansi", "human" or "rgb_array". The learner's side is shown.

    >>> env = gymnasium.make("RedPoint-v1")
    >>> observation, info = env.reset(seed=0)
    >>> observation, reward, terminated, truncated, info = env.step(info["action_mask"].argmax())
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": RENDER_FPS}  # noqa: RUF012

    def __init__(
        self,
        opponents: OpponentsLike = "greedy",
        *,
        rules: RulesLike = None,
        seat: int | None = None,
        reward: str = "final",
        encoding: str = CARDS,
        history: bool = False,
        features: bool = False,
        planes: bool = False,
        skip_forced: bool = False,
        on_illegal: str = "random",
        render_mode: str | None = None,
    ) -> None:
        self._rules = as_rules(rules)
        players = self.rules.players
        self.render_mode = checked_render_mode(render_mode)
        self._layout = Layout(
            players=players, encoding=encoding, history=history, features=features, planes=planes
        )
        self._skip_forced = flag("skip_forced", skip_forced)
        self.observation_space = learners_space(self.layout, self.rules, self._skip_forced)
        self.action_space = gymnasium.spaces.Discrete(self.layout.actions)
        self._fixed_seat = None if seat is None else whole_number("seat", seat, 0, players - 1)
        self._reward = reward_code(reward)
        self._on_illegal = IllegalActionPolicy(on_illegal)
        self._exclusive = Exclusive()

        self._game: Game | None = None
        self._seat = 0
        self._illegal_actions = 0
        # What each seat has been paid so far. It is empty for a reward that only pays at the end.
        self._ledgers = ledgers_for(self._reward, 1)
        # One key, which decides who the opponents are in this deal, and all their random choices.
        self._rng_keys = np.zeros(1, np.uint64)
        self.set_opponents(opponents)

    @property
    def seat(self) -> int:
        """The learner's seat in this deal."""
        return self._seat

    @property
    def game(self) -> Game:
        """A copy of the deal in play, hidden cards included."""
        return self._live_game().copy()

    def view(self) -> View:
        """What the learner knows."""
        return self._live_game().view(self._seat)

    def action_masks(self) -> NDArray[np.int8]:
        """A flag for each action, 1 where it is legal."""
        _, mask = self._observation_and_mask(self._live_game())
        return mask

    def menu(self) -> tuple[Card, ...]:
        """The learner's legal cards, in the order of the menu's slots."""
        return self.view().menu

    def set_opponents(self, opponents: OpponentsLike) -> None:
        """Replace the opponents from their next move on."""
        lineup = Lineup(opponents, self.rules, as_player)
        # The driver gets its real deal from `_driver_at`, and its seats from `_seat_opponents`.
        undealt = Games.of(self.rules, blank_deals(self.rules))
        unseated = np.empty((1, 0), np.int8)
        driver = Driver(undealt, unseated, self._rng_keys, lineup.members)
        with self._exclusive:
            self._opponents = lineup
            self._driver = driver
            self._seat_opponents()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, Info]:
        options = known_options(options, *SINGLE_DEAL_OPTIONS)
        has_start = "start" in options
        if has_start and self._fixed_seat is not None:
            raise ValueError(START_FIXES_SEAT)
        with self._exclusive:
            continues_stream = self._continues_stream(seed, has_dealt=self._game is not None)
            stream_seed = gymnasium_seed(self, seed, continues_stream)
            ledgers = ledgers_for(self._reward, 1)
            game = opening_game(
                self._rules, self._game, stream_seed, options, self._reward, ledgers
            )
            super().reset(seed=None if seed is None else int(seed))

            # These are the keys of row 0 in a batch, so that the two play alike.
            if stream_seed is None:
                self._rng_keys[0] = branch(self._rng_keys[0], _NEXT_DEAL)
            else:
                self._rng_keys[0] = branch(stream_key(stream_seed, "bots"), 0)
            self._seat = game.player if has_start else self._next_seat(seed, stream_seed)
            self._ledgers = ledgers
            self._illegal_actions = 0

            self._game = None  # It stays so if an opponent fails before the learner's turn.
            self._seat_opponents()
            self._driver_at(game).run()
            self._game = game
            return self._observation_and_info(game)

    def _next_seat(self, seed: int | None, stream_seed: Seed) -> int:
        """The learner's seat in a new deal. It moves on by one, unless the deals start over.

        They start over with a seed, or with a generator that was assigned since the last reset.
        """
        if self._fixed_seat is not None:
            return self._fixed_seat
        is_same_generator = self._np_random is self._known_np_random
        self._known_np_random = self._np_random
        continues_stream = stream_seed is None
        continues_generator = seed is None and is_same_generator
        if continues_stream or continues_generator:
            return (self._seat + 1) % self._rules.players
        return 0

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, Info]:
        with self._exclusive:
            game = self._live_game()
            if game.is_over:
                raise ResetNeededError("the deal is over; call reset()")
            ledgers = self._ledgers
            _before_action.call(game.raw, self._reward, ledgers)
            driver = self._driver_at(game)
            step_or_undo(lambda: self._play_until_next_turn(game, action, driver), driver)

            observation, info = self._observation_and_info(game)
            terminated = game.is_over
            reward = 0.0
            if terminated or len(ledgers):
                results = np.empty((3, self._rules.players))
                _pay.call(game.raw, self._reward, ledgers, results)
                reward, points, score = results[:, self._seat].tolist()
            if terminated:
                info["points"] = int(points)
                info["score"] = score
                if self._recorder is not None:
                    self._recorder.add(game, driver.names(driver.lineups[0]))
            return observation, reward, terminated, False, info

    def _play_until_next_turn(self, game: Game, action: Any, driver: Driver) -> None:
        """Take the learner's action, and let the opponents move until the learner must again."""
        was_illegal = False
        try:
            game.step(self._layout.encoder.card(game, action))
        except IllegalActionError as fault:
            self._on_illegal.raise_or_warn(fault, action, self._layout)
            was_illegal = True
            game.step(self.np_random.choice(game.legal_actions()))
        if self._skip_forced:
            driver.lineups[0, self._seat] = CALLER_UNLESS_FORCED
        driver.run()
        if was_illegal:  # It is counted last, so that a step which is undone does not count.
            self._illegal_actions += 1

    def _driver_at(self, game: Game) -> Driver:
        """The opponents' driver, set to play in this game's own record."""
        # Each step does this, because in a copy of the environment the two are separate arrays.
        self._driver.games.raw = game.raw
        return self._driver

    def _seat_opponents(self) -> None:
        """Draw this deal's opponents from the mix, and seat them around the learner."""
        driver = self._driver
        driver.lineups = self._opponents.draw(driver.games, self._rng_keys, [self._seat])
        self._mix_entry = int(self._opponents.drawn(self._rng_keys)[0])

    def _observation_and_mask(self, game: Game) -> tuple[np.ndarray, NDArray[np.int8]]:
        observation, mask = self._layout.observe_one(game.raw, self._seat)
        return observation, self._layout.encoder.with_an_action_left(mask)

    def _observation_and_info(self, game: Game) -> tuple[np.ndarray, Info]:
        """What the learner is told of a new position. In "human" mode, this also prints it."""
        observation, mask = self._observation_and_mask(game)
        info = {
            "action_mask": mask,
            "seat": self._seat,
            "opponents": self._mix_entry,
            "illegal_actions": self._illegal_actions,
            "points": 0,
            "score": 0.0,
            **self._layout.encoder.legend(game, self._seat),
        }
        if self.render_mode == "human":
            self.render()
        return observation, info

    def render(self) -> Rendering:  # type: ignore[override]
        return render(self.view(), self.render_mode)

    def _live_game(self) -> Game:
        """The deal in play itself, and not a copy."""
        if self._game is None:
            raise ResetNeededError(NO_DEAL_YET)
        return self._game
