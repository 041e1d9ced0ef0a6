"""A run's configuration, and what is refused before any work starts."""

import tomllib

import pytest

from redpoint_env import Rules
from redpoint_training import TrainConfig, cli, train
from redpoint_training.learning.config import make_config, read_settings
from redpoint_training.learning.league import League
from redpoint_training.learning.learner import choose_device

TOML = 'method = "ppo"\nsteps = 2e6  # 撿紅點\n\n[opponents]\ngreedy = 3\nself = 1\n'


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"method": "ppo", "network": "flat", "reward": "dense", "minutes": 2},
        {"opponents": ["greedy", "self"], "rules": Rules(players=3, capture="optional")},
        {"opponents": {"pimc:worlds=4": 1, "self": 0.5}, "start_from": "expert"},
    ],
)
def test_a_configuration_is_accepted_back(tmp_path, settings):
    config = TrainConfig(**settings)
    (tmp_path / "config.toml").write_text(config.to_toml())
    assert make_config(read_settings(tmp_path / "config.toml")) == config


def test_a_line_up_in_a_mix_is_accepted_back():
    stored = tomllib.loads(TrainConfig(opponents={("counter", "self", "random"): 1}).to_toml())
    (lineup,) = League(stored["opponents"], Rules(), 1).opponents()
    assert [getattr(agent, "name", agent) for agent in lineup] == ["counter", "greedy", "random"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_toml_loads_as_editors_save_it(tmp_path, encoding, newline):
    (tmp_path / "config.toml").write_bytes(TOML.replace("\n", newline).encode(encoding))
    expected = TrainConfig(method="ppo", steps=2_000_000, opponents={"greedy": 3, "self": 1})
    assert make_config(read_settings(tmp_path / "config.toml")) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("lerning_rate = 0.1", "lerning_rate.*learning_rate"),
        ("steps = 0", "steps"),
        ("steps = 2.5", "steps"),
        ("steps = true", "steps"),
        ("steps = 9\nminutes = 1", "steps or minutes"),
        ("minutes = nan", "minutes"),
        ("learning_rate = 0", "learning_rate"),
        ('learning_rate = "fast"', "learning_rate"),
        ('method = "dqn"', "method"),
        ('reward = "dense"', "reward is not a setting of method"),
        ("rollouts = 2\nlearned_rollouts = 3", "learned_rollouts"),
        ('opponents = "gredy"', "gredy"),
        ('opponents = ["greedy", "greedy"]', "3 opponents"),
        ("opponents = 3", "agent"),
        ("[opponents]\ngreedy = -1", "weights"),
        ("[opponents]\ngreedy = 1\nsteps = 100", "steps"),
        ('eval_opponent = "nobody"', "nobody"),
        ('start_from = "greedy"', "start_from"),
        ('start_from = "expert"\nwidth = 3', "start_from has width"),
        ('method = "ppo"\nnetwork = "flat"\nopponents = "self"', "need network"),
        ("[rules]\nplayer = 3", "player"),
        ('device = "cuda:99"', "no device cuda:99"),
        ('device = "gpu"', "device must be"),
        ("format_version = 99", "newer format"),
        ("steps = ", "not valid TOML"),
    ],
)
def test_a_bad_setting_is_named_before_any_work(tmp_path, text, cause):
    (tmp_path / "config.toml").write_text(text)
    with pytest.raises((ValueError, TypeError), match=cause):
        train(tmp_path / "run", tmp_path / "config.toml")
    assert not (tmp_path / "run").exists()


def test_the_command_tells_a_bad_setting_in_one_line(tmp_path, capsys):
    assert cli.main(["train", "--out", str(tmp_path / "run"), "--width", "9999"]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert "width" in line
    assert "9999" in line


@pytest.mark.parametrize("has_cuda", [False, True])
def test_refusing_cuda_says_where_to_get_it_if_torch_was_built_without(monkeypatch, has_cuda):
    monkeypatch.setattr("torch.backends.cuda.is_built", lambda: has_cuda)
    with pytest.raises(ValueError, match="no device cuda:99") as refusal:
        choose_device("cuda:99")
    assert ("pytorch.org" in str(refusal.value)) != has_cuda
