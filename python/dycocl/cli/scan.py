"""`gr-dycocl scan`: list the emissions in recordings."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Annotated

import typer
from rich.console import Console
from rich.text import Text

from dycocl.captures import Capture, open_capture
from dycocl.cli.messages import complain
from dycocl.cli.options import Device, Format, Freq, Json, Model, Rate
from dycocl.errors import CaptureError
from dycocl.recognition.record import Record
from dycocl.report.terminal import emission_table, json_line, printable
from dycocl.tuning import Tuning
from dycocl.units import format_hz


def scan(
    captures: Annotated[
        list[str], typer.Argument(metavar="CAPTURE...", help="SigMF recordings or raw I/Q files.")
    ],
    rate: Rate = None,
    freq: Freq = None,
    sample_format: Format = None,
    as_json: Json = False,
    model: Model = "",
    device: Device = "auto",
) -> None:
    """List the emissions in recordings. Options override what a file says."""
    monitor = None
    failures = 0
    for path in captures:
        try:
            capture = open_capture(
                path, sample_rate_hz=rate, centre_hz=freq, sample_format=sample_format
            )
            # Only now, so that a mistyped name or a missing option is answered at once.
            from dycocl.recognition.band_monitor import BandMonitor
            from dycocl.recognition.scanning import scan_capture

            tuning = Tuning(capture.sample_rate_hz)
            monitor = monitor or BandMonitor(tuning, model=model, device=device)
            records = scan_capture(capture, monitor)
            if as_json:
                for record in records:
                    print(json_line(replace(record, file=path)))
            else:
                _print_table(path, capture, records)
        except CaptureError as error:
            complain(error)
            failures += 1
    if failures:
        raise typer.Exit(1)


def _print_table(path: str, capture: Capture, records: Iterable[Record]) -> None:
    table = emission_table(records)
    rate = format_hz(capture.sample_rate_hz).replace("Hz", "S/s")
    found = f"{table.row_count} emission{'s' * (table.row_count != 1)}"
    console = Console(highlight=False)
    console.print(Text.assemble((printable(path), "bold"), f": {rate}, {found}"), soft_wrap=True)
    if table.row_count:
        console.print(table)
