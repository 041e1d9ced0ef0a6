"""The native Gymnasium vector environment, which `gymnasium.make_vec` builds."""

from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from redpoint_env.core.rules.cards import NO_CARD
from redpoint_env.envs.base import Streaming
from redpoint_env.envs.learner_rows import Endings, LearnerRows
from redpoint_env.game.observation import MENU
from redpoint_env.seats.lineup import OpponentsLike
from redpoint_env.util.checks import one_of, shown

_MODES = (AutoresetMode.SAME_STEP.value, AutoresetMode.NEXT_STEP.value)  # By version.


class RedPointVectorEnv(Streaming, VectorEnv):
    """One learner in each of many deals, which `gymnasium.make_vec` builds.

    Args:
        num_envs: How many deals.
        opponents: An agent or its name, a list with one for each other seat, or a dict of
            weights from which one is drawn for each deal.
        autoreset_mode: With `NEXT_STEP`, version 1's default, a row that ended is reset by the
            next step, which ignores its action. With `SAME_STEP`, version 0's, it is reset at
            once, and `info["final_obs"]` has its last observation.
        on_illegal: "random" plays a legal card in place of an illegal one; "raise" raises.
        render_mode: None, since it draws nothing.
        max_episode_steps: None, since it never cuts a deal short.
        **arguments: Those of `BatchEnv`, such as `rules`, `reward` and `starts`.

    >>> import gymnasium
    >>> gymnasium.make_vec("RedPoint-v1", 256).reset(seed=0)[0].shape
    (256, 57)
    """

    metadata = {"autoreset_mode": AutoresetMode.SAME_STEP, "render_modes": []}  # noqa: RUF012
    autoreset_mode = AutoresetMode.SAME_STEP  # As on Gymnasium's own; TorchRL reads it here.

    def __init__(
        self,
        num_envs: int = 1,
        opponents: OpponentsLike = "greedy",
        *,
        autoreset_mode: AutoresetMode | str | None = None,
        on_illegal: str = "random",
        render_mode: None = None,
        max_episode_steps: None = None,
        **arguments: Any,
    ) -> None:
        for name, value in (("render_mode", render_mode), ("max_episode_steps", max_episode_steps)):
            if value is not None:
                advice = "pass vectorization_mode='sync' to make_vec for that"
                raise ValueError(
                    f"this vector environment takes no {name}={shown(value)}; {advice}"
                )
        self._rows = LearnerRows(num_envs, opponents, on_illegal, **arguments)
        batch = self._rows.batch
        self.num_envs, self._rules, self._layout = batch.num_envs, batch.rules, batch.layout
        usual = _MODES[self.layout.encoding == MENU]
        mode = getattr(autoreset_mode, "value", autoreset_mode) or usual
        self.autoreset_mode = AutoresetMode(one_of("autoreset_mode", mode, _MODES))
        self.metadata = self.metadata | {"autoreset_mode": self.autoreset_mode}
        self.single_observation_space = self.layout.space()
        self.single_action_space = spaces.Discrete(self.layout.actions)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._ended: Endings | None = None  # Rows that show a finished deal until the next step.
        if batch._first_seed is not None:
            super().reset(seed=batch._first_seed)

    def action_masks(self) -> np.ndarray:
        """For each row, a flag for each action, 1 where it is legal."""
        masks = self._rows.latest.action_mask.copy()
        if self._ended is not None:
            masks[self._ended.rows] = self._ended.action_mask
        return masks

    def menu(self) -> np.ndarray:
        """For each row, the card in each slot of the learner's menu, and -1 in an empty one."""
        menus = self._rows.batch.menu()
        if self._ended is not None:
            menus[self._ended.rows] = NO_CARD
        return menus

    def set_opponents(self, opponents: OpponentsLike) -> None:
        """Replace the opponents from their next move on."""
        self._rows.batch.set_opponents(opponents)

    def close_extras(self, **_: Any) -> None:
        self._rows.batch.close()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        self._rows.reset(self._gymnasium_seed(seed, self._rows.batch._is_dealt), options)
        super().reset(seed=None if seed is None else int(seed))
        self._ended = None
        return self._rows.latest.observation, self._info()

    def step(
        self, actions: Any
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        idle = None
        if self._ended is not None:
            idle = np.isin(np.arange(self._rows.batch.num_envs), self._ended.rows)
        rewards, endings = self._rows.step(actions, idle)
        step, is_late = self._rows.latest, self.autoreset_mode == AutoresetMode.NEXT_STEP
        self._ended = endings if is_late and len(endings.rows) else None
        info = self._info()
        if self._ended is not None:
            step.observation[endings.rows] = endings.observation
            for name in ("seat", "illegal_actions"):
                info[name][endings.rows] = getattr(endings, name)
            info |= _with_flags(self._spread(endings, "points", "score"), step.terminated)
        elif len(endings.rows):
            info |= self._final_info(endings, step.terminated)
        return step.observation, rewards, step.terminated, np.zeros(self.num_envs, bool), info

    def _info(self) -> dict[str, Any]:
        values = {
            "action_mask": self.action_masks(),
            "seat": self._rows.latest.player.astype(np.int64),
            "illegal_actions": self._rows.illegal_actions.copy(),
        }
        if self.layout.encoding == MENU:
            values["menu"] = self.menu()
        return _with_flags(values, np.ones(self.num_envs, bool))

    def _spread(self, endings: Endings, *names: str) -> dict[str, Any]:
        """Some facts of the endings, each in an array with zeros for the other rows."""
        values = {}
        for name in names:
            facts = getattr(endings, name)
            dtype = np.int64 if name == "seat" else facts.dtype
            values[name] = np.zeros((self.num_envs, *facts.shape[1:]), dtype)
            values[name][endings.rows] = facts
        return values

    def _final_info(self, endings: Endings, ended: np.ndarray) -> dict[str, Any]:
        observations = np.full(self.num_envs, None, object)
        for row, observation in zip(endings.rows.tolist(), endings.observation, strict=True):
            observations[row] = observation
        values = self._spread(endings, "action_mask", "seat", "illegal_actions", "points", "score")
        if self.layout.encoding == MENU:
            values["menu"] = np.full((self.num_envs, self.layout.actions), NO_CARD, np.int8)
        return _with_flags(
            {"final_obs": observations, "final_info": _with_flags(values, ended)}, ended
        )


def _with_flags(values: dict[str, Any], rows: np.ndarray) -> dict[str, Any]:
    """Gymnasium marks the rows that have a key under the key's name with an underscore."""
    return values | {f"_{name}": rows.copy() for name in values}
