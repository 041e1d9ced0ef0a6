"""Keeps tests away from the user's own data, and lets CI run those that skip for an extra."""

import os
import re
import uuid

import pytest

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # ONNX Runtime reports home as it is imported.

MISSING_EXTRA = re.compile("could not import|pip install")


@pytest.fixture(scope="session", autouse=True)
def data_folders(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    os.environ["REDPOINT_DATA_DIR"] = str(folder)  # For fixtures that outlast a test.
    return folder


@pytest.fixture(autouse=True)
def own_data_folder(data_folders, monkeypatch):
    folder = data_folders / uuid.uuid4().hex
    folder.mkdir()
    monkeypatch.setenv("REDPOINT_DATA_DIR", str(folder))


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a test that would skip")
    parser.addoption(
        "--list-skips", metavar="FILE", help="list tests that lack an extra, for @FILE"
    )


def account_for(report, config):
    if report.skipped and not hasattr(report, "wasxfail"):
        reason, path = report.longrepr[-1], config.getoption("--list-skips")
        if config.getoption("--no-skips"):
            report.outcome, report.longrepr = "failed", f"No test may skip here. {reason}"
        elif path and MISSING_EXTRA.search(reason):
            with open(path, "a", encoding="utf-8") as file:
                print(report.nodeid, file=file)
    return report


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return account_for((yield), collector.config)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return account_for((yield), item.config)
