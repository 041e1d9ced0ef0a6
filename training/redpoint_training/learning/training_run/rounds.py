"""The loop of a run: learn for a round, score the checkpoint, save the state."""

import contextlib
from collections.abc import Iterator
from time import monotonic
from typing import Any

import torch
from torch.utils.tensorboard import SummaryWriter

from redpoint_agents.stored.weights import Weights
from redpoint_env.util.seeding import stream_key
from redpoint_training.arena import evaluate
from redpoint_training.arena.deals import VALIDATION
from redpoint_training.learning.config import PPO, SELF_PLAY, TrainConfig
from redpoint_training.learning.league import League
from redpoint_training.learning.learner import Learner, Round, choose_device
from redpoint_training.learning.methods.expert_iteration import ExpertIteration
from redpoint_training.learning.methods.self_play import SelfPlay
from redpoint_training.learning.training_run.folder import RunFolder
from redpoint_training.learning.training_run.history import Checkpoint
from redpoint_training.learning.training_run.state import load_state, save_state
from redpoint_training.parallel.workers import Workers
from redpoint_training.results.progress import progress_bar
from redpoint_training.results.statistics import estimate_of

_BAR = "{desc} {percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"


@contextlib.contextmanager
def _repeatable_torch(device: torch.device) -> Iterator[None]:
    """Sums come out differently on other numbers of threads, and one is as fast at this size."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng(
            [] if device.type == "cpu" else [device], device_type=device.type
        ):
            yield
    finally:
        torch.set_num_threads(threads)


def _seed_for(config: TrainConfig, purpose: str) -> int:
    """Seed torch for one part of the run, and return a seed for the rest of that part."""
    seed = int(stream_key(config.seed, f"training {purpose}"))
    torch.default_generator.manual_seed(seed)  # `torch.manual_seed` would reach every GPU too.
    return seed


def _make_learner(config: TrainConfig, start: Weights | None, workers: Workers) -> Learner:
    _seed_for(config, "start")
    device = choose_device(config.device)
    if config.method == PPO:  # Stable-Baselines3 takes a second to import.
        from redpoint_training.learning.methods.ppo import PpoLearner

        return PpoLearner(config, start, device)
    if config.method == SELF_PLAY:
        return SelfPlay(config, start, device, workers.threads)
    return ExpertIteration(config, start, device, workers)


def run_rounds(
    config: TrainConfig,
    folder: RunFolder,
    league: League,
    start: Weights | None,
    workers: Workers,
    arena: dict[str, Any],
    progress: bool,
) -> list[Checkpoint]:
    """Do the rounds that are left. `arena` holds the arguments that score a checkpoint."""
    with _repeatable_torch(choose_device(config.device)), contextlib.ExitStack() as stack:
        learner, history = _make_learner(config, start, workers), []
        if folder.state.exists():
            history = load_state(folder.state, learner, league)
            folder.report(history, config)
        elif start or config.method == SELF_PLAY:  # Otherwise a bot is the first snapshot.
            league.add(learner.weights())
        steps, seconds = (history[-1].steps, history[-1].seconds) if history else (0, 0.0)
        log = stack.enter_context(SummaryWriter(str(folder.tensorboard), purge_step=steps + 1))
        done = len(history) / config.rounds
        bar = progress_bar("training", 1.0, progress, initial=done, bar_format=_BAR)
        stack.enter_context(bar)
        for index in range(len(history), config.rounds):
            began, seed = monotonic(), _seed_for(config, f"round {index}")
            round_ = Round(
                config, index, seed, league.opponents(), lambda at: bar.update(at - bar.n), steps
            )
            figures = learner.train(round_) if round_.wanted(1) else {}
            steps, seconds = steps + round_.steps, seconds + monotonic() - began
            path = learner.save(folder.checkpoints / f"round-{index + 1:04}")
            result = evaluate(path, deals=config.validation_deals, stream=VALIDATION, **arena)
            league.add(learner.weights())
            strength = round(result.mean, 4), round(result.ci95, 4)
            history.append(Checkpoint(index + 1, steps, round(seconds, 1), *strength, path.name))
            for name, figure in figures.items():
                log.add_scalar(f"train/{name}", figure, steps)
            log.add_scalar("strength/mean", result.mean, steps)
            log.add_scalar("strength/ci95", result.ci95, steps)
            log.flush()
            if index + 1 == config.rounds:
                learner.memory = ()
            save_state(folder.state, learner, league, history)
            folder.report(history, config)
            bar.set_postfix_str(f"strength {estimate_of(result)}", refresh=False)
        return history
