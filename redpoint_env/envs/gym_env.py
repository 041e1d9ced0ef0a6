"""One seat against opponents, as a Gymnasium environment.

It steps its own `Game`, because a batch of one takes several times as long.
"""

from typing import Any

import gymnasium
import numpy as np

from redpoint_env.compiler import Shortcut
from redpoint_env.core.loops import single
from redpoint_env.core.policies.signature import CALLER_UNLESS_FORCED
from redpoint_env.core.rules.generator import branch
from redpoint_env.core.rules.state import NOBODY
from redpoint_env.envs.base import Recording, known_options, learners_space
from redpoint_env.envs.errors import Exclusive, IllegalActionPolicy, ResetNeededError
from redpoint_env.envs.rendering import RENDER_FPS, RENDER_MODES, checked_render_mode, render
from redpoint_env.envs.starts import OPTIONS, opening_game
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
from redpoint_env.util.seeding import stream_key

_before_action, _pay = Shortcut(single.before_action), Shortcut(single.pay)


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
        extras = {"history": history, "features": features, "planes": planes}
        self._layout = Layout(players=players, encoding=encoding, **extras)
        self._skip_forced = flag("skip_forced", skip_forced)
        self.observation_space = learners_space(self.layout, self.rules, self._skip_forced)
        self.action_space = gymnasium.spaces.Discrete(self.layout.actions)
        self._fixed_seat = None if seat is None else whole_number("seat", seat, 0, players - 1)
        self._reward = reward_code(reward)
        self._illegal = IllegalActionPolicy(on_illegal)
        self._game: Game | None = None
        self._seat = self._illegal_actions = 0
        self._rng_keys, self._ledgers = np.zeros(1, np.uint64), ledgers_for(self._reward, 1)
        self._exclusive = Exclusive()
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

    def action_masks(self) -> np.ndarray:
        """A flag for each action, 1 where it is legal."""
        return self._observe(self._live_game())[1]

    def menu(self) -> tuple[Card, ...]:
        """The learner's legal cards, in the order of the menu's slots."""
        return self.view().menu

    def set_opponents(self, opponents: OpponentsLike) -> None:
        """Replace the opponents from their next move on."""
        lineup = Lineup(opponents, self.rules, as_player)
        games = Games.of(self.rules, blank_deals(self.rules))
        driver = Driver(games, np.empty((1, 0), np.int8), self._rng_keys, lineup.members)
        with self._exclusive:
            self._opponents, self._driver = lineup, driver
            self._seat_opponents()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        options, ledgers = known_options(options, *OPTIONS), ledgers_for(self._reward, 1)
        if "start" in options and self._fixed_seat is not None:
            raise ValueError("the learner takes a start's mover, so leave seat out")
        with self._exclusive:
            first = self._gymnasium_seed(seed, self._game is not None)
            game = opening_game(self._rules, self._game, first, options, self._reward, ledgers)
            super().reset(seed=None if seed is None else int(seed))
            if first is None:
                self._rng_keys[0] = branch(self._rng_keys[0], NOBODY)
            else:
                self._rng_keys[0] = branch(stream_key(first, "bots"), 0)
            self._seat = game.player if "start" in options else self._next_seat(seed, first)
            # There is no game unless it reaches the learner's turn.
            self._game, self._ledgers, self._illegal_actions = None, ledgers, 0
            self._seat_opponents()
            self._driving(game).run()
            self._game = game
            return self._show(game)

    def _next_seat(self, seed: int | None, first: Any) -> int:
        if self._fixed_seat is not None:
            return self._fixed_seat
        is_same_generator, self._drawn_from = self._np_random is self._drawn_from, self._np_random
        rotates = first is None or (seed is None and is_same_generator)
        return (self._seat + 1) % self._rules.players if rotates else 0

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        with self._exclusive:
            game, ledgers = self._live_game(), self._ledgers
            if game.is_over:
                raise ResetNeededError("the deal is over; call reset()")
            _before_action.call(game.raw, self._reward, ledgers)
            driver = self._driving(game)
            driver.undoably(lambda: self._play(game, action, driver))
            observation, info = self._show(game)
            if not (game.is_over or len(ledgers)):
                return observation, 0.0, False, False, info
            results = np.empty((3, self._rules.players))
            _pay.call(game.raw, self._reward, ledgers, results)
            reward, points, score = results[:, self._seat].tolist()
            if game.is_over:
                info["points"], info["score"] = int(points), score
                if self._recorder:
                    self._recorder.add(game, driver.names(driver.lineups[0]))
            return observation, reward, game.is_over, False, info

    def _play(self, game: Game, action: Any, driver: Driver) -> None:
        is_illegal = False
        try:
            game.step(self._layout.encoder.card(game, action))
        except IllegalActionError as fault:
            self._illegal.excuse(fault, action, self._layout)
            is_illegal = True
            game.step(self.np_random.choice(game.legal_actions()))
        if self._skip_forced:
            driver.lineups[0, self._seat] = CALLER_UNLESS_FORCED
        driver.run()
        self._illegal_actions += is_illegal

    def _driving(self, game: Game) -> Driver:
        """The opponents' driver, at this game."""
        self._driver.games.raw = game.raw  # A copy of the environment has them apart.
        return self._driver

    def _seat_opponents(self) -> None:
        self._driver.lineups = self._opponents.draw(
            self._driver.games, self._rng_keys, [self._seat]
        )
        self._drawn = int(self._opponents.drawn(self._rng_keys)[0])

    def _observe(self, game: Game) -> tuple[np.ndarray, np.ndarray]:
        observation, mask = self._layout.observe_one(game.raw, self._seat)
        return observation, self._layout.encoder.at_rest(mask)

    def _show(self, game: Game) -> tuple[np.ndarray, dict[str, Any]]:
        observation, mask = self._observe(game)
        info = {
            "action_mask": mask,
            "seat": self._seat,
            "opponents": self._drawn,
            "illegal_actions": self._illegal_actions,
            "points": 0,
            "score": 0.0,
            **self._layout.encoder.legend(game, self._seat),
        }
        if self.render_mode == "human":
            self.render()
        return observation, info

    def render(self) -> Any:
        return render(self.view(), self.render_mode)

    def _live_game(self) -> Game:
        if self._game is None:
            raise ResetNeededError("there is no deal yet; call reset()")
        return self._game
