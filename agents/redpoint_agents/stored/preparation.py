"""What stood between the environment and a Stable-Baselines3 model as it learned."""

import pickle
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from redpoint_agents.stored.model_files import statistics_beside, statistics_path
from redpoint_agents.stored.notes import WRAPPED, note_on
from redpoint_agents.stored.trained import BY_HAND, LAYOUTS, layout_of
from redpoint_agents.stored.trial import OBSERVATION, Transform, without_mask
from redpoint_agents.stored.wrappers import look_through, space_beneath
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
    """The environment that a model learned in, and what was done to its observations, in order."""

    layout: Layout
    rules: Rules | None
    skips_forced: bool
    transforms: list[Transform]
    scalings: dict[str, Scaling]


def preparation_of(model: Any, file: Path | None) -> Preparation:
    """How a model learned. One from a file has no `env`, and a bare policy has `policy` alone.

    A ValueError's words follow the model's name.
    """
    policy, note = model.policy, note_on(model)
    actions = getattr(policy.action_space, "n", 0)
    if not any(layout.actions == actions for layout in LAYOUTS):
        fault = f"was not trained on Red Point's own actions: it has {policy.action_space}"
        raise ValueError(f"{fault}; to play it, {BY_HAND}")
    space, transforms = without_mask(policy.observation_space), []
    mark = note.mark or vars(space).get("redpoint")
    has_env = getattr(model, "env", None) is not None
    # Loading a model with an environment forgets the last observation, until it learns there.
    has_stepped = getattr(model, "_last_obs", None) is not None
    learns_there = has_env and (has_stepped or not model.num_timesteps)
    if has_env:
        transforms = look_through(model)
        space = space_beneath(model.env)
        present = vars(space).get("redpoint")
        # An old model's mark does not say whether forced moves were skipped.
        mark = present if learns_there or mark is None else (present or {}) | mark
    if note.refusal and not (learns_there or transforms):
        raise ValueError(note.refusal)
    layout = _layout_for(space, actions)
    scaler = getattr(model, "_vec_normalize_env", None)
    if scaler is None and _was_normalised(model, None if transforms else layout):
        scaler = _stored_scaler(file, policy.observation_space)
    scalings = _scalings(scaler)
    if not has_env:
        seen = getattr(model, "_last_original_obs" if scalings else "_last_obs", None)
        if not (_is_ours(layout, space) if seen is None else _may_be(layout, seen)):
            raise ValueError(WRAPPED)
    if mark is None:
        return Preparation(layout, None, False, transforms, scalings)
    skips_forced = mark.get("skip_forced", False)
    return Preparation(layout, Rules(**mark["rules"]), skips_forced, transforms, scalings)


def _layout_for(space: Any, actions: int) -> Layout:
    """Our own spaces say what they are. A wrapper's or an old file's is known by its shape."""
    layout = layout_of(space.shape, actions)
    if layout is None:
        seen = f"shape {space.shape}" if space.shape else f"the space {space}"
        fault = f"observes {seen}, as after a frame stack or another wrapper"
        raise ValueError(f"{fault}; to play it, {BY_HAND}")
    described = Layout.of_space(space)
    return layout if described is None else described[0]


def _was_normalised(model: Any, layout: Layout | None) -> bool:
    """Whether it may have been, though it has no `VecNormalize` now.

    Only behind one does an on-policy model keep an original observation; an off-policy model always
    does. Loading with an environment forgets the last observation, which would tell more.
    """
    if getattr(model, "_last_original_obs", None) is None:
        return False
    if getattr(model, "env", None) is not None and hasattr(model, "buffer_size"):
        return False
    last = getattr(model, "_last_obs", None)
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
