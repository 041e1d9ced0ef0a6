"""Working out how a Stable-Baselines3 model's observations were prepared as it learned.

A live model's wrappers can be inspected. A file holds none, so it is judged by the note that we may
have left on the model, by its spaces and by the last observations that it saw. A model that cannot
be shown the same again is refused, with a ValueError whose words follow the model's name.
"""

from typing import NamedTuple

import numpy as np
from gymnasium.spaces import Box

from redpoint_agents.stored.stable_baselines.layers import space_beneath
from redpoint_agents.stored.stable_baselines.model import Model, Observations
from redpoint_agents.stored.stable_baselines.normalization import (
    Scaling,
    load_normalizer,
    scalings_of,
)
from redpoint_agents.stored.stable_baselines.observations import (
    SpaceMark,
    Transform,
    mark_of,
    without_mask,
)
from redpoint_agents.stored.stable_baselines.training_note import (
    WRAPPERS_MISSING,
    TrainingNote,
    read_note,
)
from redpoint_agents.stored.stable_baselines.wrappers import checked_transforms
from redpoint_agents.stored.trained import BATCH_AGENT_ADVICE, LAYOUTS, layout_of
from redpoint_env import Layout, Rules


class Preparation(NamedTuple):
    """The environment that a model learned in, and what was done to its observations.

    Attributes:
        layout: That of the environment's own observations.
        rules: The environment's rules, if they are known.
        skips_forced: Whether the environment made forced moves without showing them to the model.
        transforms: What its observation wrappers did, innermost first.
        scalings: What its `VecNormalize` did after them, to each part of an observation.
    """

    layout: Layout
    rules: Rules | None
    skips_forced: bool
    transforms: list[Transform]
    scalings: dict[str, Scaling]


def preparation_of(model: Model) -> Preparation:
    """How a model's observations were prepared, if that can be done again."""
    note = read_note(model.attributes)
    actions = _action_count(model)

    transforms = []
    space = without_mask(model.policy.observation_space)
    if model.live is not None and model.env is not None:
        transforms = checked_transforms(model.live)
        space = space_beneath(model.env)
    # The note's refusal is void if the model now learns elsewhere, or has been given its wrappers.
    if note.refusal and not model.learns_in_env and not transforms:
        raise ValueError(note.refusal)
    layout = _layout_for(space, actions)

    normalizer = model.normalizer
    if normalizer is None and _seems_normalised(model, layout, transforms):
        normalizer = load_normalizer(model)
    scalings = scalings_of(normalizer)

    if model.env is None:
        unscaled = model.last_raw_observations if scalings else model.last_observations
        _check_no_wrapper_is_missing(layout, space, unscaled)

    mark = _mark_of_training(model, note)
    return Preparation(
        layout=layout,
        rules=None if mark is None else Rules(**mark["rules"]),
        skips_forced=mark is not None and mark.get("skip_forced", False),
        transforms=transforms,
        scalings=scalings,
    )


def _action_count(model: Model) -> int:
    """How many actions a model has. It is refused unless one of our environments has as many."""
    action_space = model.policy.action_space
    actions = getattr(action_space, "n", 0)
    if not any(layout.actions == actions for layout in LAYOUTS):
        fault = f"was not trained on Red Point's own actions: it has {action_space}"
        raise ValueError(f"{fault}; to play it, {BATCH_AGENT_ADVICE}")
    return actions


def _mark_of_training(model: Model, note: TrainingNote) -> SpaceMark | None:
    """What the space of the environment that a model learned in said of itself, if anything."""
    remembered = note.mark or mark_of(without_mask(model.policy.observation_space))
    if model.env is None:
        return remembered
    present = mark_of(space_beneath(model.env))
    if model.learns_in_env or remembered is None:
        return present
    if present is None:
        return remembered
    # An old model's mark does not say whether forced moves were skipped. The present one may.
    return present | remembered


def _layout_for(space: Box, actions: int) -> Layout:
    """A space's layout. Ours say theirs. A wrapper's or an old file's is known by its shape."""
    by_shape = layout_of(space.shape, actions)
    if by_shape is None:
        observed = f"shape {space.shape}" if space.shape else f"the space {space}"
        fault = f"observes {observed}, as after a frame stack or another wrapper"
        raise ValueError(f"{fault}; to play it, {BATCH_AGENT_ADVICE}")
    layout, _ = Layout.of_space(space) or (by_shape, None)
    return layout


def _seems_normalised(model: Model, layout: Layout, transforms: list[Transform]) -> bool:
    """Whether a model may have learned on normalised observations, though it has no statistics."""
    if model.last_raw_observations is None:
        return False
    if model.is_off_policy and model.env is not None:
        return False  # It keeps raw observations in any case, so we trust its environment.
    if model.last_observations is None:
        return True  # Nothing shows that its `VecNormalize` scaled only the rewards.
    if transforms:
        return False  # They would explain any observations that look unlike ours.
    return not _could_be_ours(model.last_observations, layout)


def _check_no_wrapper_is_missing(layout: Layout, space: Box, last: Observations | None) -> None:
    """Refuse a model whose last observations, or failing those its space, show a wrapper's work."""
    if last is not None:
        looks_unwrapped = _could_be_ours(last, layout)
    else:
        ours = layout.space()
        looks_unwrapped = np.array_equal((space.low, space.high), (ours.low, ours.high))
    if not looks_unwrapped:
        raise ValueError(WRAPPERS_MISSING)


def _could_be_ours(observations: Observations, layout: Layout) -> bool:
    """Whether observations lie within our bounds, and hold a mask of zeros and ones."""
    values = without_mask(observations)
    ours = layout.space()
    is_within_bounds = np.all((ours.low <= values) & (values <= ours.high))
    return bool(is_within_bounds and np.isin(layout.encoder.masks_in(layout, values), (0, 1)).all())
