import pytest

from redpoint_env import Card
from redpoint_env.position import parse_position


@pytest.mark.parametrize(
    ("typed", "name"), [("黑桃A", "AS"), ("红桃5", "5H"), ("方块10", "10D"), ("方塊Ｋ", "KD")]
)
def test_a_chinese_name_works_wherever_a_name_does(typed, name):
    assert Card(typed) == Card(name)
    assert Card(name) in parse_position(f"hand {typed} 3H 5D 9C JH KS / start 2H 5S 7C 梅花K").hand
