"""What the name of an agent stands for: a built-in bot or a file, and its options."""

import os
import re
from pathlib import Path
from typing import Any, NamedTuple

from redpoint_env.seats.lineup import BETWEEN_SEATS
from redpoint_env.util.checks import shown, unknown_name
from redpoint_env.util.files import StrPath, as_path

NAMES = ("random", "greedy", "counter", "pimc", "ismcts", "expert", "expert_v0", "reader", "oracle")
BEST_POLICY = "best.safetensors"
_BUILT_IN, _LAST = "builtin:", ":last"
# A folder plays as the first of these that matches one file in it.
_IN_A_FOLDER = (BEST_POLICY, "best.zip", "best_model.zip", "*.zip")
_SOURCE = re.compile(r"(?P<file>.+?\.py)(?::(?P<member>\w+))?(?::(?P<options>.*))?", re.DOTALL)
_STORED = re.compile(r"(?P<path>.+)(?::|(?<=:last),)(?P<options>\w+=[^:/\\]*)", re.DOTALL)
_OTHER_FORMS = "or give a run folder, a .safetensors, .onnx or .zip file, or my_bot.py:MyBot"


class Name(NamedTuple):
    source: str | Path  # A built-in bot, or a file.
    label: str  # As it was given, without a stored policy's options.
    listed: str  # The options, as in "worlds=32,epsilon=0.1".
    member: str = ""  # The class or the agent in a Python file.

    @classmethod
    def parse(cls, name: StrPath) -> "Name":
        text = os.fspath(name)
        bot, _, listed = text.strip().removeprefix(_BUILT_IN).partition(":")
        if isinstance(name, str) and bot.lower() in NAMES:
            return cls(bot.lower(), bot, listed)
        if source := _SOURCE.fullmatch(text):
            if not as_path(source["file"]).is_file():
                raise ValueError(f"there is no file {shown(source['file'])}")
            file = as_path(source["file"]).resolve()
            return cls(file, text, source["options"] or "", source["member"] or "")
        stored = None if os.path.exists(as_path(text)) else _STORED.fullmatch(text)
        path, listed = stored.groups() if stored else (text, "")
        if (policy := _policy_at(path)) is not None:
            return cls(policy.parent.resolve() / policy.name, path, listed)
        if path and os.path.isdir(as_path(path.removesuffix(_LAST))):
            raise ValueError(f"{path} is no run, has no checkpoint yet, or has several .zip files")
        raise ValueError(f"{unknown_name('agent', path, NAMES)}; {_OTHER_FORMS}")

    def options(self) -> dict[str, Any]:
        options: dict[str, Any] = {}
        for item in filter(None, self.listed.split(",")):
            key, equals, value = (part.strip() for part in item.partition("="))
            if not equals or key in options:
                advice = "give each option of an agent once, like worlds=512"
                raise ValueError(f"{advice}: {shown(item)}")
            options[key] = _parse_value(value)
        return options


def resolve(name: StrPath) -> str:
    """A user's name for an agent, as text that means the same in any folder and on any day."""
    source, _, listed, member = Name.parse(name)
    if isinstance(source, Path):
        return ":".join(filter(None, (str(source), member, listed)))
    text = os.fspath(name)
    if rival := _policy_at(text.strip().partition(":")[0]):
        raise ValueError(
            f"{source} is both a built-in bot and {rival}: "
            f"write {_BUILT_IN}{text} for the bot, or ./{text} for the file"
        )
    return text


def file_of(name: StrPath) -> Path | None:
    source = Name.parse(name).source
    return source if isinstance(source, Path) else None


def renamed(agents: Any, old: str, new: str) -> Any:
    """A name, a line-up or a mix, with one built-in bot in the place of another."""
    if isinstance(agents, dict):
        return {renamed(key, old, new): weight for key, weight in agents.items()}
    if isinstance(agents, list | tuple):
        return type(agents)(renamed(each, old, new) for each in agents)
    if not isinstance(agents, str):
        return agents
    bot = re.compile(rf"^\s*{old}(?=\s*$|:)", re.IGNORECASE)
    return BETWEEN_SEATS.join(bot.sub(new, seat) for seat in agents.split(BETWEEN_SEATS))


def _policy_at(text: str) -> Path | None:
    """The file that a path plays as. Stable-Baselines3 lets one leave out the `.zip`."""
    path = as_path(text)
    if text.endswith(_LAST) and not os.path.exists(path):
        rounds = as_path(text.removesuffix(_LAST)).glob("checkpoints/round-*")
        return max(rounds, key=lambda file: (len(file.stem), file.stem), default=None)
    inside = (list(path.glob(each)) for each in _IN_A_FOLDER if os.path.isdir(path))
    files = (path, *(found[0] for found in inside if len(found) == 1), Path(f"{path}.zip"))
    return next((file for file in files if text and os.path.isfile(file)), None)


def _parse_value(text: str) -> Any:
    for kind in (int, float):
        try:
            return kind(text)
        except ValueError:
            continue
    return {"true": True, "false": False}.get(text.lower(), text)
