"""Records in a terminal or a pipe."""

import json
from collections.abc import Iterable

from rich.table import Table
from rich.text import Text

from dycocl.classes import UNKNOWN
from dycocl.recognition.record import Record
from dycocl.report.text import printable
from dycocl.units import format_hz

HEADINGS = ("Frequency", "Width", "Signal", "Conf.", "SNR", "Symbols/s", "Length")


def json_line(record: Record) -> str:
    return json.dumps(record.as_dict())


def emission_table(records: Iterable[Record]) -> Table:
    """In order of starting time."""
    table = empty_table("Start", *HEADINGS)
    for record in sorted(records, key=lambda record: (record.sample_start, record.offset_hz)):
        style = "dim" if record.label == UNKNOWN else ""
        row = (f"{record.time_s:.4f} s", *cells(record).values())
        table.add_row(*map(Text, row), style=style)
    return table


def empty_table(*headings: str) -> Table:
    table = Table(box=None, pad_edge=False)
    for heading in headings:
        table.add_column(heading, justify="left" if heading == "Signal" else "right", no_wrap=True)
    return table


def cells(record: Record) -> dict[str, str]:
    """The text under each of `HEADINGS`. A signed frequency is an offset from an unknown centre."""
    is_positive_offset = record.freq_hz is None and record.offset_hz > 0
    seconds = record.duration_s
    texts = (
        "+" * is_positive_offset + format_hz(record.centre_hz),
        format_hz(record.bandwidth_hz, 3),
        printable(record.label),
        "" if record.label == UNKNOWN else f"{min(record.confidence, 0.99):.0%}",
        "" if record.snr_db is None else f"{record.snr_db:.0f} dB",
        "" if record.symbol_rate_hz is None else f"{record.symbol_rate_hz:,.0f}",
        f"{seconds * 1e3:.3g} ms" if seconds < 0.9995 else f"{seconds:.1f} s",
    )
    return dict(zip(HEADINGS, texts, strict=True))
