"""The note that we leave on a Stable-Baselines3 model, of the environment that it last learned in.

It is an attribute of plain values, so every file that the model is saved to holds it. A model's own
spaces will not do: one that is loaded into another environment keeps those of its first.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

from stable_baselines3.common.base_class import BaseAlgorithm

from redpoint_agents.stored.stable_baselines.layers import space_beneath
from redpoint_agents.stored.stable_baselines.observations import SpaceMark, mark_of
from redpoint_agents.stored.stable_baselines.wrappers import checked_transforms
from redpoint_agents.stored.trained import EXTRACTOR_ADVICE
from redpoint_env.util.formats import Format

NOTE = Format("note on a model")
# Why a model is refused when it comes without its wrappers. The words follow the model's name.
WRAPPERS_MISSING = (
    "learned on observations that a wrapper had changed, which its file does not hold; "
    f"load it with its wrapped environment and pass the model. {EXTRACTOR_ADVICE}"
)
_ATTRIBUTE = "redpoint_note"


class TrainingNote(NamedTuple):
    """How a model learned.

    Attributes:
        mark: What the space of its environment said of itself, if that was one of ours.
        refusal: Why it cannot play on our observations as they are, if it cannot.
    """

    mark: SpaceMark | None = None
    refusal: str | None = None


def leave_note(model: BaseAlgorithm) -> TrainingNote:
    """Leave a note on a model of the environment that it is about to learn in, and return it."""
    assert model.env is not None
    try:
        refusal = WRAPPERS_MISSING if checked_transforms(model) else None
    except ValueError as error:
        refusal = str(error)
    note = TrainingNote(mark_of(space_beneath(model.env)), refusal)
    setattr(model, _ATTRIBUTE, {"version": NOTE.version, **note._asdict()})
    return note


def read_note(attributes: Mapping[str, Any]) -> TrainingNote:
    """The note among a model's attributes. It is blank if no code of ours saw the model learn."""
    stored = attributes.get(_ATTRIBUTE)
    if stored is not None:
        stored = NOTE.upgraded(stored, stored["version"], "has a note that")
        return TrainingNote(stored["mark"], stored["refusal"])
    if attributes.get("saw_altered_observations"):  # All that `SelfPlayPPO` noted in release 0.2.0.
        return TrainingNote(refusal=WRAPPERS_MISSING)
    return TrainingNote()
