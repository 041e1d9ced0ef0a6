"""`train`: check everything, claim the folder, learn, and score the best checkpoint."""

import warnings
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

from redpoint_agents.names import NAMES
from redpoint_env.seats.lineup import Lineup
from redpoint_env.seats.lookup import shown_name
from redpoint_env.seats.players import as_player
from redpoint_env.util.files import StrPath
from redpoint_env.util.threads import thread_count
from redpoint_training.arena import Evaluation, evaluate
from redpoint_training.arena.deals import VALIDATION
from redpoint_training.arena.matches.probes import entry_for
from redpoint_training.learning.agent_settings import AgentNames, with_names
from redpoint_training.learning.config import (
    AGENT_SETTINGS,
    TrainConfig,
    make_config,
    overridden,
    read_settings,
)
from redpoint_training.learning.league import League
from redpoint_training.learning.training_run.checks import (
    check_fit,
    check_unchanged,
    starting_weights,
)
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
        return hash(self.folder)  # So that a run can be a key in a mix.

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
        last = self.history[-1]
        best = best_of(self.history, self.config)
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
    folder = RunFolder(out)
    given = overridden(_settings_in(config), settings)
    resumes = resume and folder.config.exists()
    if not resumes:
        _check_new_folder(folder, out)
    # A run's weights are in its state, so what it started from need no longer exist.
    has_begun = resumes and folder.state.exists()

    names = AgentNames(folder.agents() if has_begun else [])
    for setting in given.keys() & AGENT_SETTINGS:
        if not (has_begun and setting == "start_from"):
            given[setting] = with_names(given[setting], names.resolve)
    wanted = read_settings(folder.config, given) if resumes else given
    start = None if has_begun else starting_weights(wanted)
    size = {} if start is None else {"width": start.width, "blocks": start.blocks}
    chosen = make_config(size | wanted)
    if resumes:
        check_unchanged(folder, chosen)
    elif resume:
        warnings.warn(f"{folder.path} holds no run to resume; starting one", stacklevel=2)

    # Each name is looked up once, now: its file may change, or this run may take the name.
    league = League(with_names(chosen.opponents, names.player), chosen.rules, chosen.pool_size)
    eval_opponent = with_names(chosen.eval_opponent, names.player)
    check_fit(chosen, start, league, ray)
    players = league.players + Lineup(eval_opponent, chosen.rules, as_player).members
    entries = [entry_for(player, chosen.rules, is_thorough=True) for player in players]

    # A run is long enough to pay for processes, even where an opponent is a Python object.
    wanted_workers = workers if ray else thread_count(workers, "workers")
    pool = Workers.for_players(league.players, wanted_workers, ray)
    score = partial(
        evaluate,
        vs=eval_opponent,
        seed=chosen.seed,
        rules=chosen.rules,
        workers=workers,
        keep_scores=False,
    )
    validate = partial(score, deals=chosen.validation_deals, stream=VALIDATION, progress=False)
    try:
        with pool, folder.claimed(chosen, is_new=not resumes):
            # This imports torch, which a mistake in the settings need not wait for.
            from redpoint_training.learning.training_run.rounds import run_rounds

            folder.keep_agents(entries)
            shows_progress = progress is not False
            history = run_rounds(chosen, folder, league, start, pool, validate, shows_progress)
            best = as_player(folder.path).renamed(shown_name(out))
            evaluation = score(best, deals=chosen.eval_deals, progress=progress)
            run = Run(folder.path, chosen, history, evaluation)
            folder.write_json("result.json", run.to_dict())
    except KeyboardInterrupt as interrupt:
        interrupt.add_note(f"finished rounds are kept: resume the run in {folder.path}")
        raise
    return run


def _settings_in(config: StrPath | Mapping[str, Any] | TrainConfig | None) -> Mapping[str, Any]:
    """The settings that are given, in any form that `train` takes them."""
    if config is None:
        return {}
    if isinstance(config, TrainConfig):
        return {name: value for name, value in vars(config).items() if value is not None}
    if isinstance(config, Mapping):
        return config
    return read_settings(config)


def _check_new_folder(folder: RunFolder, out: StrPath) -> None:
    folder.check_unused()
    if isinstance(out, str) and out.lower() in NAMES:
        raise ValueError(f"{out} is the name of a built-in bot: write ./{out} or runs/{out}")
