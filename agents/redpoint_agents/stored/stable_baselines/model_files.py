"""Bringing a Stable-Baselines3 model's `.zip` from an earlier release of ours up to date.

The archive's member "data" is JSON, with an entry for each attribute of the model. An attribute
that JSON cannot hold is pickled, and kept in its entry as Base64.
"""

import base64
import importlib
import io
import json
import pickle
import tomllib
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import cloudpickle

from redpoint_agents.stored.trained import LAYOUTS
from redpoint_agents.stored.weights import CheckpointError
from redpoint_env import Rules
from redpoint_env.game.rules import as_rules
from redpoint_env.util.files import StrPath, as_path, decode
from redpoint_env.util.formats import Format

_PICKLE_KEY = ":serialized:"
_OUR_PACKAGES_PREFIX = "redpoint_"
# Version 1 could hold whole copies of `CardPolicy` and `Muon`, in place of their names.
_MODULES_OF_COPIES = ("redpoint_training.sb3", "redpoint_training.muon")
_METHODS_OF_COPIES = ("CardPolicy.", "Muon.")


class _SavedModel(NamedTuple):
    """What a migration works on: the parsed member "data", and where the archive lies."""

    data: dict[str, Any]
    path: Path


class _Version1Unpickler(pickle.Unpickler):
    """Finds our public classes wherever they are today, and takes them in place of their copies."""

    def find_class(self, module: str, name: str) -> object:
        if module.startswith(_OUR_PACKAGES_PREFIX):
            package = importlib.import_module(module.partition(".")[0])
            if name.startswith(_METHODS_OF_COPIES):  # The copy is dropped, so these are not needed.
                return None
            if name in getattr(package, "__all__", ()):
                return getattr(package, name)
        found = super().find_class(module, name)
        # cloudpickle stores a copy of a class as two calls: one makes it, and one fills it in.
        if name == "_make_skeleton_class":
            return partial(self._make_class, found)
        if name == "_class_setstate":
            return partial(self._fill_class, found)
        return found

    def _make_class(self, make: Callable[..., type], *arguments: object) -> object:
        """Make an empty class as cloudpickle would, but give today's class for one of ours."""
        made = make(*arguments)
        if made.__module__ in _MODULES_OF_COPIES:
            return self.find_class(made.__module__, made.__name__)
        return made

    def _fill_class(self, fill: Callable[[type, object], type], made: type, state: object) -> type:
        """Fill a class in as cloudpickle would, but leave one of ours as it is."""
        if made.__module__ in _MODULES_OF_COPIES:
            return made
        return fill(made, state)


def _unpickle(entry: dict[str, str]) -> object:
    content = base64.b64decode(entry[_PICKLE_KEY])
    return _Version1Unpickler(io.BytesIO(content)).load()


def _pickle_into(entry: dict[str, str], value: object) -> None:
    entry[_PICKLE_KEY] = base64.b64encode(cloudpickle.dumps(value)).decode()


def _from_version_1(model: _SavedModel) -> _SavedModel:
    """Name our classes in place of any copies, and have the observation space say its rules."""
    for entry in (model.data["policy_class"], model.data["policy_kwargs"]):
        if _PICKLE_KEY in entry:
            _pickle_into(entry, _unpickle(entry))
    rules = _take_version_1_rules(model)
    space_entry = model.data["observation_space"]
    space = _unpickle(space_entry)
    if rules is not None:
        for layout in LAYOUTS:
            if layout.players == rules.players and layout.space() == space:
                _pickle_into(space_entry, layout.space(rules))
                break
    return model


def _take_version_1_rules(model: _SavedModel) -> Rules | None:
    """The rules that it learned: from an entry, which is removed, or from the folder of its run."""
    rules = model.data.pop("redpoint_rules", None)
    if rules:
        return as_rules(rules)
    path = model.path
    is_best_of_a_run = path.name == "best.zip" and path.with_name("state.safetensors").is_file()
    if not is_best_of_a_run:
        return None
    config_text, _ = decode(path.with_name("config.toml").read_bytes())
    return as_rules(tomllib.loads(config_text).get("rules"))


MODEL = Format("Stable-Baselines3 model", (_from_version_1,))


def _version_of(data: dict[str, Any]) -> int:
    """The file has no version number of ours. Since version 2, our spaces carry a mark."""
    return 2 if "redpoint" in data["observation_space"] else 1


def upgraded_model(path: StrPath) -> io.BytesIO:
    """A model's `.zip` from any release of redpoint-env, for Stable-Baselines3's `load`.

    Like `load`, it runs the pickled code in the file.

    Args:
        path: The file, which is left as it is.

    >>> from sb3_contrib import MaskablePPO
    >>> MaskablePPO("MlpPolicy", "RedPoint-v1").save("model.zip")
    >>> model = MaskablePPO.load(upgraded_model("model.zip"))
    """
    path = as_path(path)
    try:
        with zipfile.ZipFile(path) as archive:
            members = {name: archive.read(name) for name in archive.namelist()}
        data = json.loads(members["data"])
        version = _version_of(data)
    except zipfile.BadZipFile:
        raise CheckpointError(f"{path} is truncated, or is not a zip file") from None
    except (KeyError, TypeError, ValueError):
        raise CheckpointError(f"{path} is not a Stable-Baselines3 model") from None

    try:
        upgraded = MODEL.upgraded(_SavedModel(data, path), version)
        members["data"] = json.dumps(upgraded.data).encode()
    except Exception as error:  # Unpickling can raise anything.
        raise CheckpointError(f"{path} cannot be read ({type(error).__name__}: {error})") from error

    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    content.seek(0)
    return content
