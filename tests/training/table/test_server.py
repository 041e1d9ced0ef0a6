import http.client
import threading
from urllib.parse import urlsplit

import pytest

from redpoint_training.cli import main
from redpoint_training.table.sittings.manager import SittingManager
from redpoint_training.table.web.backend import Backend
from redpoint_training.table.web.server import listen


@pytest.fixture(scope="module")
def address():
    server, address = listen(
        Backend(SittingManager("greedy", record=False)), "127.0.0.1", 0, None, "/once"
    )
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield urlsplit(address)
    server.shutdown()


@pytest.mark.parametrize(
    ("request_line", "headers", "status"),
    [
        ("GET /?{}", {}, 200),
        ("POST /table?{}", {}, 200),
        ("GET /", {}, 403),
        ("POST /table", {}, 403),
        ("POST /table?token=", {}, 403),
        ("POST /table?token=%E7%B4%85", {}, 403),
        ("POST /table?{}0", {}, 403),
        ("POST /table?{}", {"Content-Length": "4000000"}, 413),
        ("GET /../pyproject.toml?{}", {}, 404),
    ],
)
def test_the_server_answers_only_whoever_has_the_secret(address, request_line, headers, status):
    connection = http.client.HTTPConnection(address.netloc, timeout=30)
    connection.request(*request_line.format(address.query).split(), '{"do":"state"}', headers)
    assert connection.getresponse().status == status
    connection.close()


def test_the_address_that_the_browser_is_started_with_works_once(address):
    answers = []
    for _ in range(2):
        connection = http.client.HTTPConnection(address.netloc, timeout=30)
        connection.request("GET", "/once")
        answers.append((response := connection.getresponse()).status)
        answers.append(response.getheader("Location"))
        connection.close()
    assert answers == [303, f"/?{address.query}", 403, None]


def test_a_port_that_is_taken_says_what_to_do(address, capsys):
    assert main(["play", "--vs", "greedy", "--browser", "--port", str(address.port)]) == 2
    assert "choose another --port" in capsys.readouterr().err
    assert main(["play", "--port", "0"]) == 2
