"""The table that `watch` keeps up to date in a terminal: a row for each emitter."""

import time
from dataclasses import dataclass

from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text

from dycocl.recognition.record import Record
from dycocl.report.repeats import is_repeat
from dycocl.report.terminal import HEADINGS, cells, empty_table

MAX_EMITTERS = 200  # more rows than a terminal has; those heard longest ago are forgotten
FRAME_LINES = 4  # header, status, the count of hidden rows, and the cursor's line


@dataclass(frozen=True)
class _Emitter:
    latest: Record
    count: int
    heard_s: float  # on the monotonic clock


class LiveTable:
    """A rich renderable. One thread may add records while another draws it."""

    def __init__(self) -> None:
        self.status = ""
        # Replaced whole, never changed in place: ended emissions, and those on the air by id.
        self._state: tuple[list[_Emitter], dict[int, Record]] = ([], {})

    def add(self, records: list[Record]) -> None:
        ended, on_air = self._state[0], dict(self._state[1])
        for record in records:
            on_air[record.id] = record
            if record.state == "end":
                ended = _with(ended, on_air.pop(record.id))[-MAX_EMITTERS:]
        self._state = ended, on_air

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        emitters, on_air = self._state
        for record in on_air.values():
            emitters = _with(emitters, record)
        shown = emitters[-max(1, console.height - FRAME_LINES) :]
        table = empty_table(*HEADINGS, "Count", "Heard")
        for emitter in sorted(shown, key=lambda each: each.latest.centre_hz):
            is_on_air = emitter.latest.state != "end"
            heard = "on air" if is_on_air else _age(time.monotonic() - emitter.heard_s)
            row = (*cells(emitter.latest).values(), str(emitter.count), heard)
            table.add_row(*map(Text, row), style="bold green" if is_on_air else "")
        yield table
        if hidden := len(emitters) - len(shown):
            yield Text(f"and {hidden} more, heard earlier", style="dim")
        yield Text(self.status, style="dim", no_wrap=True)


def plain_line(record: Record) -> str:
    """The time and the table's cells with tabs between, for output that cannot be redrawn."""
    return "\t".join((record.utc or f"{record.time_s:.3f} s", *cells(record).values()))


def _with(emitters: list[_Emitter], record: Record) -> list[_Emitter]:
    """`emitters`, oldest first, after hearing `record`."""
    for index, emitter in enumerate(emitters):
        if is_repeat(emitter.latest, record):
            others, count = emitters[:index] + emitters[index + 1 :], emitter.count
            break
    else:
        others, count = emitters, 0
    return [*others, _Emitter(record, count + 1, time.monotonic())]


def _age(seconds: float) -> str:
    return f"{seconds:.0f} s ago" if seconds < 100 else f"{seconds / 60:.0f} min ago"
