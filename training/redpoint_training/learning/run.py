"""`train`: check everything, claim the folder, learn, and score the best checkpoint."""

import contextlib
import warnings
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import redpoint_agents
from redpoint_agents.names import NAMES, resolve
from redpoint_agents.stored.network_agent import NetworkAgent
from redpoint_agents.stored.weights import RANKS, Weights
from redpoint_env.game.rules import as_rules
from redpoint_env.seats.lineup import Lineup
from redpoint_env.seats.lookup import shown_name
from redpoint_env.seats.players import Player, as_player
from redpoint_env.util.checks import shown
from redpoint_env.util.files import StrPath
from redpoint_env.util.threads import thread_count
from redpoint_training.arena import Evaluation, evaluate
from redpoint_training.arena.matches.probes import entry_for
from redpoint_training.learning.config import (
    AGENT_SETTINGS,
    EXPERT_ITERATION,
    SELF_PLAY,
    TrainConfig,
    make_config,
    overridden,
    read_settings,
    with_names,
)
from redpoint_training.learning.league import League
from redpoint_training.learning.training_run.folder import RunFolder
from redpoint_training.learning.training_run.history import Checkpoint, best_of, picture_of
from redpoint_training.parallel.workers import Workers
from redpoint_training.results.reports import Result, heading


@dataclass(frozen=True)
class Run(Result):
    """What `train` returns. Print it for a report, or give it wherever an agent goes.

    Attributes:
        folder: Where the run is kept.
        config: Every setting.
        history: Each round's checkpoint, with its strength on the validation deals.
        evaluation: The best checkpoint's strength, on deals that did not choose it.

    >>> len(train("first", steps=500, rounds=1, validation_deals=10, eval_deals=10).history)
    1
    """

    folder: Path
    config: TrainConfig
    history: list[Checkpoint]
    evaluation: Evaluation

    def __fspath__(self) -> str:
        return str(self.folder)

    @property
    def agent_name(self) -> str:
        """What results call it as an agent: its folder, as that was given to `train`."""
        return self.evaluation.agent

    def __hash__(self) -> int:
        """So that it can be weighed in a mix."""
        return hash(self.folder)

    def to_dict(self) -> dict[str, Any]:
        """The result, ready for `json.dumps`."""
        return heading("run", settings=self.config.to_dict()) | {
            "folder": str(self.folder),
            "steps": self.history[-1].steps,
            "seconds": self.history[-1].seconds,
            "best": asdict(best_of(self.history, self.config)),
            "mean": self.evaluation.mean,
            "ci95": self.evaluation.ci95,
            "deals": self.evaluation.deals,
            "evaluation": self.evaluation.to_dict(),
        }

    def __str__(self) -> str:
        last, best = self.history[-1], best_of(self.history, self.config)
        trained = f"Trained on {last.steps:,} decisions in {last.seconds:,.0f} s"
        return f"{trained}; round {best.round} of {last.round} is kept.\n\n{self.evaluation}"

    def _rows(self) -> list[dict[str, Any]]:
        return list(map(asdict, self.history))

    def _picture(self) -> bytes:
        return picture_of(self.history, self.config)


def train(
    out: StrPath,
    config: StrPath | Mapping[str, Any] | TrainConfig | None = None,
    *,
    resume: bool = False,
    workers: int | None = None,
    ray: str | None = None,
    progress: bool | None = None,
    **settings: Any,
) -> Run:
    """Train an agent, and score it. The folder's path then names that agent.

    Args:
        out: A new folder for the run.
        config: Settings, as a TOML file, a dict or a `TrainConfig`.
        resume: Continue the run in `out`.
        workers: How many cores to use. It never changes the result.
        ray: The address of a Ray cluster to run on.
        progress: Whether to show a progress bar. By default, only for a long run.
        **settings: Fields of `TrainConfig`, which override those of `config`.

    >>> run = train("first", steps=500, rounds=1, validation_deals=10, eval_deals=10)
    >>> run.evaluation.agent
    'first'
    """
    folder, given = RunFolder(out), overridden(_settings_in(config), settings)
    resumes = resume and folder.config.exists()
    if not resumes:
        folder.check_unused()
        if isinstance(out, str) and out.lower() in NAMES:
            raise ValueError(f"{out} is the name of a built-in bot: write ./{out} or runs/{out}")
    # A run's weights are in its state, so what it started from need no longer exist.
    has_begun = resumes and folder.state.exists()
    # The settings keep what each name stands for, and results show the name itself.
    names = {entry.resolved: entry.name for entry in folder.agents()} if has_begun else {}

    def note_name(name: StrPath) -> str:
        source = resolve(name)
        names[source] = shown_name(name)
        return source

    def player_of(source: str) -> Player:
        player = as_player(source, source=source)
        return player.renamed(names.get(source, player.name))

    for key in given.keys() & AGENT_SETTINGS:
        if not (has_begun and key == "start_from"):
            given[key] = with_names(given[key], note_name)
    wanted = read_settings(folder.config, given) if resumes else given
    start = None if has_begun else _starting_weights(wanted)
    size = {} if start is None else {"width": start.width, "blocks": start.blocks}
    chosen = make_config(size | wanted)
    if resumes:
        _check_unchanged(folder, chosen)
    elif resume:
        warnings.warn(f"{folder.path} holds no run to resume; starting one", stacklevel=2)
    # Each name is looked up once, now: its file may change, or this run may take the name.
    opponents = with_names(chosen.opponents, player_of)
    vs = with_names(chosen.eval_opponent, player_of)
    league = League(opponents, chosen.rules, chosen.pool_size)
    _check_fit(chosen, start, league, ray)
    judges = Lineup(vs, chosen.rules, as_player).members
    agents = [entry_for(each, chosen.rules, is_thorough=True) for each in league.players + judges]
    # A run is long enough to pay for processes, even where an opponent is a Python object.
    wanted_workers = workers if ray else thread_count(workers, "workers")
    pool = Workers.for_players(league.players, wanted_workers, ray)
    arena = {"vs": vs, "seed": chosen.seed, "rules": chosen.rules}
    arena |= {"workers": workers, "keep_scores": False}
    try:
        with pool, folder.claimed(chosen, not resumes):
            from redpoint_training.learning.training_run.rounds import run_rounds

            folder.keep_agents(agents)
            quietly = arena | {"progress": False}
            history = run_rounds(
                chosen, folder, league, start, pool, quietly, progress is not False
            )
            best = as_player(folder.path).renamed(shown_name(out))
            result = evaluate(best, deals=chosen.eval_deals, progress=progress, **arena)
            run = Run(folder.path, chosen, history, result)
            folder.write_json("result.json", run.to_dict())
    except KeyboardInterrupt as interrupt:
        interrupt.add_note(f"finished rounds are kept: resume the run in {folder.path}")
        raise
    return run


def _settings_in(config: StrPath | Mapping[str, Any] | TrainConfig | None) -> Mapping[str, Any]:
    if isinstance(config, TrainConfig):
        return {name: value for name, value in vars(config).items() if value is not None}
    return config or {} if isinstance(config, Mapping | None) else read_settings(config)


def _starting_weights(settings: Mapping[str, Any]) -> Weights | None:
    if (source := settings.get("start_from")) is None:
        return None
    agent = redpoint_agents.make(source)
    if not isinstance(agent, NetworkAgent):
        raise ValueError(f"start_from must be a card-shared policy, and {shown(source)} is not")
    return agent.weights_for(as_rules(settings.get("rules")))


def _check_unchanged(folder: RunFolder, wanted: TrainConfig) -> None:
    old, new = make_config(read_settings(folder.config)).to_dict(), wanted.to_dict()
    for name in (old | new).keys() - {"device"}:
        if _essence(name, old.get(name)) != _essence(name, new.get(name)):
            raise ValueError(
                f"{folder.path} was started with {name} = {shown(old.get(name))}, not "
                f"{shown(new.get(name))}; to train it further, use it as a new run's start_from"
            )


def _essence(setting: str, value: Any) -> Any:
    """An opponent's file may have moved: its fingerprint tells whether it is the same agent."""
    if setting == "start_from":
        with contextlib.suppress(ValueError):
            return with_names(value, resolve)
    if setting not in ("opponents", "eval_opponent"):
        return value
    if isinstance(value, dict):
        return [(_essence(setting, lineup), weight) for lineup, weight in value.items()]
    return with_names(value, lambda name: name if name.partition(":")[0] in NAMES else "a file")


def _check_fit(config: TrainConfig, start: Weights | None, league: League, ray: str | None) -> None:
    """Refuse settings that are each possible, but not together or not on this machine."""
    if config.network == "flat" and (start is not None or league.plays_itself):
        raise ValueError("start_from and the opponent 'self' need network = 'card'")
    if start is not None and (start.width, start.blocks) != (config.width, config.blocks):
        size = f"width {start.width} and {start.blocks} blocks"
        raise ValueError(f"start_from has {size}: leave width and blocks out")
    if start is not None and (start.rows == RANKS) != (config.method == SELF_PLAY):
        raise ValueError(
            f"start_from reads {start.rows}, and cannot go on by {config.method}: only self_play "
            "continues a network on the raw cards, and it continues no other"
        )
    if ray is not None and config.method != EXPERT_ITERATION:
        raise ValueError(
            "Ray makes data for expert_iteration; for PPO on Ray, see docs/trainers.md"
        )
    if config.device != "cpu":
        from redpoint_training.learning.learner import choose_device

        choose_device(config.device)
