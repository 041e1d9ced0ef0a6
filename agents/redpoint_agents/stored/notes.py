"""The note that we leave on a Stable-Baselines3 model, of how it learned last.

It is an attribute of plain values, so every file that the model is saved to holds it. A model's own
spaces will not do: one that is loaded into another environment keeps those of its first.
"""

from typing import Any, NamedTuple

from redpoint_agents.stored.trained import OWN_OBSERVATION
from redpoint_agents.stored.wrappers import look_through, space_beneath
from redpoint_env.util.formats import Format

NOTE = Format("note on a model")
WRAPPED = (
    "learned on observations that a wrapper had changed, which its file does not hold; "
    f"load it with its wrapped environment and pass the model. {OWN_OBSERVATION}"
)


class Note(NamedTuple):
    """How a model learned.

    Attributes:
        mark: What the space of its environment said of itself, if that was one of ours.
        refusal: Why it cannot play on our observations as they are, if it cannot.
    """

    mark: dict[str, Any] | None = None
    refusal: str | None = None


def leave_note(model: Any) -> None:
    """Note the environment that a model is about to learn in."""
    try:
        refusal = WRAPPED if look_through(model) else None
    except ValueError as error:
        refusal = str(error)
    note = Note(vars(space_beneath(model.env)).get("redpoint"), refusal)
    model.redpoint_note = {"version": NOTE.version, **note._asdict()}


def note_on(model: Any) -> Note:
    """A model's note, which is blank if it has learned only with code that is not ours."""
    stored = getattr(model, "redpoint_note", None)
    if stored is None:  # In release 0.2.0, `SelfPlayPPO` noted this alone.
        return Note(None, WRAPPED if getattr(model, "saw_altered_observations", False) else None)
    stored = NOTE.upgraded(stored, stored["version"], "has a note that")
    return Note(stored["mark"], stored["refusal"])
