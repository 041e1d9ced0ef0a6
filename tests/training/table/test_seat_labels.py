import pytest

from redpoint_training.table.seat_labels import labels_of


def test_checkpoints_of_one_run_are_told_apart():
    names = [f"runs/ppo-seed0/checkpoints/round-000{n}.safetensors" for n in (3, 4)]
    labels = labels_of([*names, "Ann", "Bo"])
    assert [label.name for label in labels] == ["round-0003", "round-0004", "Ann", "Bo"]


@pytest.mark.parametrize("pattern", ["a_very_long_name_{}_of_an_agent", "x" * 30 + "{}", "{}" * 40])
def test_long_names_that_are_alike_stay_apart(pattern):
    labels = labels_of([pattern.replace("{}", str(number)) for number in range(4)])
    assert len({label.name for label in labels}) == 4
    assert max(len(label.name) for label in labels) <= 18


def test_only_seats_that_look_alike_get_nicknames():
    labels = labels_of(["human", "expert", "greedy", "expert_v0"])
    assert [label.nickname for label in labels] == [None, "nick1", None, "nick3"]
