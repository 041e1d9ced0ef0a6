"""What `train` checks before it begins: that the settings fit together, and fit a resumed run."""

import contextlib
from collections.abc import Mapping
from typing import Any

import redpoint_agents
from redpoint_agents.names import NAMES, resolve
from redpoint_agents.stored.network_agent import NetworkAgent
from redpoint_agents.stored.weights import FEATURES, Weights
from redpoint_env.game.rules import as_rules
from redpoint_env.util.checks import shown
from redpoint_training.learning.agent_settings import with_names
from redpoint_training.learning.config import (
    EXPERT_ITERATION,
    SELF_PLAY,
    TrainConfig,
    make_config,
    read_settings,
)
from redpoint_training.learning.league import League
from redpoint_training.learning.training_run.folder import RunFolder


def starting_weights(settings: Mapping[str, Any]) -> Weights | None:
    """The network that the setting `start_from` names, if it is given."""
    source = settings.get("start_from")
    if source is None:
        return None
    agent = redpoint_agents.make(source)
    if not isinstance(agent, NetworkAgent):
        raise ValueError(f"start_from must be a card-shared policy, and {shown(source)} is not")
    return agent.weights_for(as_rules(settings.get("rules")))


def check_unchanged(folder: RunFolder, wanted: TrainConfig) -> None:
    """Refuse to resume a run with other settings than it began with. Its device may change."""
    old = make_config(read_settings(folder.config)).to_dict()
    new = wanted.to_dict()
    for name in (old | new).keys() - {"device"}:
        if _comparable(name, old.get(name)) != _comparable(name, new.get(name)):
            raise ValueError(
                f"{folder.path} was started with {name} = {shown(old.get(name))}, not "
                f"{shown(new.get(name))}; to train it further, use it as a new run's start_from"
            )


def _comparable(setting: str, value: object) -> object:
    """A setting's value, without what may differ when a run is resumed.

    An opponent's file may have moved. `RunFolder.keep_agents` tells whether it is the same agent.
    """
    if setting == "start_from":
        with contextlib.suppress(ValueError):  # The file may be gone.
            return with_names(value, resolve)
    if setting not in ("opponents", "eval_opponent"):
        return value
    if isinstance(value, dict):
        return [(_comparable(setting, lineup), weight) for lineup, weight in value.items()]
    return with_names(value, _unless_a_file)


def _unless_a_file(name: object) -> object:
    is_built_in = str(name).partition(":")[0] in NAMES
    return name if is_built_in else "a file"


def check_fit(config: TrainConfig, start: Weights | None, league: League, ray: str | None) -> None:
    """Refuse settings that are each possible, but not together or not on this machine."""
    if config.network == "flat" and (start is not None or league.plays_itself):
        raise ValueError("start_from and the opponent 'self' need network = 'card'")
    if start is not None:
        _check_start(config, start)
    if ray is not None and config.method != EXPERT_ITERATION:
        raise ValueError(
            "Ray makes data for expert_iteration; for PPO on Ray, see docs/trainers.md"
        )
    if config.device != "cpu":
        from redpoint_training.learning.learner import choose_device

        choose_device(config.device)


def _check_start(config: TrainConfig, start: Weights) -> None:
    if (start.width, start.blocks) != (config.width, config.blocks):
        size = f"width {start.width} and {start.blocks} blocks"
        raise ValueError(f"start_from has {size}: leave width and blocks out")
    reads_raw_cards = start.rows != FEATURES
    if reads_raw_cards != (config.method == SELF_PLAY):
        raise ValueError(
            f"start_from reads {start.rows}, and cannot go on by {config.method}: only self_play "
            "continues a network on the raw cards, and it continues no other"
        )
