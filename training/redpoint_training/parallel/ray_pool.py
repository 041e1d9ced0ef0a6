"""Running tasks on a Ray cluster that is already up. This never starts one."""

import contextlib
import http.client
import logging
import math
import os
import sys
import time
from collections.abc import Callable
from types import ModuleType
from typing import Any, Generic
from urllib.parse import urlsplit

from redpoint_env import __version__
from redpoint_env.util.checks import shown
from redpoint_env.util.extras import require
from redpoint_training.parallel.packing import pack, run_packed
from redpoint_training.parallel.pools import TASKS_PER_WORKER, Result, Started, Task

_RETRIES = 5  # After a worker or its node dies. A task that raises is not tried again.
_CONNECT_SECONDS = 5
_RECOUNT_SECONDS = 5  # A cluster may grow while it works.
_CLIENT_PORT = 10001  # The default of a ray:// address.
_ADVICE = "give the HOST:PORT that `ray start --head` printed, ray://HOST:PORT, or auto"
_FROM_OUTSIDE = f"\nOn a machine that is no node of the cluster, give ray://HOST:{_CLIENT_PORT}"


class RayPool:
    """A pool on the cluster at an address. `limit` caps the tasks that are under way."""

    def __init__(self, address: str, limit: int | None) -> None:
        self._ray = require("ray", "ray")
        if not isinstance(address, str):
            raise TypeError(f"ray must be an address, not {shown(address)}; {_ADVICE}")
        if address != "auto":
            _check_reachable(address)
        self._limit = limit
        self._cores = 1
        self._cores_counted_at = -math.inf
        # A connection that the user has made already is used as it is, and left open.
        self._owns_connection = not self._ray.is_initialized()
        if self._owns_connection:
            self._connect(address)
        self._remote_run = self._ray.remote(num_cpus=1, max_retries=_RETRIES)(_run)

    def _connect(self, address: str) -> None:
        try:
            # Workers' output is left in Ray's logs: it would spoil JSON on stdout.
            self._ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
        except (ConnectionError, RuntimeError, ValueError) as error:
            hint = "" if "://" in address else _FROM_OUTSIDE
            message = f"cannot join the Ray cluster at {address}: {error}{hint}"
            raise ConnectionError(message) from None

    def capacity(self) -> int:
        if self._limit is not None:
            return self._limit
        if time.monotonic() > self._cores_counted_at + _RECOUNT_SECONDS:
            cores = int(self._ray.cluster_resources().get("CPU", 0))
            self._cores = max(cores, 1)
            self._cores_counted_at = time.monotonic()
        return TASKS_PER_WORKER * self._cores

    def starter(self, function: Callable[[Task], Result]) -> Callable[[Task], Started[Result]]:
        # A bot's file may import its neighbours, which workers find on a shared disk.
        python_folders = (sys.prefix, sys.base_prefix)
        users_folders = [folder for folder in sys.path if not folder.startswith(python_folders)]
        # What all the tasks share goes into the cluster's object store once.
        shared = self._ray.put((__version__, users_folders, pack(function)))

        def start(task: Task) -> Started[Result]:
            reference = self._remote_run.remote(shared, pack(task))
            return _StartedOnRay(self._ray, reference)

        return start

    def close(self) -> None:
        if self._owns_connection:
            self._ray.shutdown()


class _StartedOnRay(Generic[Result]):
    """A task on the cluster, by Ray's reference to its result."""

    def __init__(self, ray: ModuleType, reference: object) -> None:
        self._ray = ray
        self._reference = reference

    def result(self) -> Result:
        """The result. The task's own error is raised as it was, and one of Ray's is explained."""
        errors = self._ray.exceptions
        try:
            return self._ray.get(self._reference)
        except errors.RayTaskError as error:
            if isinstance(error.cause, errors.RayError):
                raise ChildProcessError(f"a task failed on Ray: {error.cause}") from error
            raise error.cause from error
        except errors.RayError as error:
            cause = f"{type(error).__name__}, with up to {_RETRIES} retries"
            raise ChildProcessError(f"Ray lost a task ({cause}): {error}") from error

    def cancel(self) -> None:
        self._ray.cancel(self._reference)


def _run(shared: tuple[str, list[str], bytes], task: bytes) -> Any:
    """Run one task, in a worker on the cluster."""
    version, users_folders, function = shared
    if version != __version__:
        raise ValueError(f"a Ray worker has redpoint-env {__version__}, and this is {version}")
    for folder in users_folders:
        if folder not in sys.path and os.path.isdir(folder):
            sys.path.append(folder)
    return run_packed(function, task)


def _check_reachable(address: str) -> None:
    """Refuse an address at which no cluster answers. Ray would keep trying it for many minutes.

    A cluster speaks gRPC, and so hangs up on a plain HTTP request. Whatever answers one is not it.
    """
    host, port = _host_and_port(address)
    probe = http.client.HTTPConnection(host, port, _CONNECT_SECONDS)
    try:
        with contextlib.closing(probe):
            probe.request("HEAD", "/")
            probe.getresponse()
    except (http.client.HTTPException, ConnectionResetError):
        return
    except OSError as error:
        fault = str(error)
    else:
        fault = "something else answers there, such as Ray's dashboard"
    raise ConnectionError(f"no Ray cluster answers at {address} ({fault}); {_ADVICE}")


def _host_and_port(address: str) -> tuple[str, int]:
    """The parts of HOST:PORT, ray://HOST:PORT or ray://HOST. Any other form is refused."""
    refusal = ValueError(f"{shown(address)} is not the address of a Ray cluster; {_ADVICE}")
    try:
        parts = urlsplit(address if "://" in address else f"//{address}")
        port = parts.port
    except ValueError:
        raise refusal from None
    if not port and parts.scheme == "ray":
        port = _CLIENT_PORT
    if not parts.hostname or not port or parts.scheme not in ("", "ray"):
        raise refusal
    return parts.hostname, port
