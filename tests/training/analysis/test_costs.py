import numpy as np
import pytest

from recorded import random_records
from redpoint_env import Games
from redpoint_env.records import Record
from redpoint_env.seats.playing import play_out
from redpoint_training.analysis.costs import judge_game, mean_loss
from redpoint_training.analysis.judge import Judge


@pytest.fixture(scope="module")
def losses():
    """Of `greedy`, which mostly loses little and now and then a lot."""
    judge = Judge("counter", worlds=100)
    records = map(Record.from_game, play_out(Games.dealt(25, seed=0), "greedy", 0, 0))
    return [split.loss for record in records for split in judge_game(judge, record, []).splits]


@pytest.mark.parametrize("deals", [2, 5, 10, 30])
def test_the_interval_of_a_loss_holds_for_a_few_deals(losses, deals):
    estimates = map(mean_loss, np.random.default_rng(0).choice(losses, (1000, deals, 1)))
    assert np.mean([abs(each.mean - np.mean(losses)) <= each.ci95 for each in estimates]) >= 0.94


def test_deals_without_a_loss_do_not_prove_that_there_is_none():
    assert mean_loss([[0.0], [0.0], [0.0]]).ci95 > 5
    assert mean_loss([[0.0]] * 1000).ci95 < 0.1


def test_a_hinted_move_is_listed_like_any_other():
    class Misleading(Judge):
        def values(self, view, purpose="hint"):
            hint = {card: -float(card != played[view]) for card in view.legal_actions}
            return hint if purpose == "hint" else super().values(view, purpose)

    (record,) = random_records(1)
    played = {game.view(): card for game, card in record.positions()}
    judge = Misleading("greedy", worlds=100)
    mistakes = judge_game(judge, record, range(4)).mistakes
    assert mistakes
    assert all(judge.act(move.view) == move.played for move in mistakes)


def test_a_score_is_skill_and_luck_and_skill_sums_to_zero():
    (record,) = random_records(1)
    splits = judge_game(Judge("greedy", worlds=100), record, []).splits
    assert [split.skill + split.luck for split in splits] == pytest.approx(record.scores)
    assert sum(split.skill for split in splits) == pytest.approx(0)
    assert min(splits, key=lambda split: split.skill) == max(splits, key=lambda split: split.loss)
