"""The table that `watch` keeps up to date in a terminal: a row for each emitter."""

import time
from dataclasses import dataclass

from rich.console import Console, ConsoleOptions, RenderResult
from rich.table import Table
from rich.text import Text

from dycocl.recognition.record import Record
from dycocl.units import format_hz

MAX_EMITTERS = 200  # more rows than a terminal has; those heard longest ago are forgotten
FRAME_LINES = 4  # header, status, the count of hidden rows, and the cursor's line
_HEADINGS = ("Frequency", "Width", "Signal", "Conf.", "SNR", "Symbols/s", "Length")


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
        table = Table(box=None, pad_edge=False)
        for heading in (*_HEADINGS, "Count", "Heard"):
            table.add_column(
                heading, justify="left" if heading == "Signal" else "right", no_wrap=True
            )
        for emitter in sorted(shown, key=lambda each: _centre_hz(each.latest)):
            is_on_air = emitter.latest.state != "end"
            heard = "on air" if is_on_air else _age(time.monotonic() - emitter.heard_s)
            cells = (*_cells(emitter.latest), str(emitter.count), heard)
            table.add_row(*map(Text, cells), style="bold green" if is_on_air else "")
        yield table
        if hidden := len(emitters) - len(shown):
            yield Text(f"and {hidden} more, heard earlier", style="dim")
        yield Text(self.status, style="dim", no_wrap=True)


def plain_line(record: Record) -> str:
    """The time and the table's cells with tabs between, for output that cannot be redrawn."""
    return "\t".join((record.utc or f"{record.time_s:.3f} s", *_cells(record)))


def _with(emitters: list[_Emitter], record: Record) -> list[_Emitter]:
    """`emitters`, oldest first, after hearing `record`."""
    for index, emitter in enumerate(emitters):
        if _is_repeat(emitter.latest, record):
            others, count = emitters[:index] + emitters[index + 1 :], emitter.count
            break
    else:
        others, count = emitters, 0
    return [*others, _Emitter(record, count + 1, time.monotonic())]


def _is_repeat(earlier: Record, later: Record) -> bool:
    """Whether they have one label, and each one's centre lies within the other's band."""
    reach_hz = min(earlier.bandwidth_hz, later.bandwidth_hz) / 2
    return earlier.label == later.label and abs(_centre_hz(earlier) - _centre_hz(later)) <= reach_hz


def _centre_hz(record: Record) -> float:
    return record.offset_hz if record.freq_hz is None else record.freq_hz


def _cells(record: Record) -> tuple[str, ...]:
    is_positive_offset = record.freq_hz is None and record.offset_hz > 0
    return (
        "+" * is_positive_offset + format_hz(_centre_hz(record)),
        format_hz(record.bandwidth_hz, 3),
        "".join(letter if letter.isprintable() else "?" for letter in record.label),
        f"{record.confidence:.0%}",
        "" if record.snr_db is None else f"{record.snr_db:.0f} dB",
        "" if record.symbol_rate_hz is None else f"{record.symbol_rate_hz:,.0f}",
        f"{record.duration_s * 1e3:.3g} ms"
        if record.duration_s < 1
        else f"{record.duration_s:.1f} s",
    )


def _age(seconds: float) -> str:
    return f"{seconds:.0f} s ago" if seconds < 100 else f"{seconds / 60:.0f} min ago"
