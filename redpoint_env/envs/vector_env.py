"""`RedPoint-v0` as a native Gymnasium vector environment, which `gymnasium.make_vec` builds."""

from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from redpoint_env.core.cards import DECK_SIZE
from redpoint_env.envs.learner_rows import Endings, LearnerRows
from redpoint_env.seats.lineup import OpponentsLike
from redpoint_env.util.checks import one_of


class RedPointVectorEnv(VectorEnv):
    """One learner in each of many deals, which `gymnasium.make_vec` builds.

    A row resets in the step that ends it, and `info["final_obs"]` has its last observation.

    Args:
        num_envs: How many deals.
        opponents: An agent or its name, a list with one for each other seat, or a dict of
            weights from which one is drawn for each deal.
        on_illegal: "random" plays a legal card in place of an illegal one; "raise" raises.
        render_mode: None, since it draws nothing.
        **arguments: Those of `BatchEnv`, such as `rules`, `reward` and `features`.

    >>> import gymnasium
    >>> gymnasium.make_vec("RedPoint-v0", 256).reset(seed=0)[0].shape
    (256, 736)
    """

    metadata = {"autoreset_mode": AutoresetMode.SAME_STEP, "render_modes": []}  # noqa: RUF012
    autoreset_mode = AutoresetMode.SAME_STEP  # As on Gymnasium's own; TorchRL reads it here.

    def __init__(
        self,
        num_envs: int = 1,
        opponents: OpponentsLike = "greedy",
        *,
        on_illegal: str = "random",
        render_mode: None = None,
        **arguments: Any,
    ) -> None:
        one_of("a vector environment's render_mode", render_mode, [None])
        self._rows = LearnerRows(num_envs, opponents, on_illegal, **arguments)
        self.num_envs = self._rows.batch.num_envs
        self.rules, self.layout = self._rows.batch.rules, self._rows.batch.layout
        self.single_observation_space = self.layout.space()
        self.single_action_space = spaces.Discrete(DECK_SIZE)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def action_masks(self) -> np.ndarray:
        return self._rows.latest.action_mask.copy()

    def set_opponents(self, opponents: OpponentsLike) -> None:
        """Replace the opponents from their next move on."""
        self._rows.batch.set_opponents(opponents)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        for option in ("deck", "leader", "reset_mask"):
            if option in (options or {}):
                raise ValueError(f"this vector environment deals every row itself: no {option!r}")
        self._rows.reset(seed)
        super().reset(seed=None if seed is None else int(seed))
        return self._rows.latest.observation, self._info()

    def step(
        self, actions: Any
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        rewards, endings = self._rows.step(actions)
        step, info = self._rows.latest, self._info()
        if len(endings.rows):
            info |= self._final_info(endings, step.terminated)
        return step.observation, rewards, step.terminated, np.zeros(self.num_envs, bool), info

    def _info(self) -> dict[str, Any]:
        values = {
            "action_mask": self.action_masks(),
            "seat": self._rows.latest.player.astype(np.int64),
            "illegal_actions": self._rows.illegal_actions.copy(),
        }
        return _with_flags(values, np.ones(self.num_envs, bool))

    def _final_info(self, endings: Endings, ended: np.ndarray) -> dict[str, Any]:
        observations = np.full(self.num_envs, None, object)
        for row, observation in zip(endings.rows.tolist(), endings.observation, strict=True):
            observations[row] = observation
        values: dict[str, Any] = {"action_mask": np.zeros((self.num_envs, DECK_SIZE), np.int8)}
        for name in ("seat", "illegal_actions", "points", "score"):
            values[name] = np.zeros(self.num_envs, np.float64 if name == "score" else np.int64)
            values[name][endings.rows] = getattr(endings, name)
        return _with_flags(
            {"final_obs": observations, "final_info": _with_flags(values, ended)}, ended
        )


def _with_flags(values: dict[str, Any], rows: np.ndarray) -> dict[str, Any]:
    """Gymnasium marks the rows that have a key under the key's name with an underscore."""
    return values | {f"_{name}": rows.copy() for name in values}
