"""The native Gymnasium vector environment, which `gymnasium.make_vec` builds."""

from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from redpoint_env.core.rules.cards import NO_CARD
from redpoint_env.envs.base import Streaming
from redpoint_env.envs.learner_rows import Endings, LearnerRows
from redpoint_env.seats.lineup import OpponentsLike
from redpoint_env.util.checks import one_of, shown

_MODES = (AutoresetMode.SAME_STEP.value, AutoresetMode.NEXT_STEP.value)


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
        self.batch = batch = LearnerRows(num_envs, opponents, on_illegal, **arguments)
        self.num_envs, self._rules, self._layout = batch.num_envs, batch.rules, batch.layout
        mode = getattr(autoreset_mode, "value", autoreset_mode) or AutoresetMode.SAME_STEP.value
        self.autoreset_mode = AutoresetMode(one_of("autoreset_mode", mode, _MODES))
        self.metadata = self.metadata | {"autoreset_mode": self.autoreset_mode}
        self.single_observation_space = batch.space
        self.single_action_space = spaces.Discrete(self.layout.actions)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._ended: Endings | None = None  # Rows that show a finished deal until the next step.
        if (seed := arguments.get("seed")) is not None:
            super().reset(seed=int(seed))

    def action_masks(self) -> np.ndarray:
        """For each row, a flag for each action, 1 where it is legal."""
        masks = self.batch.latest.action_mask.copy()
        if self._ended is not None:
            masks[self._ended.rows] = self._ended.info["action_mask"]
        return masks

    def menu(self) -> np.ndarray:
        """For each row, the card in each slot of the learner's menu, and -1 in an empty one."""
        menus = self.batch.menu()
        if self._ended is not None:
            menus[self._ended.rows] = NO_CARD
        return menus

    def set_opponents(self, opponents: OpponentsLike) -> None:
        """Replace the opponents from their next move on."""
        self.batch.set_opponents(opponents)

    def close_extras(self, **_: Any) -> None:
        self.batch.close()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        self.batch.begin(self._gymnasium_seed(seed, self.batch.is_dealt), options)
        super().reset(seed=None if seed is None else int(seed))
        self._ended = None
        return self.batch.latest.observation, self._info(None)

    def step(
        self, actions: Any
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        idle = None
        if self._ended is not None:
            idle = np.isin(np.arange(self.batch.num_envs), self._ended.rows)
        rewards, endings = self.batch.advance(actions, idle)
        step, is_late = self.batch.latest, self.autoreset_mode == AutoresetMode.NEXT_STEP
        self._ended = endings if is_late and len(endings.rows) else None
        if is_late:
            step.observation[endings.rows] = endings.observation
        truncated = np.zeros(self.num_envs, bool)
        return step.observation, rewards, step.terminated, truncated, self._info(endings)

    def _info(self, endings: Endings | None) -> dict[str, Any]:
        """Our own keys are there at every step. Those of an ending are zero in the other rows."""
        batch, step = self.batch, self.batch.latest
        live = {
            "action_mask": step.action_mask.copy(),
            "seat": step.player.astype(np.int64),
            "opponents": batch.drawn(),
            "illegal_actions": batch.illegal_actions.copy(),
            **batch.legend(),
        }
        final = {"points": np.zeros(batch.num_envs, np.int64), "score": np.zeros(batch.num_envs)}
        is_late = self.autoreset_mode == AutoresetMode.NEXT_STEP
        if not is_late:
            live |= final
            final = {name: np.zeros_like(values) for name, values in live.items()}
        for name, values in endings.info.items() if endings else ():
            (final if name in final else live)[name][endings.rows] = values  # type: ignore[union-attr]
        info = _with_flags(live, np.ones(batch.num_envs, bool))
        if is_late:
            return info | _with_flags(final, step.terminated)
        if endings is None or not len(endings.rows):
            return info  # Libraries expect Gymnasium's `final_obs` only where some row has one.
        observations = np.full(batch.num_envs, None, object)
        for row, observation in zip(endings.rows, endings.observation, strict=True):
            observations[row] = observation
        ended = {"final_obs": observations, "final_info": _with_flags(final, step.terminated)}
        return info | _with_flags(ended, step.terminated)


version_0 = RedPointVectorEnv


def version_1(*arguments: Any, autoreset_mode: Any = None, **options: Any) -> RedPointVectorEnv:
    mode = autoreset_mode or AutoresetMode.NEXT_STEP
    return RedPointVectorEnv(*arguments, autoreset_mode=mode, **options)


def _with_flags(values: dict[str, Any], rows: np.ndarray) -> dict[str, Any]:
    """Gymnasium marks the rows that have a key under the key's name with an underscore."""
    return values | {f"_{name}": rows.copy() for name in values}
