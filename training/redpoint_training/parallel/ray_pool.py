"""`Workers` on a Ray cluster that is already running. This never starts one."""

import contextlib
import http.client
import logging
import os
import sys
import time
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from redpoint_env import __version__
from redpoint_env.util.checks import shown
from redpoint_env.util.extras import require
from redpoint_training.parallel.packing import TASKS_AHEAD, pack, run_packed

_RETRIES = 5  # After a worker or its node dies. A task that raises is not tried again.
_CONNECT_SECONDS = 5
_RECOUNT_SECONDS = 5  # A cluster may grow while it works.
_CLIENT_PORT = 10001
_ADVICE = "give the HOST:PORT that `ray start --head` printed, ray://HOST:PORT, or auto"
_FROM_OUTSIDE = f"\nOn a machine that is no node of the cluster, give ray://HOST:{_CLIENT_PORT}"


class RayPool:
    def __init__(self, address: str, limit: int | None) -> None:
        ray = require("ray", "ray")
        if not isinstance(address, str):
            raise TypeError(f"ray must be an address, not {shown(address)}; {_ADVICE}")
        if address != "auto":
            _check_reachable(address)
        self._ray: Any = ray
        self._limit, self._cores, self._counted_at = limit, 1, -float("inf")
        self._owns_connection = not ray.is_initialized()
        if self._owns_connection:
            try:  # Workers' output is left in Ray's logs: it would spoil JSON on stdout.
                ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
            except (ConnectionError, RuntimeError, ValueError) as error:
                hint = "" if "://" in address else _FROM_OUTSIDE
                raise ConnectionError(
                    f"cannot join the Ray cluster at {address}: {error}{hint}"
                ) from None
        self._remote = self._ray.remote(num_cpus=1, max_retries=_RETRIES)(_run)

    def window(self) -> int:
        if self._limit is None and time.monotonic() > self._counted_at + _RECOUNT_SECONDS:
            self._cores = max(int(self._ray.cluster_resources().get("CPU", 0)), 1)
            self._counted_at = time.monotonic()
        return self._limit or TASKS_AHEAD * self._cores

    def starter(self, function: Callable[[Any], Any]) -> Callable[[Any], Any]:
        # A bot's file may import its neighbours, which workers find on a shared disk.
        folders = [path for path in sys.path if not path.startswith((sys.prefix, sys.base_prefix))]
        shared = self._ray.put((__version__, folders, pack(function)))
        return lambda task: self._remote.remote(shared, pack(task))

    def result(self, handle: Any) -> Any:
        try:
            return self._ray.get(handle)
        except self._ray.exceptions.RayTaskError as error:
            if not isinstance(error.cause, self._ray.exceptions.RayError):
                raise error.cause from error
            raise ChildProcessError(f"a task failed on Ray: {error.cause}") from error
        except self._ray.exceptions.RayError as error:
            cause = f"{type(error).__name__}, with up to {_RETRIES} retries"
            raise ChildProcessError(f"Ray lost a task ({cause}): {error}") from error

    def cancel(self, handle: Any) -> None:
        self._ray.cancel(handle)

    def close(self) -> None:
        if self._owns_connection:
            self._ray.shutdown()


def _run(shared: tuple[str, list[str], bytes], task: bytes) -> Any:
    version, folders, function = shared
    if version != __version__:
        raise ValueError(f"a Ray worker has redpoint-env {__version__}, and this is {version}")
    sys.path += [folder for folder in folders if folder not in sys.path and os.path.isdir(folder)]
    return run_packed(function, task)


def _check_reachable(address: str) -> None:
    """Ray itself keeps trying a wrong address for many minutes."""
    try:
        parts = urlsplit(address if "://" in address else f"//{address}")
        host, port = parts.hostname, parts.port or (_CLIENT_PORT if parts.scheme else None)
    except ValueError:
        host = port = None
    if not host or not port or parts.scheme not in ("", "ray"):
        raise ValueError(f"{shown(address)} is not the address of a Ray cluster; {_ADVICE}")
    probe = http.client.HTTPConnection(host, port, _CONNECT_SECONDS)
    fault: object = "something else answers there, such as Ray's dashboard"
    try:
        with contextlib.closing(probe):
            probe.request("HEAD", "/")
            probe.getresponse()
    except (http.client.HTTPException, ConnectionResetError):
        return  # A cluster speaks gRPC, and hangs up on plain HTTP.
    except OSError as error:
        fault = error
    raise ConnectionError(f"no Ray cluster answers at {address} ({fault}); {_ADVICE}")
