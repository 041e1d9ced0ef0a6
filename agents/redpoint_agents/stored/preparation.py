"""What stood between the environment and a Stable-Baselines3 model as it learned."""

import pickle
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from redpoint_agents.stored.model_files import statistics_beside, statistics_path
from redpoint_agents.stored.trained import BY_HAND, LAYOUTS, layout_of
from redpoint_agents.stored.wrappers import (
    OBSERVATION,
    Transform,
    beneath_transforms,
    check_other_wrappers,
    without_mask,
)
from redpoint_env import Layout, Rules


class Scaling(NamedTuple):
    """What `VecNormalize` does to a tensor. It follows the moments as training moves them."""

    moments: Any
    epsilon: float
    limit: float

    def __call__(self, values: Any) -> Any:
        values, deviation = values.double(), np.sqrt(self.moments.var + self.epsilon)
        scaled = (values - values.new_tensor(self.moments.mean)) / values.new_tensor(deviation)
        return scaled.clamp(-self.limit, self.limit).float()


class Preparation(NamedTuple):
    """The environment's layout and rules, and what was done to its observations, in order."""

    layout: Layout
    rules: Rules | None
    transforms: list[Transform]
    scalings: dict[str, Scaling]


def preparation_of(facts: Mapping[str, Any], file: Path | None) -> Preparation:
    """From a model's attributes, of which a file holds all but the environment.

    A ValueError's words follow the model's name.
    """
    env = facts.get("env")  # A model that was loaded to learn other rules keeps its first space.
    space, transforms = beneath_transforms(env, (env or facts["policy"]).observation_space)
    space = without_mask(space)
    layout, rules = _described(space, facts["action_space"])
    check_other_wrappers(env, layout, rules or Rules(players=layout.players))
    scaler = facts.get("_vec_normalize_env")
    if scaler is None and _was_normalised(facts, None if transforms else layout):
        scaler = _stored_scaler(file, facts["observation_space"])
    scalings = _scalings(scaler)
    seen = facts.get("_last_original_obs" if scalings else "_last_obs")
    fits = transforms or (_is_ours(layout, space) if seen is None else _may_be(layout, seen))
    if not fits or facts.get("saw_altered_observations"):  # `SelfPlayPPO` watches for that.
        raise ValueError(
            "learned on observations that a wrapper had changed, and does not say how; "
            f"pass a model that still has its Gymnasium wrappers, or {BY_HAND}"
        )
    return Preparation(layout, rules, transforms, scalings)


def _described(space: Any, action_space: Any) -> tuple[Layout, Rules | None]:
    """Our own spaces say what they are. A wrapper's or an old file's is known by its shape."""
    actions = getattr(action_space, "n", 0)
    if layout := layout_of(space.shape, actions):
        return Layout.of_space(space) or (layout, None)
    if not any(each.actions == actions for each in LAYOUTS):
        fault = f"was not trained on Red Point's own actions: it has {action_space}"
    else:
        seen = f"shape {space.shape}" if space.shape else f"the keys {list(space.keys())}"
        fault = f"observes {seen}, as after a frame stack or another wrapper"
    raise ValueError(f"{fault}; to play it, {BY_HAND}")


def _was_normalised(facts: Mapping[str, Any], layout: Layout | None) -> bool:
    """Whether it may have been, though it has no `VecNormalize` now.

    Only behind one does an on-policy model keep an original observation; an off-policy model always
    does. Loading with an environment forgets the last observation, which would tell more.
    """
    last, has_env = facts.get("_last_obs"), facts.get("env") is not None
    if facts.get("_last_original_obs") is None or (has_env and "buffer_size" in facts):
        return False
    return last is None or (layout is not None and not _may_be(layout, last))


def _stored_scaler(file: Path | None, space: Any) -> Any:
    if file is None or (statistics := statistics_beside(file)) is None:
        saving = f"save its VecNormalize as {statistics_path(file)}, or " if file else ""
        raise ValueError(
            "seems to have learned on normalised observations, and their statistics are missing: "
            f"{saving}load it with its environment and pass the model, or {BY_HAND}"
        )
    try:
        scaler = pickle.loads(statistics.read_bytes())
        if scaler.observation_space == space:
            return scaler
    except Exception as error:
        raise ValueError(f"needs {statistics}, which cannot be read ({error})") from error
    raise ValueError(f"does not fit the statistics in {statistics}")


def _scalings(scaler: Any) -> dict[str, Scaling]:
    if scaler is None or not scaler.norm_obs:
        return {}
    moments = scaler.obs_rms if isinstance(scaler.obs_rms, dict) else {OBSERVATION: scaler.obs_rms}
    return {key: Scaling(each, scaler.epsilon, scaler.clip_obs) for key, each in moments.items()}


def _is_ours(layout: Layout, space: Any) -> bool:
    own = layout.space()
    return np.array_equal(space.low, own.low) and np.array_equal(space.high, own.high)


def _may_be(layout: Layout, seen: Any) -> bool:
    """False only of observations that no environment of ours can give."""
    own, seen = layout.space(), without_mask(seen)
    is_bounded = ((own.low <= seen) & (seen <= own.high)).all()
    return bool(is_bounded and np.isin(layout.encoder.masks_in(layout, seen), (0, 1)).all())
