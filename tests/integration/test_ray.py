"""The arena on a real Ray cluster."""

import contextlib
import importlib.util
import ipaddress
import json
import os
import socket
import subprocess
import sys
import threading

import pytest

import arena_bots as bots
from ray_cluster import ray_cluster
from redpoint_env import AgentError, BatchAgent, Layout
from redpoint_training import benchmark, compare, evaluate, tournament
from redpoint_training.parallel.workers import Workers

pytestmark = pytest.mark.skipif(not importlib.util.find_spec("ray"), reason="Ray is not installed")


@pytest.fixture(scope="module")
def cluster():
    with ray_cluster() as running:
        yield running


def test_the_cluster_listens_on_loopback_alone(cluster):
    import ray  # noqa: F401  (It brings psutil.)

    processes = importlib.import_module("psutil").Process(cluster.pid).children(recursive=True)
    sockets = [each for process in processes for each in process.net_connections()]
    hosts = {each.laddr.ip.removeprefix("::ffff:") for each in sockets if each.status == "LISTEN"}
    assert hosts
    assert all(ipaddress.ip_address(host).is_loopback for host in hosts)


def test_a_seed_gives_the_same_result_on_one_worker_two_and_ray(cluster):
    def run(**where):
        agents = [bots.Fickle(), bots.recurrent(), "pimc:worlds=2", "random"]
        return tournament(agents, 270, 3, vs="random", keep_scores=True, **where)

    one = run(workers=1)
    for other in (run(workers=2), run(ray=cluster.address)):
        assert other == one
        for pair, cell in one.table.items():
            assert other.table[pair].scores.tolist() == cell.scores.tolist()


def test_a_recurrent_torch_network_that_samples_gives_the_same_result_on_ray(cluster):
    import torch

    torch.manual_seed(0)
    cell, head = torch.nn.LSTMCell(Layout().size, 8), torch.nn.Linear(8, 52)

    @torch.no_grad()
    def network(observations, masks, state):
        state = cell(torch.tensor(observations).float(), tuple(map(torch.tensor, state)))
        logits = head(state[0]).masked_fill(torch.tensor(masks) == 0, -torch.inf)
        return torch.distributions.Categorical(logits=logits).sample(), state

    agent = BatchAgent(network, initial_state=(torch.zeros(8), torch.zeros(8)))
    assert evaluate(agent, deals=300, ray=cluster.address, workers=1) == evaluate(agent, deals=300)


def test_a_benchmarks_runs_give_the_same_result_on_ray(cluster):
    def learn(task, seed):
        env = task.batch_env(10)
        env.reset()
        env.step(env.random_actions())
        return "pimc:worlds=1"

    here = benchmark(learn, quick=True, workers=1)
    assert benchmark(learn, quick=True, ray=cluster.address).headline == here.headline


def test_a_sequential_comparison_stops_at_the_same_deal_on_ray(cluster):
    options = {"a": "counter", "b": "greedy", "until_clear": True}
    assert compare(**options, ray=cluster.address) == compare(**options, workers=1)


def test_a_worker_that_dies_mid_run_changes_nothing(cluster, tmp_path):
    bot = bots.DiesOnce(tmp_path / "died", os.getpid())
    local = evaluate(bot, deals=300, workers=1)
    assert not (tmp_path / "died").exists()
    assert evaluate(bot, deals=300, ray=cluster.address) == local
    assert int((tmp_path / "died").read_text()) != os.getpid()


def test_a_task_that_kills_every_worker_ends_the_run(cluster, monkeypatch):
    monkeypatch.setattr("redpoint_training.parallel.ray_pool._RETRIES", 1)
    with (
        Workers(ray=cluster.address) as pool,
        pytest.raises(ChildProcessError, match="lost a task"),
    ):
        list(pool.map(os._exit, [1]))


def test_a_failing_bot_is_reported_the_same_wherever_it_plays(cluster):
    errors, bot = [], f"{bots.__file__}:Raises"  # A file's bot travels by value.
    for where in ({"workers": 1}, {"workers": 2}, {"ray": cluster.address}):
        with pytest.raises(AgentError) as caught:
            evaluate(bot, deals=2000, seed=3, **where)
        errors.append((str(caught.value), caught.value.deal, caught.value.view))
    assert errors[0] == errors[1] == errors[2]


def test_the_command_sends_a_bots_file_to_ray_and_prints_only_json(cluster, tmp_path):
    (tmp_path / "helper.py").write_text("import random\nrng = random.Random()\n")
    (tmp_path / "bot.py").write_text(
        "import helper\n"
        "class Bot:\n"
        "    def act(self, view):\n"
        "        print('thinking')\n"
        "        return helper.rng.choice(view.legal_actions)\n"
    )

    def mean(*where):
        command = [sys.executable, "-m", "redpoint_training", "eval", "bot.py", "--deals", "130"]
        out = subprocess.check_output([*command, "--json", *where], cwd=tmp_path, timeout=300)
        return json.loads(out)["mean"]

    assert mean("--ray", cluster.address) == mean("--workers", "2") == mean("--workers", "1")


@pytest.mark.parametrize("address", ["local", "http://127.0.0.1:8265", "127.0.0.1:port", ""])
def test_text_that_is_no_address_is_refused_without_starting_a_cluster(address):
    with pytest.raises(ValueError, match="is not the address of a Ray cluster"):
        evaluate("greedy", ray=address)


@pytest.mark.parametrize("answers", [False, True])
def test_an_address_without_a_cluster_is_refused_at_once(answers):
    def answer(server):
        with contextlib.closing(server.accept()[0]) as connection:
            connection.recv(100)
            connection.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")

    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        if answers:
            server.listen()
            threading.Thread(target=answer, args=[server], daemon=True).start()
        with pytest.raises(ConnectionError, match="no Ray cluster answers"):
            evaluate("greedy", ray=f"127.0.0.1:{server.getsockname()[1]}")
