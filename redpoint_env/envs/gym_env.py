"""`RedPoint-v0`: one seat against opponents, as a Gymnasium environment.

It steps its own `Game`, because a batch of one takes several times as long.
"""

from typing import Any

import gymnasium
import numpy as np

from redpoint_env.core import single
from redpoint_env.core.cards import DECK_SIZE
from redpoint_env.core.generator import branch
from redpoint_env.core.state import NOBODY
from redpoint_env.envs.errors import IllegalActionPolicy, ResetNeededError
from redpoint_env.envs.rendering import RENDER_FPS, RENDER_MODES, checked_render_mode, render
from redpoint_env.game.cards import is_card
from redpoint_env.game.deal import Game, View, next_game
from redpoint_env.game.facts import IllegalActionError
from redpoint_env.game.observation import Layout, observe
from redpoint_env.game.rewards import reward_code
from redpoint_env.game.rules import RulesLike, as_rules
from redpoint_env.seats.driver import Driver
from redpoint_env.seats.lineup import Lineup, OpponentsLike
from redpoint_env.seats.lookup import find_agent
from redpoint_env.util.checks import flag, whole_number
from redpoint_env.util.seeding import stream_key


class RedPointEnv(gymnasium.Env[np.ndarray, Any]):
    """One seat against opponents, which `gymnasium.make` builds. An episode is one deal.

    Args:
        opponents: An agent or its name, a list with one for each other seat, or a dict of
            weights from which one is drawn for each deal.
        rules: The house rules: a `Rules`, a dict, or text like "players=3".
        seat: The learner's seat. By default it moves on by one each deal.
        skip_forced: After the learner's first move, play for it where only one card is legal.
        reward: "final" pays the score at the end, "dense" as it is won, and "luck_cancelled"
            what each move changed.
        history: Add every play and flip so far to the observation.
        features: Add a row of features for each legal card.
        on_illegal: "random" plays a legal card in place of an illegal one; "raise" raises.
        render_mode: "ansi", "human" or "rgb_array". The learner's side is shown.

    >>> env = gymnasium.make("RedPoint-v0")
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
        history: bool = False,
        features: bool = False,
        skip_forced: bool = False,
        on_illegal: str = "random",
        render_mode: str | None = None,
    ) -> None:
        self.rules = as_rules(rules)
        players = self.rules.players
        self.render_mode = checked_render_mode(render_mode)
        self.layout = Layout(players=players, history=history, features=features)
        self.observation_space = self.layout.space()
        self.action_space = gymnasium.spaces.Discrete(DECK_SIZE)
        self._fixed_seat = None if seat is None else whole_number("seat", seat, 0, players - 1)
        self._reward = reward_code(reward)
        self._illegal = IllegalActionPolicy(on_illegal)
        self._game: Game | None = None
        self._seat = self._illegal_actions = 0
        self._skip_forced = flag("skip_forced", skip_forced)
        self._dice = np.zeros(1, np.uint64)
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
        return self.view().action_mask

    def set_opponents(self, opponents: OpponentsLike) -> None:
        """Replace the opponents from their next move on."""
        self._opponents = Lineup(opponents, self.rules, find_agent)
        self._driver: Driver | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        game = next_game(self.rules, self._game, seed, options)
        super().reset(seed=None if seed is None else int(seed))
        restarts = seed is not None or self._game is None
        self._dice[0] = (
            branch(stream_key(seed, "bots"), 0) if restarts else branch(self._dice[0], NOBODY)
        )
        rotated = 0 if restarts else (self._seat + 1) % self.rules.players
        self._seat = rotated if self._fixed_seat is None else self._fixed_seat
        self._game, self._illegal_actions = game, 0
        try:
            driver = self._driving(game)
            driver.lineups = self._opponents.draw(game._deal, self._dice, [self._seat])
            driver.run()
        except BaseException:
            self._game = None  # The deal never reached the learner's turn.
            raise
        return self._show(game)

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        game = self._live_game()
        if game.is_over:
            raise ResetNeededError("the deal is over; call reset()")
        before, paid = np.empty((2, self.rules.players))
        single.potentials(game._deal, self._reward, before)
        driver = self._driving(game)
        driver.undoably(lambda: self._play(game, action, driver))
        single.pay(game._deal, self._reward, before, paid)
        observation, info = self._show(game)
        return observation, float(paid[self._seat]), game.is_over, False, info

    def _play(self, game: Game, action: Any, driver: Driver) -> None:
        is_illegal = False
        try:
            game.step(action)
        except IllegalActionError as fault:
            # What is no card at all is a fault in the caller's code.
            if not self._illegal.replaces or not is_card(action):
                raise
            self._illegal.warn_once(fault)
            is_illegal = True
            game.step(self.np_random.choice(game.legal_actions()))
        driver.run()
        self._illegal_actions += is_illegal

    def _driving(self, game: Game) -> Driver:
        """The opponents' driver, at this game. It keeps its copies of them from deal to deal."""
        if self._driver is None:
            lineups = self._opponents.draw(game._deal, self._dice, [self._seat])
            table = self.rules, game._deal, lineups, self._dice, self._opponents.members
            self._driver = Driver(*table, skip_forced=self._skip_forced)
        self._driver.deals = game._deal  # A copy of the environment has them apart.
        return self._driver

    def _show(self, game: Game) -> tuple[np.ndarray, dict[str, Any]]:
        observation, mask = observe(self.layout, game._deal, self._seat)
        info = {"action_mask": mask, "seat": self._seat, "illegal_actions": self._illegal_actions}
        if game.is_over:
            result = game.settlement[self._seat]
            info |= {"points": result.points, "score": result.score}
        if self.render_mode == "human":
            self.render()
        return observation, info

    def render(self) -> Any:
        return render(self.view(), self.render_mode)

    def _live_game(self) -> Game:
        if self._game is None:
            raise ResetNeededError("there is no deal yet; call reset()")
        return self._game
