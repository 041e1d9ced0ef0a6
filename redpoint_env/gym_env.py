"""`RedPoint-v0`: one seat against opponents, as a Gymnasium environment."""

from typing import Any

import gymnasium
import numpy as np

from redpoint_env.aec import ResetNeededError
from redpoint_env.cards import is_card
from redpoint_env.checks import flag, whole_number
from redpoint_env.core import single
from redpoint_env.core.cards import DECK_SIZE
from redpoint_env.core.chance import branch
from redpoint_env.core.state import NOBODY
from redpoint_env.game import Game, next_game
from redpoint_env.illegal import IllegalActionPolicy
from redpoint_env.observation import Layout, observe
from redpoint_env.opponents import Opponents
from redpoint_env.public import IllegalActionError
from redpoint_env.rendering import RENDER_FPS, RENDER_MODES, checked_render_mode, render
from redpoint_env.rewards import reward_code
from redpoint_env.rules import RulesLike, as_rules
from redpoint_env.seating import Seating
from redpoint_env.seeding import stream_key
from redpoint_env.view import View


class RedPointEnv(gymnasium.Env[np.ndarray, Any]):
    """An episode is one deal. docs/environment.md has the arguments."""

    metadata = {"render_modes": RENDER_MODES, "render_fps": RENDER_FPS}  # noqa: RUF012

    def __init__(
        self,
        opponents: Any = "greedy",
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
        return self.view().action_mask

    def set_opponents(self, opponents: Any) -> None:
        """Replace the opponents from their next move on."""
        self._opponents = Opponents(opponents, self.rules)
        self._seating: Seating | None = None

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
        if self._seating is not None:
            self._opponents.reseat(self._seating, game._deal, np.array([self._seat]))
        try:
            self._play_on(game)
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
        saved = game._bytes.tobytes()
        self._act(game, action)
        try:
            self._play_on(game)
        except BaseException:
            game._bytes[:] = memoryview(saved).cast("b")
            raise
        single.pay(game._deal, self._reward, before, paid)
        observation, info = self._show(game)
        return observation, float(paid[self._seat]), game.is_over, False, info

    def _act(self, game: Game, action: Any) -> None:
        try:
            game.step(action)
        except IllegalActionError as fault:
            # What is no card at all is a fault in the caller's code.
            if not self._illegal.replaces or not is_card(action):
                raise
            self._illegal.warn_once(fault)
            self._illegal_actions += 1
            game.step(self.np_random.choice(game.legal_actions()))

    def _play_on(self, game: Game) -> None:
        if self._seating is None:
            seats = np.array([self._seat])
            self._seating = self._opponents.seat(game._deal, self._dice, seats, self._skip_forced)
        self._seating.deals = game._deal  # A copy of the environment has them apart.
        self._seating.run()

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
