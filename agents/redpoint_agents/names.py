"""What the name of an agent stands for: a built-in bot or a file, and its options.

A name has one of three forms, each of which may end in options, as in `:worlds=32,epsilon=0.1`:

- a built-in bot: `pimc`, or `builtin:pimc` where a file has that name too;
- a Python file, perhaps with a class in it: `my_bot.py:MyBot`;
- a stored policy: a file, a run's folder, or `runs/first:last` for that run's latest checkpoint.

Paths are tested with `os.path`, since `Path.exists` raises for text that is too long for a path.
"""

import os
import re
from pathlib import Path
from typing import Any, NamedTuple

from redpoint_env.seats.lineup import BETWEEN_SEATS
from redpoint_env.util.checks import shown, unknown_name
from redpoint_env.util.files import StrPath, as_path

NAMES = ("random", "greedy", "counter", "pimc", "ismcts", "expert", "expert_v0", "reader", "oracle")
BEST_POLICY = "best.safetensors"

OptionValue = int | float | bool | str

_BUILT_IN_PREFIX = "builtin:"
_LAST_SUFFIX = ":last"
# A folder plays as the first of these that matches exactly one file in it.
_POLICIES_IN_A_FOLDER = (BEST_POLICY, "best.zip", "best_model.zip", "*.zip")
_PYTHON_FILE = re.compile(
    r"""
    (?P<file> .+? \.py )
    (?: : (?P<member> \w+ ) )?
    (?: : (?P<options> .* ) )?
    """,
    re.DOTALL | re.VERBOSE,
)
_PATH_WITH_OPTIONS = re.compile(
    r"""
    (?P<path> .+ )
    (?: : | (?<=:last) , )          # After ":last", a comma will do as well.
    (?P<options> \w+ = [^:/\\]* )   # Text with a slash in it is still part of the path.
    """,
    re.DOTALL | re.VERBOSE,
)
_OTHER_FORMS = "or give a run folder, a .safetensors, .onnx or .zip file, or my_bot.py:MyBot"


class Name(NamedTuple):
    """The name of an agent, taken apart.

    Attributes:
        source: The name of a built-in bot, or the absolute path of a file.
        label: What to call the agent in messages, as the user wrote it.
        option_text: The options, as in "worlds=32,epsilon=0.1".
        member: Which class or agent in a Python file. It may be left out if there is one class.
    """

    source: str | Path
    label: str
    option_text: str
    member: str = ""

    @classmethod
    def parse(cls, name: StrPath) -> "Name":
        """Take a name apart. It is a ValueError if there is no such bot or file."""
        text = os.fspath(name)
        bot, _, option_text = text.strip().removeprefix(_BUILT_IN_PREFIX).partition(":")
        if isinstance(name, str) and bot.lower() in NAMES:
            return cls(source=bot.lower(), label=bot, option_text=option_text)
        if match := _PYTHON_FILE.fullmatch(text):
            return cls._of_python_file(match)
        return cls._of_stored_policy(text)

    @classmethod
    def _of_python_file(cls, match: re.Match[str]) -> "Name":
        file = as_path(match["file"])
        if not file.is_file():
            raise ValueError(f"there is no file {shown(match['file'])}")
        return cls(
            source=file.resolve(),
            label=match.string,
            option_text=match["options"] or "",
            member=match["member"] or "",
        )

    @classmethod
    def _of_stored_policy(cls, text: str) -> "Name":
        path, option_text = _split_off_options(text)
        policy = _policy_at(path)
        if policy is not None:
            # A file that is a link keeps its own name, since its suffix says what it holds.
            source = policy.parent.resolve() / policy.name
            return cls(source=source, label=path, option_text=option_text)
        if path and os.path.isdir(as_path(path.removesuffix(_LAST_SUFFIX))):
            raise ValueError(f"{path} is no run, has no checkpoint yet, or has several .zip files")
        raise ValueError(f"{unknown_name('agent', path, NAMES)}; {_OTHER_FORMS}")

    def options(self) -> dict[str, OptionValue]:
        """The options, as keyword arguments for whatever makes the agent."""
        options: dict[str, OptionValue] = {}
        for item in self.option_text.split(","):
            if not item:
                continue
            option, equals_sign, value = item.partition("=")
            option = option.strip()
            if not equals_sign or option in options:
                advice = "give each option of an agent once, like worlds=512"
                raise ValueError(f"{advice}: {shown(item)}")
            options[option] = _parse_value(value.strip())
        return options


def resolve(name: StrPath) -> str:
    """A user's name for an agent, as text that means the same in any folder and on any day."""
    parsed = Name.parse(name)
    if isinstance(parsed.source, Path):
        parts = (str(parsed.source), parsed.member, parsed.option_text)
        return ":".join(part for part in parts if part)
    text = os.fspath(name)
    without_options = text.strip().partition(":")[0]
    file_of_same_name = _policy_at(without_options)
    if file_of_same_name is not None:
        raise ValueError(
            f"{parsed.source} is both a built-in bot and {file_of_same_name}: "
            f"write {_BUILT_IN_PREFIX}{text} for the bot, or ./{text} for the file"
        )
    return text


def file_of(name: StrPath) -> Path | None:
    """The file that a name stands for, or None if it names a built-in bot."""
    source = Name.parse(name).source
    return source if isinstance(source, Path) else None


def renamed(agents: Any, old: str, new: str) -> Any:
    """A stored name, line-up or mix, with the built-in bot `new` in the place of `old`."""
    if isinstance(agents, dict):
        return {renamed(lineup, old, new): weight for lineup, weight in agents.items()}
    if isinstance(agents, list | tuple):
        return type(agents)(renamed(agent, old, new) for agent in agents)
    if not isinstance(agents, str):
        return agents
    # The bot alone or before its options, and not a path that begins like it.
    old_bot = re.compile(rf"^\s*{old}(?=\s*$|:)", re.IGNORECASE)
    return BETWEEN_SEATS.join(old_bot.sub(new, seat) for seat in agents.split(BETWEEN_SEATS))


def _split_off_options(text: str) -> tuple[str, str]:
    """A stored policy's path and its options. A path that exists as it is written has none."""
    match = _PATH_WITH_OPTIONS.fullmatch(text)
    if match is None or os.path.exists(as_path(text)):
        return text, ""
    return match["path"], match["options"]


def _policy_at(text: str) -> Path | None:
    """The file that a path plays as, if there is one."""
    if not text:
        return None
    path = as_path(text)
    if text.endswith(_LAST_SUFFIX) and not os.path.exists(path):
        return _latest_checkpoint(as_path(text.removesuffix(_LAST_SUFFIX)))
    if os.path.isfile(path):
        return path
    if os.path.isdir(path):
        for pattern in _POLICIES_IN_A_FOLDER:
            matches = list(path.glob(pattern))
            if len(matches) == 1 and os.path.isfile(matches[0]):
                return matches[0]
    with_suffix = Path(f"{path}.zip")  # Stable-Baselines3 lets one leave it out.
    return with_suffix if os.path.isfile(with_suffix) else None


def _latest_checkpoint(run: Path) -> Path | None:
    checkpoints = run.glob("checkpoints/round-*")
    # By length first, so that round-10000 comes after round-9999.
    return max(checkpoints, key=lambda file: (len(file.stem), file.stem), default=None)


def _parse_value(text: str) -> OptionValue:
    """An option's value: a number, true or false, or else the text itself."""
    for number_type in (int, float):
        try:
            return number_type(text)
        except ValueError:
            continue
    return {"true": True, "false": False}.get(text.lower(), text)
