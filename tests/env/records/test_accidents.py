"""Ctrl-C or another program never costs a recorded game."""

import os
import sys
from pathlib import Path

import pandas as pd
import pytest

from interrupts import interrupted, moments
from recorded import random_records, save
from redpoint_env.records import RecordWriter, games_table, read_records, write_csv

RECORDS = random_records(4)


pytestmark = pytest.mark.filterwarnings("ignore::redpoint_env.records.TruncatedRecordsWarning")


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", ["games.jsonl", "games.jsonl.gz"])
def test_ctrl_c_anywhere_leaves_records_that_read_and_can_be_added_to(name):
    for number, line in enumerate(moments(lambda: save(name, RECORDS), 60)):
        path = save(f"{number}-{name}", RECORDS[:1])
        interrupted(lambda path=path: save(path, RECORDS[1:]), line)
        kept = list(read_records(path))
        assert kept == RECORDS[: max(len(kept), 1)]
        assert list(read_records(save(path, RECORDS))) == kept + RECORDS


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
def test_a_cut_gzip_is_closed_before_it_is_replaced_as_windows_demands(monkeypatch):
    def replace(draft, target):
        assert str(target) not in [os.path.realpath(fd) for fd in Path("/proc/self/fd").iterdir()]
        os.replace(draft, target)

    path = save(Path("games.gz"), RECORDS)
    path.write_bytes(path.read_bytes()[:-8])
    monkeypatch.setattr(Path, "replace", replace)
    RecordWriter(path).close()
    assert list(read_records(path)) == RECORDS


def test_ordinary_names_come_out_of_a_csv_as_they_went_in():
    names = ["王\u3000小明", "می\u200cخواهم", "Zoë O'Neil", "👩\u200d🔬\xa0lab"]
    write_csv(games_table(random_records(1, None, names)), "games.csv")
    assert pd.read_csv("games.csv").player.tolist() == names
