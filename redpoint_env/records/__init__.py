"""Finished games kept as JSON Lines, one a line. docs/records.md has the format."""

from redpoint_env.records.lines import RecordError
from redpoint_env.records.reader import TruncatedRecordsWarning, read_records
from redpoint_env.records.record import Record
from redpoint_env.records.writer import RecordWriter

__all__ = ["Record", "RecordError", "RecordWriter", "TruncatedRecordsWarning", "read_records"]
