"""`scan`'s standard output: JSON lines or tables, in memory that does not grow with the file."""

import sys

import typer
from rich.console import Console
from rich.text import Text

from dycocl.cli.messages import flush_output
from dycocl.recognition.record import Record
from dycocl.report.terminal import emission_table, json_line
from dycocl.report.text import printable

TABLE_ROWS = 1000  # a longer listing comes as several tables
UNLIMITED_WIDTH = 1000  # columns; rich would otherwise cut numbers short to fit
CLOSED_PIPE_STATUS = 141  # as a shell reports it of any other filter


class Listing:
    """A closed pipe ends the command quietly, unless it `has_other_work`: files to write."""

    def __init__(self, as_json: bool, has_other_work: bool) -> None:
        self._as_json = as_json
        self._has_other_work = has_other_work
        self._console = Console(file=sys.stdout, highlight=False, width=UNLIMITED_WIDTH)
        self.begin("", "")

    def begin(self, path: str, description: str) -> None:
        self._path, self._description = path, description
        self._waiting: list[Record] = []
        self._printed = 0

    def add(self, record: Record) -> None:
        if self._as_json:
            self._write(json_line(record) + "\n")
            return
        if len(self._waiting) == TABLE_ROWS:
            self.flush()
        self._waiting.append(record)

    def end(self) -> None:
        """The file has been scanned to its end."""
        if self._printed:
            self.flush()
        elif not self._as_json:
            self._print_table(f"{len(self._waiting)} emission{'s' * (len(self._waiting) != 1)}")

    def flush(self) -> None:
        """Print the records that wait, as a part of the file's."""
        if self._waiting:
            first, last = self._printed + 1, self._printed + len(self._waiting)
            self._print_table(f"emissions {first:,} to {last:,}")

    def _print_table(self, which: str) -> None:
        records, self._waiting = self._waiting, []
        self._printed += len(records)
        heading = Text.assemble((printable(self._path), "bold"), f": {which}")
        with self._console.capture() as rendered:
            self._console.print(heading, soft_wrap=True)
            self._console.print(Text(self._description, "dim"), soft_wrap=True)
            if records:
                self._console.print(emission_table(records))
        self._write(rendered.get())

    def _write(self, text: str) -> None:
        if not flush_output(text) and not self._has_other_work:
            raise typer.Exit(CLOSED_PIPE_STATUS)
