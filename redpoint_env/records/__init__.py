"""Finished games kept as JSON Lines, one a line. docs/records.md has the format."""

from redpoint_env.records.arrays import OfflineArrays, offline_arrays
from redpoint_env.records.lines import RecordError
from redpoint_env.records.reader import TruncatedRecordsWarning, read_records
from redpoint_env.records.record import Record
from redpoint_env.records.recording import record_games
from redpoint_env.records.tables import decisions_table, games_table, write_csv
from redpoint_env.records.writer import RecordWriter

__all__ = [
    "OfflineArrays",
    "Record",
    "RecordError",
    "RecordWriter",
    "TruncatedRecordsWarning",
    "decisions_table",
    "games_table",
    "offline_arrays",
    "read_records",
    "record_games",
    "write_csv",
]
