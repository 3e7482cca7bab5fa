"""A log of records, as JSON Lines or CSV, that is valid whenever the program stops."""

import csv
import io
import os
from collections.abc import Iterable
from pathlib import Path

from dycocl.errors import DycoclError
from dycocl.files import user_path, writing
from dycocl.recognition.record import FIELDS, Record, Value
from dycocl.report.terminal import json_line
from dycocl.report.text import printable

_COLUMNS = tuple(name for name in FIELDS if name != "file")
_FORMULA_STARTS = ("=", "+", "-", "@")


class EmissionLog:
    """Appends to a `.jsonl` or `.csv` file. Raises DycoclError where it cannot.

    The file is open only while a line is written, so it may be moved away at any time.
    """

    def __init__(self, path: str | Path) -> None:
        self._path = user_path(path)
        suffix = self._path.suffix.lower()
        if suffix not in (".jsonl", ".csv"):
            raise DycoclError(f"a log's name must end in .jsonl or .csv, unlike {str(path)!r}")
        self._header = _csv_line(_COLUMNS) if suffix == ".csv" else ""
        self._append("")

    def write(self, record: Record) -> None:
        if self._header:
            self._append(_csv_line(getattr(record, name) for name in _COLUMNS))
        else:
            self._append(json_line(record) + "\n")

    def _append(self, line: str) -> None:
        with writing(self._path), self._path.open("a+b") as file:
            file.write(self._lead_in(file) + line.encode())

    def _lead_in(self, file: io.BufferedRandom) -> bytes:
        """What must precede a new line: the header, or the end of a line that a full disk cut."""
        header = self._header.encode()
        if file.seek(0, os.SEEK_END) == 0:
            return header
        file.seek(0)
        if header and file.readline().rstrip() != header.rstrip():
            raise DycoclError(f"{self._path} has other columns than a log: choose a new name")
        file.seek(-1, os.SEEK_END)
        return b"" if file.read(1) == b"\n" else b"\n"


def _csv_line(values: Iterable[Value]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(map(_as_text, values))
    return line.getvalue()


def _as_text(value: Value) -> Value:
    """A leading apostrophe keeps a spreadsheet from running a name as a formula."""
    if not isinstance(value, str):
        return value
    return "'" * value.lstrip().startswith(_FORMULA_STARTS) + printable(value, keep="\t\n")
