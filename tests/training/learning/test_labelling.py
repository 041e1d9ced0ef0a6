"""Expert iteration's labels, against rollouts made with the public classes."""

import numpy as np
import pytest

from redpoint_agents import make
from redpoint_agents.stored.network_agent import NetworkAgent
from redpoint_env import FEATURE_NAMES, BatchEnv, Rules
from redpoint_training import TrainConfig
from redpoint_training.learning.methods.labelling import LabellingJob, _label_play, make_examples

CARD = FEATURE_NAMES.index("card")


def lesson(positions, opponents, rollouts):
    return LabellingJob(positions, TrainConfig(rollouts=rollouts), {(opponents,): 1}, None)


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


def by_expert(positions, **settings):
    config = TrainConfig(rollouts=1, **settings)
    learner = NetworkAgent(make("expert").weights_for(config.rules), "learner")
    return make_examples(LabellingJob(positions, config, {("greedy",): 1}, learner), 0)


def column(examples, name):
    return examples.features[:, FEATURE_NAMES.index(name)]


@pytest.mark.parametrize("cards", [2, 3, 12])
def test_only_so_many_cards_are_tried_and_mostly_the_better_ones(cards):
    examples = by_expert(512, cards=cards)
    tried, firsts = np.isfinite(examples.labels), np.cumsum(examples.counts) - examples.counts
    assert (np.add.reduceat(tried, firsts) == np.minimum(examples.counts, cards)).all()
    shortfall = column(examples, "shortfall")
    assert tried.all() or shortfall[tried].mean() < 0.75 * shortfall[~tried].mean()


def test_exploring_meets_more_late_positions_without_points():
    def met(exploring):
        examples = by_expert(4096, exploring=exploring, learned_rollouts=0)
        return (column(examples, "self_no_points") & (column(examples, "turn") >= 12)).sum()

    assert met(1.0) > 3 * met(0.0) > 0


def test_a_label_credits_the_networks_later_choice_to_lay_a_match_down():
    """Only that choice earns the bonus, which `greedy` gives up in the rollout itself."""
    rules = Rules(capture="optional")
    credited, plain = (by_expert(4096, rules=rules, learned_rollouts=n) for n in (1, 0))
    playing = np.isfinite(plain.labels) & (column(plain, "choosing_target") == 0)
    last_card = playing & (column(plain, "hand_count") == 2) & (column(plain, "turn") >= 16)
    credit = (credited.labels - plain.labels)[last_card & (column(plain, "self_no_points") == 1)]
    assert credit.max() > 50
