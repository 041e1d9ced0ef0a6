"""These tests skip where a library or a browser is missing. CI runs them with --no-skips."""

import os
import site

import pytest

# Ray reads this on import. Without it, Ray swaps 127.0.0.1 for the machine's outward address.
os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"


@pytest.fixture(scope="session", autouse=True)
def ray_stays_on_this_machine(tmp_path_factory):
    """Even with reporting off, Ray reports that it is off, and asks which cloud it is in.

    It skips the first for want of a URL, and the second if the home folder describes a cluster.
    """
    home = tmp_path_factory.mktemp("home")
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        patch.setenv("RAY_USAGE_STATS_REPORT_URL", "")
        patch.setenv("PYTHONUSERBASE", site.getuserbase())
        patch.setenv("HOME", str(home))
        patch.delenv("RAY_ADDRESS", raising=False)
        yield
