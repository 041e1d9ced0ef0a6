"""Every setting of a training run, in one place, and its form as TOML."""

# ruff: noqa: RUF009 (_setting returns a dataclass field)

import codecs
import math
import os
import tomllib
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any

import tomli_w

from redpoint_agents.kernels.network import MAX_WIDTH
from redpoint_env import Rules
from redpoint_env.checks import flag, is_whole, one_of, shown, unknown_name, whole_number
from redpoint_env.files import StrPath, encoding_of
from redpoint_env.players import name_of
from redpoint_env.rewards import REWARDS
from redpoint_env.rules import as_rules

CONFIG_VERSION = 1
EXPERT_ITERATION, PPO = METHODS = ("expert_iteration", "ppo")
BETWEEN_SEATS = " | "  # A line-up in a mix is a key, and a key in TOML is text.
_LARGEST_FILE = 1 << 20
_LARGEST_WHOLE = (1 << 63) - 1  # TOML's.

# What a setting left as None comes to. One that a method does not list is not for that method.
_BY_METHOD: dict[str, dict[str, Any]] = {
    EXPERT_ITERATION: {
        "steps": 1_500_000,
        "width": 128,
        "blocks": 1,
        "learning_rate": 0.02,
        "rollouts": 12,
        "learned_rollouts": 1,
        "network_rollouts": False,
    },
    PPO: {
        "steps": 2_000_000,
        "width": 64,
        "blocks": 1,
        "learning_rate": 0.01,
        "network": "card",
        "reward": "luck_cancelled",
        "entropy": 0.01,
    },
}


def _setting(default: Any, kind: Any, about: str, low: float = 0, high: float | None = None) -> Any:
    """`kind` is a type, or a tuple of the allowed words."""
    return field(default=default, metadata={"kind": kind, "help": about, "range": (low, high)})


@dataclass(frozen=True, kw_only=True)
class TrainConfig:
    """A checked and complete configuration. docs/training.md lists the defaults."""

    method: str = _setting(EXPERT_ITERATION, METHODS, "how to learn")
    seed: int = _setting(0, int, "repeats a CPU run exactly")
    steps: Any = _setting(None, int, "the learner's decisions to train on", 1)
    minutes: Any = _setting(None, float, "train for this long instead; a seed then does not repeat")
    rounds: int = _setting(12, int, "checkpoints, each scored and added to the pool", 1, 10_000)
    rules: Rules = _setting(Rules(), Rules, "house rules")
    opponents: Any = _setting("greedy", object, "an agent, a line-up, or a weighted mix")
    pool_size: int = _setting(5, int, "recent snapshots that play as the opponent 'self'", 1, 100)
    start_from: Any = _setting(None, object, "a policy to start from, which fixes the network")
    width: Any = _setting(None, int, "units in each layer", 1, MAX_WIDTH)
    blocks: Any = _setting(None, int, "layers that see the other cards as context", 0, 16)
    optimizer: str = _setting("muon", ("muon", "adam"), "Adam wants a sixth of the learning rate")
    learning_rate: Any = _setting(None, float, "at the start; it falls to zero", 0, 1)
    batch_size: int = _setting(1024, int, "positions in each update", 2, 1 << 16)
    rollouts: Any = _setting(None, int, "paired rollouts of each legal card", 1, 100_000)
    learned_rollouts: Any = _setting(None, int, "of those, how many credit the learned policy")
    network_rollouts: Any = _setting(None, bool, "roll out network opponents as themselves (slow)")
    network: Any = _setting(None, ("card", "flat"), "card-shared, or SB3's stock network")
    reward: Any = _setting(None, REWARDS, "what PPO is paid")
    entropy: Any = _setting(None, float, "PPO's entropy bonus", 0, 10)
    eval_opponent: Any = _setting("greedy", object, "whom checkpoints and the result are scored on")
    validation_deals: int = _setting(4000, int, "deals that choose the best checkpoint", 2)
    eval_deals: int = _setting(10_000, int, "other deals, for the final score", 2)
    device: str = _setting("cpu", str, "cpu, auto, cuda, cuda:1 or mps")

    def __post_init__(self) -> None:
        defaults = _BY_METHOD[_checked("method", self.method)]
        if self.minutes is not None and self.steps is not None:
            raise ValueError("give steps or minutes, not both")
        for name, setting in SETTINGS.items():
            value = getattr(self, name)
            if name not in defaults and any(name in other for other in _BY_METHOD.values()):
                if value is not None:
                    raise ValueError(f"{name} is not a setting of method {self.method!r}")
            elif value is None and not (name == "steps" and self.minutes is not None):
                value = defaults.get(name, setting.default)
            object.__setattr__(self, name, None if value is None else _checked(name, value))
        for name in ("minutes", "learning_rate"):
            if getattr(self, name) == 0:
                raise ValueError(f"{name} must be above 0")
        if self.method == EXPERT_ITERATION and self.learned_rollouts > self.rollouts:
            raise ValueError(f"learned_rollouts must be at most rollouts, which is {self.rollouts}")

    def to_dict(self) -> dict[str, Any]:
        """Plain values. An agent that was given as an object stands as `<its name>`."""
        values = {name: _plain(getattr(self, name)) for name in SETTINGS}
        return {name: value for name, value in values.items() if value is not None}

    def to_toml(self) -> str:
        return tomli_w.dumps({"format_version": CONFIG_VERSION, **self.to_dict()})


SETTINGS = {setting.name: setting for setting in fields(TrainConfig)}


def default_text(name: str) -> str:
    """A setting's default in words, for each method where they differ."""
    by_method = [f"{values[name]} for {m}" for m, values in _BY_METHOD.items() if name in values]
    return ", ".join(by_method) or str(SETTINGS[name].default).lower()


def _checked(name: str, value: Any) -> Any:
    kind, (low, high) = SETTINGS[name].metadata["kind"], SETTINGS[name].metadata["range"]
    if isinstance(kind, tuple):
        return one_of(name, value, kind)
    if kind is int:
        is_round = isinstance(value, float) and value.is_integer()  # As in steps = 2e6.
        return whole_number(name, int(value) if is_round else value, low, high or _LARGEST_WHOLE)
    if kind is float:
        if not (is_whole(value) or isinstance(value, float)):
            raise TypeError(f"{name} must be a number, not {shown(value)}")
        if not (low <= value <= (high or math.inf) and value < math.inf):
            limits = f"from {low} to {high}" if high else f"finite and above {low}"
            raise ValueError(f"{name} must be {limits}, not {value}")
        return float(value)
    if kind is str and not isinstance(value, str):
        raise TypeError(f"{name} must be text, not {shown(value)}")
    return flag(name, value) if kind is bool else as_rules(value) if kind is Rules else value


def _plain(value: Any) -> Any:
    if isinstance(value, Rules):
        return asdict(value)
    if isinstance(value, Mapping):
        return {_plain_key(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value.item() if is_whole(value) else f"<{getattr(value, '__name__', name_of(value))}>"


def _plain_key(lineup: Any) -> str:
    return BETWEEN_SEATS.join(map(_plain, lineup)) if isinstance(lineup, tuple) else _plain(lineup)


def make_config(settings: Mapping[str, Any]) -> TrainConfig:
    for name in settings:
        if name not in SETTINGS:
            raise unknown_name("setting", name, SETTINGS)
    return TrainConfig(**settings)


def read_settings(path: StrPath) -> dict[str, Any]:
    """The settings in a TOML file, as editors save it: with a byte-order mark, CRLF or UTF-16."""
    if not Path(path).exists():
        raise FileNotFoundError(f"there is no configuration file {path}")
    with open(path, "rb") as file:
        content = file.read(_LARGEST_FILE + 1)
    if len(content) > _LARGEST_FILE:
        raise ValueError(f"{path} is over {_LARGEST_FILE:,} bytes: it is no configuration")
    try:
        text = content.removeprefix(codecs.BOM_UTF8).decode(encoding_of(content))
        settings = tomllib.loads(text.replace("\r\n", "\n").replace("\r", "\n"))
    except UnicodeError:
        raise ValueError(f"{path} is not UTF-8 text: save it as UTF-8") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ValueError(f"{path} is not valid TOML: {error}") from None
    version = whole_number("format_version", settings.pop("format_version", CONFIG_VERSION), 1)
    if version > CONFIG_VERSION:
        raise ValueError(
            f"{path} is in a newer format (version {version}; this release reads up to "
            f"{CONFIG_VERSION}): upgrade redpoint-env"
        )
    return settings


def overridden(settings: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """Settings with others on top. A new budget replaces the old one of either kind."""
    replaced = {"steps", "minutes"} if {"steps", "minutes"} & set(overrides) else set()
    return {name: value for name, value in settings.items() if name not in replaced} | {**overrides}
