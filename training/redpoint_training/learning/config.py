"""Every setting of a training run, in one place, and its form as TOML."""

# ruff: noqa: RUF009 (_setting returns a dataclass field)

import inspect
import os
import tomllib
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
import tomli_w
from msgspec import Meta

from redpoint_agents.kernels.network import MAX_WIDTH
from redpoint_agents.names import renamed
from redpoint_env import Rules
from redpoint_env.game.encodings import CARDS, ENCODERS, MENU
from redpoint_env.game.rewards import REWARDS
from redpoint_env.game.rules import as_rules
from redpoint_env.seats.agents import name_of
from redpoint_env.seats.lineup import BETWEEN_SEATS
from redpoint_env.util.checks import is_whole, shown, unknown_name
from redpoint_env.util.files import StrPath, as_path, decode
from redpoint_env.util.formats import Format

AGENT_SETTINGS = ("opponents", "start_from", "eval_opponent")


def _name_first_expert(settings: dict[str, Any]) -> dict[str, Any]:
    """Migrate version 1, in which `expert` was today's `expert_v0`."""
    named = settings.keys() & AGENT_SETTINGS
    return settings | {key: renamed(settings[key], "expert", "expert_v0") for key in named}


CONFIG = Format("configuration", (_name_first_expert,))
EXPERT_ITERATION = "expert_iteration"
PPO = "ppo"
SELF_PLAY = "self_play"
METHODS = (EXPERT_ITERATION, PPO, SELF_PLAY)
_LARGEST_FILE = 1 << 20
_LARGEST_WHOLE = (1 << 63) - 1  # TOML's.

# What a setting left as None comes to. One that a method does not list is not for that method.
_BY_METHOD: dict[str, dict[str, Any]] = {
    EXPERT_ITERATION: {
        "steps": 1_000_000,
        "opponents": "greedy",
        "width": 128,
        "blocks": 1,
        "learning_rate": 0.02,
        "batch_size": 1024,
        "rollouts": 16,
        "replays": 1,
        "learned_rollouts": 1,
        "network_rollouts": False,
        "cards": 3,
        "exploring": 0.0,
    },
    PPO: {
        "steps": 2_000_000,
        "opponents": "greedy",
        "width": 64,
        "blocks": 1,
        "learning_rate": 0.01,
        "batch_size": 1024,
        "encoding": CARDS,
        "network": "card",
        "reward": "luck_cancelled",
        "entropy": 0.01,
    },
    SELF_PLAY: {
        "steps": 2_000_000,
        "opponents": None,
        "width": 64,
        "blocks": 2,
        "learning_rate": 0.02,
        "batch_size": 512,
        "entropy": 0.15,
        "exploring": 0.0,
    },
}
_FOR_THE_MENU = {"network": "flat"}


def _setting(default: object, kind: type | tuple[str, ...], about: str, **limits: Any) -> Any:
    """A field of `TrainConfig`, with its help and the type that msgspec checks it by.

    `kind` is a type, or a tuple of the allowed words. `limits` are msgspec's: ge, gt and le. A
    number is at least 0 unless they say otherwise.
    """
    checked: object = kind
    if isinstance(kind, tuple):
        checked = Literal[kind]
    elif kind in (int, float):
        limits.setdefault("le", _LARGEST_WHOLE)
        if "gt" not in limits:
            limits.setdefault("ge", 0)
        checked = Annotated[kind, Meta(**limits)]
    return field(default=default, metadata={"kind": kind, "help": about, "checked": checked})


@dataclass(frozen=True, kw_only=True)
class TrainConfig:
    """Every setting of a training run, checked, with the method's defaults filled in.

    Args:
        {settings}

    >>> TrainConfig(method="ppo").steps
    2000000
    """

    # A setting whose default is None gets its method's, or stays None if the method lacks it.
    # Its type depends on the method, and so stands as Any.
    method: str = _setting(EXPERT_ITERATION, METHODS, "how to learn")
    seed: int = _setting(0, int, "repeats a CPU run exactly")
    steps: Any = _setting(None, int, "the learner's decisions to train on, to within a batch", ge=1)
    minutes: Any = _setting(
        None, float, "train for this long instead; a seed then does not repeat", gt=0
    )
    rounds: int = _setting(
        12, int, "checkpoints, each scored and added to the pool", ge=1, le=10_000
    )
    rules: Rules = _setting(Rules(), Rules, "house rules")
    opponents: Any = _setting(None, object, "an agent, a line-up, or a weighted mix")
    pool_size: int = _setting(
        5, int, "recent frozen copies that play as the opponent 'self'", ge=1, le=100
    )
    start_from: Any = _setting(
        None, object, "a policy to start from, such as expert; it fixes the size"
    )
    width: Any = _setting(None, int, "units in each layer", ge=1, le=MAX_WIDTH)
    blocks: Any = _setting(None, int, "layers that see the other cards as context", le=16)
    optimizer: str = _setting("muon", ("muon", "adam"), "Adam wants a sixth of the learning rate")
    learning_rate: Any = _setting(None, float, "at the start; it falls to zero", gt=0, le=1)
    batch_size: Any = _setting(
        None,
        int,
        "positions in each update; in self-play, turns, and each 512 can use a core",
        ge=2,
        le=1 << 16,
    )
    rollouts: Any = _setting(None, int, "paired rollouts of each card", ge=1, le=100_000)
    learned_rollouts: Any = _setting(
        None, int, "of those, how many allow for the network's own play"
    )
    network_rollouts: Any = _setting(None, bool, "roll out network opponents as themselves (slow)")
    replays: Any = _setting(None, int, "more passes over recent labels, for each new one", le=100)
    cards: Any = _setting(None, int, "the most cards to roll out in a position", ge=2)
    exploring: Any = _setting(None, float, "the share of deals that start by taking least", le=1)
    encoding: Any = _setting(
        None, tuple(ENCODERS), "what PPO observes; a menu takes the flat network"
    )
    network: Any = _setting(None, ("card", "flat"), "card-shared, or SB3's stock network")
    reward: Any = _setting(None, REWARDS, "what PPO is paid")
    entropy: Any = _setting(
        None, float, "the entropy bonus; in self-play it falls to a fifth", le=10
    )
    eval_opponent: Any = _setting("greedy", object, "whom checkpoints and the result are scored on")
    validation_deals: int = _setting(1000, int, "deals that choose the best checkpoint", ge=2)
    eval_deals: int = _setting(10_000, int, "other deals, for the final score", ge=2)
    device: str = _setting("cpu", str, "cpu, auto, cuda, cuda:1 or mps")

    def __post_init__(self) -> None:
        defaults = _BY_METHOD[_checked("method", self.method)]
        if self.method == PPO and self.encoding == MENU:
            defaults = defaults | _FOR_THE_MENU
        if self.minutes is not None and self.steps is not None:
            raise ValueError("give steps or minutes, not both")
        for name in SETTINGS:
            value = self._given_or_default(name, defaults)
            object.__setattr__(self, name, None if value is None else _checked(name, value))
        if self.encoding == MENU and self.network != "flat":
            raise ValueError("the card-shared network reads encoding 'cards'; leave network out")
        if self.method == EXPERT_ITERATION and self.learned_rollouts > self.rollouts:
            raise ValueError(f"learned_rollouts must be at most rollouts, which is {self.rollouts}")

    def _given_or_default(self, name: str, defaults: Mapping[str, object]) -> object:
        value = getattr(self, name)
        depends_on_method = any(name in settings for settings in _BY_METHOD.values())
        if depends_on_method and name not in defaults:
            if value is not None:
                raise ValueError(f"{name} is not a setting of method {self.method!r}")
            return None
        is_replaced_by_minutes = name == "steps" and self.minutes is not None
        if value is not None or is_replaced_by_minutes:
            return value
        return defaults.get(name, SETTINGS[name].default)

    def to_dict(self) -> dict[str, Any]:
        """Plain values. An agent that was given as an object stands as `<its name>`."""
        values = {name: _plain(getattr(self, name)) for name in SETTINGS}
        return {name: value for name, value in values.items() if value is not None}

    def to_toml(self) -> str:
        """The settings as a file that `train` takes back."""
        return tomli_w.dumps({"format_version": CONFIG.version, **self.to_dict()})


SETTINGS = {setting.name: setting for setting in fields(TrainConfig)}
TrainConfig.__doc__ = inspect.cleandoc(TrainConfig.__doc__ or "").format(
    settings="\n    ".join(f"{name}: {each.metadata['help']}." for name, each in SETTINGS.items())
)


def default_text(name: str) -> str:
    """A setting's default in words, for each method where they differ."""
    by_method = [
        f"{defaults[name]} for {method}"
        for method, defaults in _BY_METHOD.items()
        if name in defaults
    ]
    return ", ".join(by_method) or str(SETTINGS[name].default).lower()


def _checked(name: str, value: Any) -> Any:
    """A user's value for a setting, in the setting's own type, or else an error."""
    kind = SETTINGS[name].metadata["kind"]
    if kind is object:  # Agents are checked when they are looked up.
        return value
    if kind is Rules:
        return as_rules(value)
    plain = value.item() if isinstance(value, np.generic) else value
    if kind is int and isinstance(plain, float) and plain.is_integer():  # As in steps = 2e6.
        plain = int(plain)
    try:
        return msgspec.convert(plain, SETTINGS[name].metadata["checked"])
    except msgspec.ValidationError as error:
        if isinstance(kind, tuple):
            raise unknown_name(name, value, kind) from None
        has_wrong_type = ", got " in str(error)  # As in "Expected `int`, got `str`".
        fault = TypeError if has_wrong_type else ValueError
        raise fault(f"{name} cannot be {shown(value)}. {error}") from None


def _plain(value: Any) -> Any:
    """A setting's value as TOML and JSON can hold it."""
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
    if is_whole(value):  # One of NumPy's.
        return value.item()
    agent_name = getattr(value, "__name__", name_of(value))
    return f"<{agent_name}>"


def _plain_key(lineup: object) -> str:
    """A key of a mix, which is an agent or a tuple of them, as text."""
    if isinstance(lineup, tuple):
        return BETWEEN_SEATS.join(map(_plain, lineup))
    return _plain(lineup)


def make_config(settings: Mapping[str, Any]) -> TrainConfig:
    """A `TrainConfig`. A setting that does not exist is refused, with the nearest that does."""
    for name in settings:
        if name not in SETTINGS:
            raise unknown_name("setting", name, SETTINGS)
    return TrainConfig(**settings)


def read_settings(path: StrPath, overrides: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """The settings in a TOML file, as editors save it: with a byte-order mark, CRLF or UTF-16.

    Overrides mean what they did in the file's version, so the command that began a run resumes it.
    """
    if not as_path(path).exists():
        raise FileNotFoundError(f"there is no configuration file {path}")
    with open(as_path(path), "rb") as file:
        content = file.read(_LARGEST_FILE + 1)
    if len(content) > _LARGEST_FILE:
        raise ValueError(f"{path} is over {_LARGEST_FILE:,} bytes: it is no configuration")
    try:
        text = decode(content)[0]
        settings = tomllib.loads(text.replace("\r\n", "\n").replace("\r", "\n"))
    except UnicodeError:
        raise ValueError(f"{path} is not UTF-8 text: save it as UTF-8") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ValueError(f"{path} is not valid TOML: {error}") from None
    version = settings.pop("format_version", CONFIG.version)
    return CONFIG.upgraded(overridden(settings, overrides or {}), version, path)


def overridden(settings: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """Settings with others on top. A new budget replaces the old one of either kind."""
    kept = dict(settings)
    if "steps" in overrides or "minutes" in overrides:
        kept.pop("steps", None)
        kept.pop("minutes", None)
    return kept | dict(overrides)
