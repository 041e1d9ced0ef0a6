"""The native Gymnasium vector environment, which `gymnasium.make_vec` builds.

The batch beneath it deals a row again in the very step that ends it, which is what Gymnasium calls
`SAME_STEP`. For `NEXT_STEP`, such a row shows its finished deal instead. It then sits the next step
out, and that step shows the new deal.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from redpoint_env.core.rules.cards import NO_CARD
from redpoint_env.envs.base import Streaming
from redpoint_env.envs.learner_rows import Endings, LearnerRows
from redpoint_env.envs.resets import gymnasium_seed
from redpoint_env.seats.lineup import OpponentsLike
from redpoint_env.util.checks import one_of, shown

Info = dict[str, Any]
Columns = dict[str, np.ndarray]  # Arrays by name, each with an entry for every row.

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
        _refuse_if_given("render_mode", render_mode)
        _refuse_if_given("max_episode_steps", max_episode_steps)
        self.batch = LearnerRows(num_envs, opponents, on_illegal, **arguments)
        self.num_envs = self.batch.num_envs
        self._rules = self.batch.rules
        self._layout = self.batch.layout
        self.autoreset_mode = _checked_mode(autoreset_mode)
        self.metadata = self.metadata | {"autoreset_mode": self.autoreset_mode}
        self.single_observation_space = self.batch.space
        self.single_action_space = spaces.Discrete(self.layout.actions)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        # With `NEXT_STEP`, the finished deals that some rows show until the next step, if any.
        self._shown_endings: Endings | None = None
        seed = arguments.get("seed")
        if seed is not None:
            super().reset(seed=int(seed))  # This sets `np_random_seed`, for the first reset.

    def action_masks(self) -> NDArray[np.int8]:
        """For each row, a flag for each action, 1 where it is legal."""
        masks = self.batch.latest.action_mask.copy()
        if self._shown_endings is not None:
            masks[self._shown_endings.rows] = self._shown_endings.info["action_mask"]
        return masks

    def menu(self) -> NDArray[np.int8]:
        """For each row, the card in each slot of the learner's menu, and -1 in an empty one."""
        menus = self.batch.menu()
        if self._shown_endings is not None:
            menus[self._shown_endings.rows] = NO_CARD
        return menus

    def set_opponents(self, opponents: OpponentsLike) -> None:
        """Replace the opponents from their next move on."""
        self.batch.set_opponents(opponents)

    def close_extras(self, **_: object) -> None:
        self.batch.close()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, Info]:
        continues_stream = self._continues_stream(seed, self.batch.is_dealt)
        self.batch.begin(gymnasium_seed(self, seed, continues_stream), options)
        super().reset(seed=None if seed is None else int(seed))
        self._shown_endings = None
        if self.autoreset_mode == AutoresetMode.NEXT_STEP:
            info = self._next_step_info(endings=None)
        else:
            info = self._same_step_info(endings=None)
        return self.batch.latest.observation, info

    def step(
        self, actions: ArrayLike
    ) -> tuple[np.ndarray, NDArray[np.float32], NDArray[np.bool_], NDArray[np.bool_], Info]:
        is_idle = None
        if self._shown_endings is not None:
            is_idle = np.zeros(self.batch.num_envs, bool)
            is_idle[self._shown_endings.rows] = True
        rewards, ended = self.batch.advance(actions, is_idle)
        endings = ended if len(ended.rows) else None
        timestep = self.batch.latest
        if self.autoreset_mode == AutoresetMode.NEXT_STEP:
            self._shown_endings = endings
            timestep.observation[ended.rows] = ended.observation
            info = self._next_step_info(endings)
        else:
            self._shown_endings = None
            info = self._same_step_info(endings)
        truncated = np.zeros(self.num_envs, bool)
        return timestep.observation, rewards, timestep.terminated, truncated, info

    def _next_step_info(self, endings: Endings | None) -> Info:
        """The `info` under `NEXT_STEP`, where a row that ended describes its finished deal."""
        position = self._position_columns()
        result = self._zero_result_columns()
        if endings is not None:
            _write_endings(endings, into=position | result)
        every_row = np.ones(self.batch.num_envs, bool)
        ended_rows = self.batch.latest.terminated
        return _with_row_flags(position, every_row) | _with_row_flags(result, ended_rows)

    def _same_step_info(self, endings: Endings | None) -> Info:
        """The `info` under `SAME_STEP`, where a row that ended already describes its next deal.

        The finished deals go under "final_obs" and "final_info". Libraries expect those two keys
        only in a step that ended some row.
        """
        columns = self._position_columns() | self._zero_result_columns()
        every_row = np.ones(self.batch.num_envs, bool)
        info = _with_row_flags(columns, every_row)
        if endings is None:
            return info

        final_observations = np.full(self.batch.num_envs, None, object)
        for row, observation in zip(endings.rows, endings.observation, strict=True):
            final_observations[row] = observation
        final_columns = {name: np.zeros_like(column) for name, column in columns.items()}
        _write_endings(endings, into=final_columns)

        ended_rows = self.batch.latest.terminated
        final_info = _with_row_flags(final_columns, ended_rows)
        final = {"final_obs": final_observations, "final_info": final_info}
        return info | _with_row_flags(final, ended_rows)

    def _position_columns(self) -> Columns:
        """The part of `info` that describes each row's deal in play."""
        timestep = self.batch.latest
        return {
            "action_mask": timestep.action_mask.copy(),
            "seat": timestep.player.astype(np.int64),
            "opponents": self.batch.mix_entries(),
            "illegal_actions": self.batch.illegal_actions.copy(),
            **self.batch.legend(),
        }

    def _zero_result_columns(self) -> Columns:
        """The part of `info` that says how a deal came out, as it is while none has ended."""
        rows = self.batch.num_envs
        return {"points": np.zeros(rows, np.int64), "score": np.zeros(rows)}


# The entry points with which the two versions are registered. They differ in the default mode.
version_0 = RedPointVectorEnv


def version_1(
    *arguments: Any, autoreset_mode: AutoresetMode | str | None = None, **options: Any
) -> RedPointVectorEnv:
    if not autoreset_mode:
        autoreset_mode = AutoresetMode.NEXT_STEP
    return RedPointVectorEnv(*arguments, autoreset_mode=autoreset_mode, **options)


def _refuse_if_given(name: str, value: object) -> None:
    """Refuse an argument that only Gymnasium's own vectors of single environments can honour."""
    if value is not None:
        advice = "pass vectorization_mode='sync' to make_vec for that"
        raise ValueError(f"this vector environment takes no {name}={shown(value)}; {advice}")


def _checked_mode(mode: AutoresetMode | str | None) -> AutoresetMode:
    """The mode that a user named, by Gymnasium's enum or by its value; by default, `SAME_STEP`."""
    name = getattr(mode, "value", mode)
    if not name:
        return AutoresetMode.SAME_STEP
    return AutoresetMode(one_of("autoreset_mode", name, _MODES))


def _write_endings(endings: Endings, into: Columns) -> None:
    """Overwrite the rows that ended with what is known of their finished deals."""
    for name, values in endings.info.items():
        into[name][endings.rows] = values


def _with_row_flags(values: Mapping[str, object], rows: NDArray[np.bool_]) -> Info:
    """The values, and for each key a "_key" that flags the rows which have it, as in Gymnasium."""
    flags = {f"_{name}": rows.copy() for name in values}
    return {**values, **flags}
