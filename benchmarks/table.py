"""How long the browser's table takes to answer a move, the bots' replies included."""

import argparse
import http.client
import json
import threading
import time
from urllib.parse import urlsplit

import numpy as np

from redpoint_training.table.host import Host
from redpoint_training.table.room import Room
from redpoint_training.table.server import LOOPBACK, listen


def move_seconds(rules: str, deals: int) -> list[float]:
    """It moves as `greedy`, which makes `expert` search. The first deal only warms up."""
    room, seconds = Room("expert", rules=rules, seed=0, record=False), []
    server, address = listen(Host(room), LOOPBACK, 0, None)
    with server:
        threading.Thread(target=server.serve_forever, daemon=True).start()

        def ask(**message: object) -> dict:
            connection = http.client.HTTPConnection(*server.socket.getsockname())
            connection.request("POST", f"/table?{urlsplit(address).query}", json.dumps(message))
            return json.load(connection.getresponse())["state"]

        state = ask(do="state")
        while state["finished"] <= deals:
            if not state["choices"]:
                state = ask(do="deal", version=state["version"])
            is_warm, began = state["finished"] > 0, time.perf_counter()
            state = ask(do="move", card=room.sitting.view.menu[0], version=state["version"])
            seconds += [time.perf_counter() - began] * is_warm
        server.shutdown()
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--deals", type=int, default=50)
    deals = parser.parse_args().deals
    for rules in ("default", "players=2"):
        times = 1000 * np.array(move_seconds(rules, deals))
        figures = f"median {np.median(times):.0f} ms, slowest {times.max():.0f} ms"
        print(f"{rules} rules, {len(times)} moves: {figures}")


if __name__ == "__main__":
    main()
