"""Expert iteration's labels, against rollouts made with the public classes."""

import numpy as np
import pytest

from redpoint_agents import make
from redpoint_env import FEATURE_NAMES, BatchEnv
from redpoint_training import TrainConfig
from redpoint_training.learning.methods.labelling import Lesson, _label_play, make_examples

CARD = FEATURE_NAMES.index("card")


def lesson(positions, opponents, rollouts):
    return Lesson(positions, TrainConfig(rollouts=rollouts), {(opponents,): 1}, None)


def test_a_label_is_the_mean_score_of_playing_on_from_that_card():
    seed = next(s for s in range(99) if first_position(s).turn == 0)  # Nothing to infer yet.
    game, greedy = first_position(seed), make("greedy")
    examples = make_examples(lesson(1, "greedy", 20_000), seed)
    assert (examples.features[:, CARD] - 1).tolist() == game.legal_actions()
    scores = np.empty((400, 6))
    for number, place in np.ndindex(scores.shape):
        world = game.view().sample(number)
        world.step(game.legal_actions()[place])
        while not world.is_over:
            world.step(greedy.act(world.view()))
        scores[number, place] = world.scores[game.player]
    scores -= scores.mean(axis=1, keepdims=True)
    errors = examples.labels - examples.labels.mean() - scores.mean(axis=0)
    assert np.ptp(examples.labels) > 5
    assert (np.abs(errors) < 3.5 * scores.std(axis=0) / np.sqrt(len(scores))).all()


def first_position(seed):
    batch = BatchEnv(1, seed, opponents="greedy")
    batch.reset()
    return batch.game(0)


@pytest.mark.parametrize("opponents", ["greedy", "counter", "pimc:worlds=1"])
def test_shuffling_keeps_each_position_whole(opponents):
    def positions(examples):
        rows = np.column_stack([examples.features, examples.labels])
        return [part.tobytes() for part in np.split(rows, np.cumsum(examples.counts)[:-1])]

    plan = lesson(1024, opponents, 2)
    played, shuffled = positions(_label_play(plan, 0)), positions(make_examples(plan, 0))
    assert played != shuffled
    assert sorted(played) == sorted(shuffled)
