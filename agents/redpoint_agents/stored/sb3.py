"""Stable-Baselines3 models as agents. Loading a .zip runs the pickled code inside it."""

from collections.abc import Mapping
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from redpoint_agents.stored.model_files import upgraded_model
from redpoint_agents.stored.trained import TrainedAgent
from redpoint_agents.stored.weights import CheckpointError
from redpoint_env import Game, Layout, Rules
from redpoint_env.core.rules.cards import MAX_PLAYERS, MIN_PLAYERS
from redpoint_env.game.observation import CARDS, ENCODINGS, MENU

RULES_ATTRIBUTE = "redpoint_rules"  # On a model, and so in its file: the rules that it learned.
_LAYOUTS = [
    Layout(players=players, encoding=encoding, history=history, features=features, planes=planes)
    for players in range(MAX_PLAYERS, MIN_PLAYERS - 1, -1)
    for encoding in ENCODINGS
    for history, features, planes in product((False, True), repeat=3)
    if encoding == MENU or not planes
]
_BY_HAND = "give BatchAgent a function that prepares its input and calls it"


class Scaling(NamedTuple):
    """What `VecNormalize` does to an observation."""

    mean: np.ndarray
    deviation: np.ndarray
    limit: float

    def __call__(self, values: Any) -> Any:
        mean, deviation = values.new_tensor(self.mean), values.new_tensor(self.deviation)
        return ((values - mean) / deviation).clamp(-self.limit, self.limit)


def layout_of(shape: tuple[int, ...] | None, actions: int) -> Layout | None:
    """The layout with observations of this shape and so many actions, if there is one."""
    return next((e for e in _LAYOUTS if (shape, actions) == ((e.size,), e.actions)), None)


class ModelAgent(TrainedAgent):
    """Plays the legal action that a policy rates highest. Its values are logits or Q-values.

    `facts` are the model's attributes, of which a file holds all but the environment.
    """

    def __init__(self, policy: Any, facts: Mapping[str, Any], name: str) -> None:
        self.policy, space = policy, policy.observation_space
        self._is_dict = set(getattr(space, "spaces", ())) == {"observation", "action_mask"}
        layout = _layout_for(self._main(space), policy.action_space, name)
        self._scalings = _scalings(facts.get("_vec_normalize_env"))
        seen = facts.get("_last_original_obs" if self._scalings else "_last_obs")
        seen = None if seen is None else self._main(seen)
        if not _is_raw(layout, self._main(space), seen):
            raise CheckpointError(
                f"{name} learned on normalised or otherwise changed observations, and does not say "
                "how. Behind VecNormalize, load it with that environment and pass the model "
                f"itself; otherwise {_BY_HAND}"
            )
        super().__init__(self.rate, layout, _learned(facts, layout, seen), name)
        try:
            self.values(Game(Rules(players=layout.players), seed=0).view())
        except Exception as error:
            fault = f"{type(policy).__name__} cannot be asked for its ratings ({error})"
            raise CheckpointError(f"{name}: a {fault}; {_BY_HAND}") from error

    def _main(self, observed: Any) -> Any:
        return observed["observation"] if self._is_dict else observed

    def rate(self, observations: Any, masks: Any) -> Any:
        """From tensors of raw observations and masks to a rating of every action."""
        given = {"observation": observations, "action_mask": masks}
        for key, scale in self._scalings.items():
            given[key] = scale(given[key].double()).float()
        policy, seen = self.policy, given if self._is_dict else given["observation"]
        if hasattr(policy, "q_net"):
            return policy.q_net(seen)
        if hasattr(policy, "quantile_net"):
            return policy.quantile_net(seen).mean(dim=1)
        if hasattr(policy, "get_distribution"):
            return policy.get_distribution(seen).distribution.logits
        return policy.action_net(policy.extract_features(seen, policy.features_extractor))  # ARS.

    def logits(self, observations: np.ndarray, masks: np.ndarray) -> Any:
        import torch

        self.policy.set_training_mode(False)
        device = self.policy.device
        with torch.no_grad():
            return self.rate(*(torch.as_tensor(a, device=device) for a in (observations, masks)))


def _layout_for(space: Any, action_space: Any, name: str) -> Layout:
    actions = getattr(action_space, "n", 0)
    if layout := layout_of(space.shape, actions):
        return layout
    if not any(each.actions == actions for each in _LAYOUTS):
        fault = f"was not trained on Red Point's own actions: it has {action_space}"
    else:
        seen = f"shape {space.shape}" if space.shape else f"the keys {list(space.keys())}"
        fault = f"observes {seen}, as after a frame stack or another wrapper"
    raise CheckpointError(f"{name} {fault}; to play it, {_BY_HAND}")


def _scalings(env: Any) -> dict[str, Scaling]:
    if env is None or not env.norm_obs:
        return {}
    moments = env.obs_rms if isinstance(env.obs_rms, dict) else {"observation": env.obs_rms}
    return {
        key: Scaling(each.mean.copy(), np.sqrt(each.var + env.epsilon), env.clip_obs)
        for key, each in moments.items()
    }


def _is_raw(layout: Layout, space: Any, seen: np.ndarray | None) -> bool:
    """Whether a model's last observations, or else its space, are as the environment gives them."""
    own = layout.space()
    if seen is None:
        return np.array_equal(space.low, own.low) and np.array_equal(space.high, own.high)
    if layout.encoding == MENU:
        counts, is_marked = (
            layout.part(seen, "menu")[..., :2],
            layout.part(seen, "menu")[:, 0, 0] == 1,
        )
    else:
        counts, is_marked = seen, layout.part(seen, "players") >= MIN_PLAYERS
    is_bounded = ((own.low <= seen) & (seen <= own.high)).all()
    return bool(is_bounded and is_marked.all() and (counts % 1 == 0).all())


def _learned(facts: Mapping[str, Any], layout: Layout, seen: Any) -> Rules | int | None:
    if (env := facts.get("env")) is not None and env.has_attr("rules"):
        return env.get_attr("rules", 0)[0]
    if facts.get(RULES_ATTRIBUTE):
        return Rules.parse(facts[RULES_ATTRIBUTE])
    has_players = seen is not None and layout.encoding == CARDS
    return int(layout.part(seen, "players")[0]) if has_players else None


def load_model(path: Path, name: str) -> ModelAgent:
    from stable_baselines3.common.save_util import load_from_zip_file

    # Only the policy is rebuilt, so it does not matter which algorithm trained it.
    content = upgraded_model(path)
    data: Any
    try:
        data, parameters, _ = load_from_zip_file(content, device="cpu")
        spaces = data["observation_space"], data["action_space"]
        schedule = [] if "n_delta" in data else [lambda _: 0.0]  # ARS has no optimiser.
        policy = data["policy_class"](*spaces, *schedule, **data["policy_kwargs"])
        policy.load_state_dict(parameters["policy"])
    except Exception as error:
        fault = f"its policy could not be rebuilt ({type(error).__name__}: {error})"
        raise CheckpointError(f"{path}: {fault}; load it yourself, and {_BY_HAND}") from error
    return ModelAgent(policy, data, name)
