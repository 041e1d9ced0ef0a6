"""A Stable-Baselines3 model on disk: its `.zip`, and the statistics that lie beside it."""

import base64
import importlib
import io
import json
import pickle
import re
import tomllib
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import cloudpickle

from redpoint_agents.stored.trained import LAYOUTS
from redpoint_agents.stored.weights import CheckpointError
from redpoint_env.game.rules import as_rules
from redpoint_env.util.files import StrPath, as_path, decode
from redpoint_env.util.formats import Format

_PICKLED = ":serialized:"  # Where Stable-Baselines3 keeps an attribute that JSON cannot.
_OURS = "redpoint_"


class _FirstUnpickler(pickle.Unpickler):
    """Finds our public classes wherever they are today, and takes them in place of their copies."""

    def find_class(self, module: str, name: str) -> Any:
        if module.startswith(_OURS):
            package = importlib.import_module(module.partition(".")[0])
            if name.startswith(("CardPolicy.", "Muon.")):  # A method of a copy.
                return None
            if name in getattr(package, "__all__", ()):
                return getattr(package, name)
        found = super().find_class(module, name)
        if name == "_make_skeleton_class":  # cloudpickle stores a class as calls of these two.
            return partial(self._new_class, found)
        return partial(self._fill_class, found) if name == "_class_setstate" else found

    def _new_class(self, make: Callable[..., type], *arguments: Any) -> Any:
        made = make(*arguments)
        return self.find_class(made.__module__, made.__name__) if _is_ours(made) else made

    def _fill_class(self, fill: Callable[..., Any], made: type, state: Any) -> Any:
        return made if _is_ours(made) else fill(made, state)


def _is_ours(kind: type) -> bool:
    return kind.__module__ in ("redpoint_training.sb3", "redpoint_training.muon")


def _from_first(model: tuple[dict[str, Any], Path]) -> tuple[dict[str, Any], Path]:
    """Version 1 could hold copies of our classes, and its space did not say its rules."""
    data, path = model
    for entry in data["policy_class"], data["policy_kwargs"]:
        if _PICKLED in entry:
            _write(entry, _read(entry))
    rules = data.pop("redpoint_rules", None)
    if not rules and path.name == "best.zip" and path.with_name("state.safetensors").is_file():
        config = tomllib.loads(decode(path.with_name("config.toml").read_bytes())[0])
        rules = as_rules(config.get("rules"))
    space = _read(data["observation_space"])
    for layout in LAYOUTS if rules else ():
        if layout.players == as_rules(rules).players and layout.space() == space:
            _write(data["observation_space"], layout.space(as_rules(rules)))
            break
    return data, path


def _read(entry: dict[str, str]) -> Any:
    return _FirstUnpickler(io.BytesIO(base64.b64decode(entry[_PICKLED]))).load()


def _write(entry: dict[str, str], thing: Any) -> None:
    entry[_PICKLED] = base64.b64encode(cloudpickle.dumps(thing)).decode()


MODEL = Format("Stable-Baselines3 model", (_from_first,))


def upgraded_model(path: StrPath) -> io.BytesIO:
    """A model's `.zip` from any release of redpoint-env, for Stable-Baselines3's `load`.

    Like `load`, it runs the pickled code in the file.

    Args:
        path: The file, which is left as it is.

    >>> from sb3_contrib import MaskablePPO
    >>> MaskablePPO("MlpPolicy", "RedPoint-v1").save("model.zip")
    >>> model = MaskablePPO.load(upgraded_model("model.zip"))
    """
    path, content = as_path(path), io.BytesIO()
    try:
        with zipfile.ZipFile(path) as archive:
            members = {name: archive.read(name) for name in archive.namelist()}
        data = json.loads(members["data"])
        version = 2 if "redpoint" in data["observation_space"] else 1  # Our spaces' mark.
    except zipfile.BadZipFile:
        raise CheckpointError(f"{path} is truncated, or is not a zip file") from None
    except (KeyError, TypeError, ValueError):
        raise CheckpointError(f"{path} is not a Stable-Baselines3 model") from None
    try:
        members["data"] = json.dumps(MODEL.upgraded((data, path), version)[0]).encode()
    except Exception as error:
        raise CheckpointError(f"{path} cannot be read ({type(error).__name__}: {error})") from error
    with zipfile.ZipFile(content, "w") as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    content.seek(0)
    return content


def statistics_path(model: StrPath) -> Path:
    """Where we keep the `VecNormalize` of the model in a file."""
    return Path(f"{as_path(model)}.vecnormalize.pkl")


def statistics_beside(model: Path) -> Path | None:
    """The file of a model's `VecNormalize`: as we, `CheckpointCallback` or RL Zoo would name it."""
    of_checkpoint = re.sub(r"(_\d+_steps)?\.zip$|$", r"_vecnormalize\1.pkl", model.name, count=1)
    of_zoo = list(model.parent.glob("*/vecnormalize.pkl"))
    places = [
        statistics_path(model),
        model.with_suffix(".vecnormalize.pkl"),
        model.with_name(of_checkpoint),
        model.with_name("vecnormalize.pkl"),
        model.with_name("vec_normalize.pkl"),
        *(of_zoo if len(of_zoo) == 1 else ()),
    ]
    return next(filter(Path.is_file, places), None)
