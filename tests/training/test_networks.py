"""The torch networks, against the compiled ones that play their saved weights."""

import numpy as np
import pytest
import torch

from redpoint_agents import make
from redpoint_env import BatchEnv, Game
from redpoint_training.networks import CardNetwork, RankNetwork

RULES = ["default", "players=2,capture=optional", "players=3,black_aces=both,redeal=four_only"]


def inputs(network, batch, step):
    is_raw = isinstance(network, RankNetwork)
    return torch.tensor(
        step.observation if is_raw else batch.layout.part(step.observation, "features")
    )


@pytest.mark.parametrize("rules", RULES)
@pytest.mark.parametrize("kind", [CardNetwork, RankNetwork])
def test_a_saved_network_values_every_card_as_its_module_does(tmp_path, kind, rules):
    torch.manual_seed(0)
    network = RankNetwork(24, rules=rules) if kind is RankNetwork else CardNetwork(24)
    network.save(tmp_path / "policy.safetensors", rules)
    batch = BatchEnv(200, 0, rules=rules, features=True)
    step, agent = batch.reset(), make(tmp_path / "policy.safetensors")
    for _ in range(40):
        logits, legal = network(inputs(network, batch, step))[0].detach().numpy(), step.action_mask
        centred = logits - (logits * legal).sum(1, keepdims=True) / legal.sum(1, keepdims=True)
        assert np.array_equal(logits > -1e7, legal)
        assert np.abs(batch.values_of(agent) - centred)[legal == 1].max() < 1e-5
        step = batch.step(batch.random_actions())


@pytest.mark.filterwarnings("ignore")
@pytest.mark.skipif(not hasattr(torch.jit, "trace"), reason="newer releases of torch have no trace")
@pytest.mark.parametrize("kind", [CardNetwork, RankNetwork])
def test_a_traced_network_holds_for_other_positions(kind):
    network, batch = kind(16), BatchEnv(9, 0, features=True)
    traced = torch.jit.trace(network, inputs(network, batch, batch.reset()))
    for _ in range(13):
        step = batch.step(batch.random_actions())
    later = inputs(network, batch, step)
    torch.testing.assert_close(traced(later), network(later))


def test_the_rank_network_refuses_the_menu():
    with pytest.raises(ValueError, match="encoding 'cards'"):
        RankNetwork()(torch.tensor(BatchEnv(2, encoding="menu").reset().observation))


@pytest.mark.parametrize("temperature", [1, 0.25])
def test_a_temperature_draws_each_card_by_the_softmax_of_its_value(tmp_path, temperature):
    torch.manual_seed(0)
    network = RankNetwork(8)
    network.head.weight.data *= 30
    network.save(path := tmp_path / "policy.safetensors")
    agent, view = make(f"{path}:temperature={temperature}"), Game(seed=0).view()
    chances = torch.tensor(list(agent.values(view).values())).div(temperature).softmax(0).numpy()
    cards = [agent.act(view) for _ in range(4000)]
    shares = np.array([cards.count(card) for card in view.legal_actions]) / len(cards)
    assert np.ptp(chances) > 0.08
    assert np.abs(shares - chances).max() < 0.025
