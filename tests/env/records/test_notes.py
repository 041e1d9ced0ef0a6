import json

import pytest

from recorded import random_records
from redpoint_env.records import RecordWriter, read_records


def test_notes_go_on_the_line_and_leave_the_record_alone(tmp_path):
    (record,) = random_records(1)
    with RecordWriter(tmp_path / "games") as writer:
        writer.write(record, notes={"where": ["台北", "\ud800\n"]})
    assert json.loads((tmp_path / "games").read_text())["where"] == ["台北", "\ud800\n"]
    assert list(read_records(tmp_path / "games")) == [record]


@pytest.mark.parametrize(
    ("notes", "message"),
    [({"scores": 1}, "key"), ({1: 1}, "key"), ({"long": "x" * 70_000}, "longer than")],
)
def test_a_note_that_would_spoil_its_line_is_refused(tmp_path, notes, message):
    with RecordWriter(tmp_path / "games") as writer, pytest.raises(ValueError, match=message):
        writer.write(*random_records(1), notes=notes)
    assert (tmp_path / "games").read_bytes() == b""
