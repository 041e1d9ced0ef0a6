"""The loop of a run: learn for a round, score the checkpoint, save the state."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path
from time import monotonic

import torch
from torch.utils.tensorboard import SummaryWriter

from redpoint_agents.stored.weights import Weights
from redpoint_env.util.seeding import stream_key
from redpoint_training.arena import Evaluation
from redpoint_training.learning.config import PPO, SELF_PLAY, TrainConfig
from redpoint_training.learning.league import League, Mix
from redpoint_training.learning.learner import Learner, Round, choose_device, torch_on_one_thread
from redpoint_training.learning.methods.expert_iteration import ExpertIteration
from redpoint_training.learning.methods.self_play import SelfPlay
from redpoint_training.learning.training_run.folder import RunFolder
from redpoint_training.learning.training_run.history import Checkpoint
from redpoint_training.learning.training_run.state import load_state, save_state
from redpoint_training.parallel.workers import Workers
from redpoint_training.results.progress import progress_bar
from redpoint_training.results.statistics import estimate_of

_BAR_FORMAT = "{desc} {percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"


def make_learner(config: TrainConfig, start: Weights | None, workers: Workers) -> Learner:
    """The learner of a run's method, with the weights `start` or else with new ones."""
    _seed_torch_for(config, "start")
    device = choose_device(config.device)
    if config.method == PPO:  # Stable-Baselines3 takes a second to import.
        from redpoint_training.learning.methods.ppo import PpoLearner

        return PpoLearner(config, start, device)
    if config.method == SELF_PLAY:
        return SelfPlay(config, start, device, workers.threads)
    return ExpertIteration(config, start, device, workers)


def start_round(
    config: TrainConfig,
    index: int,
    opponents: Mix,
    earlier_steps: int,
    on_progress: Callable[[float], object] = lambda share: None,
) -> Round:
    """Begin a round. Each has its own seed, so a resumed run goes on as an unbroken one would."""
    seed = _seed_torch_for(config, f"round {index}")
    return Round(config, index, seed, opponents, on_progress, earlier_steps)


def run_rounds(
    config: TrainConfig,
    folder: RunFolder,
    league: League,
    start: Weights | None,
    workers: Workers,
    validate: Callable[[Path], Evaluation],
    progress: bool,
) -> list[Checkpoint]:
    """Do the rounds that are left, and return every round's checkpoint. `validate` scores one."""
    with _own_torch_generators(config), torch_on_one_thread(), contextlib.ExitStack() as stack:
        learner = make_learner(config, start, workers)
        history = []
        if folder.state.exists():
            history = load_state(folder.state, learner, league)
            folder.report(history, config)
        elif start or config.method == SELF_PLAY:  # Otherwise `greedy` is the first "self".
            league.add(learner.weights())
        steps = history[-1].steps if history else 0
        seconds = history[-1].seconds if history else 0.0

        # What a killed round has logged is dropped.
        log = stack.enter_context(SummaryWriter(str(folder.tensorboard), purge_step=steps + 1))
        share_done = len(history) / config.rounds
        bar = progress_bar("training", 1.0, progress, initial=share_done, bar_format=_BAR_FORMAT)
        stack.enter_context(bar)

        def show_progress(share: float) -> None:
            bar.update(share - bar.n)

        for index in range(len(history), config.rounds):
            began = monotonic()
            round_ = start_round(config, index, league.opponents(), steps, show_progress)
            figures = learner.train(round_) if round_.steps_wanted(1) else {}
            steps += round_.steps
            seconds += monotonic() - began

            path = learner.save(folder.checkpoints / f"round-{index + 1:04}")
            strength = validate(path)
            checkpoint = Checkpoint(
                round=index + 1,
                steps=steps,
                seconds=round(seconds, 1),
                mean=round(strength.mean, 4),
                ci95=round(strength.ci95, 4),
                file=path.name,
            )
            history.append(checkpoint)
            league.add(learner.weights())
            _log_round(log, steps, figures, strength)

            if checkpoint.round == config.rounds:
                learner.replay_buffer = ()  # It is most of the state's size, and of no more use.
            save_state(folder.state, learner, league, history)
            folder.report(history, config)
            bar.set_postfix_str(f"strength {estimate_of(strength)}", refresh=False)
        return history


def _log_round(
    log: SummaryWriter, steps: int, figures: dict[str, float], strength: Evaluation
) -> None:
    for name, figure in figures.items():
        log.add_scalar(f"train/{name}", figure, steps)
    log.add_scalar("strength/mean", strength.mean, steps)
    log.add_scalar("strength/ci95", strength.ci95, steps)
    log.flush()


@contextlib.contextmanager
def _own_torch_generators(config: TrainConfig) -> Iterator[None]:
    """Put torch's generators back afterwards, so that a run leaves its caller's draws alone."""
    device = choose_device(config.device)
    gpus = [] if device.type == "cpu" else [device]
    with torch.random.fork_rng(gpus, device_type=device.type):
        yield


def _seed_torch_for(config: TrainConfig, purpose: str) -> int:
    """Seed torch for one part of the run, and return a seed for the rest of that part."""
    seed = int(stream_key(config.seed, f"training {purpose}"))
    torch.default_generator.manual_seed(seed)  # `torch.manual_seed` would reach every GPU too.
    return seed
