"""A real Ray cluster on loopback, with the dashboard and usage reporting off.

with ray_cluster() as cluster:
    evaluate("counter", ray=cluster.address)
"""

import contextlib
import os
import secrets
import site
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple
from unittest import mock

# Ray reads this on import. Without it, Ray swaps 127.0.0.1 for the machine's outward address.
os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"

# A process keeps the first token that it loads, so all of its clusters must share one.
_TOKEN = secrets.token_hex(32)

# The head lives in a process of its own, so that callers join it as they would join any cluster.
# It ends when its standard input closes, even if the tests are killed.
_HEAD = """
import logging, sys, ray
context = ray.init(
    "local", num_cpus=int(sys.argv[1]), num_gpus=0, object_store_memory=100 << 20,
    include_dashboard=False, log_to_driver=False, logging_level=logging.ERROR,
    _node_ip_address="127.0.0.1", _temp_dir=sys.argv[2],
)
print("address", context.address_info["gcs_address"], flush=True)
sys.stdin.read()
ray.shutdown()
"""


class Cluster(NamedTuple):
    address: str
    pid: int  # Every process of the cluster descends from this one.


@contextlib.contextmanager
def ray_cluster(cpus=2):
    # Not under pytest's folders: a socket's path may hold only about 100 characters.
    with tempfile.TemporaryDirectory(prefix="ray", ignore_cleanup_errors=True) as home:
        # Even with reporting off, Ray reports that it is off, and asks which cloud it is in. It
        # skips the first for want of a URL, and the second if the home folder describes a cluster.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        quiet = {
            "HOME": home,
            "PYTHONUSERBASE": site.getuserbase(),
            "RAY_AUTH_TOKEN": _TOKEN,
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_USAGE_STATS_REPORT_URL": "",
        }
        command = [sys.executable, "-c", _HEAD, str(cpus), home]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with mock.patch.dict(os.environ, quiet):
            os.environ.pop("RAY_ADDRESS", None)
            with subprocess.Popen(command, cwd=home, **pipes) as head:
                line = next((line for line in head.stdout if line.startswith("address ")), None)
                if line is None:
                    raise RuntimeError("Ray did not start; its error is on stderr")
                try:
                    yield Cluster(line.split()[1], head.pid)
                finally:
                    head.communicate()
