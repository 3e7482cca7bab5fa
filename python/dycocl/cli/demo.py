"""`gr-dycocl demo`: the whole product on a made-up band."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from dycocl.cli.options import Device, Model
from dycocl.errors import DycoclError
from dycocl.recognition.record import Record
from dycocl.report.terminal import cells

if TYPE_CHECKING:
    from gnuradio.dycocl.scenes import Signal

SIGNAL_COUNT = 14
SAMPLE_RATE_HZ = 250e3  # slow enough to watch
DISPLAY_VARIABLES = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")


def demo(
    seed: Annotated[int, typer.Option(min=0, help="Another number makes another band.")] = 0,
    view: Annotated[bool, typer.Option("--view", help="Then play the band in a window.")] = False,
    save: Annotated[
        Path | None, typer.Option(metavar="PATH", help="Write the band as a SigMF pair.")
    ] = None,
    model: Model = "",
    device: Device = "auto",
) -> None:
    """Make a busy band with GNU Radio, monitor it, and show found beside true."""
    if view and sys.platform == "linux" and not any(map(os.environ.get, DISPLAY_VARIABLES)):
        raise DycoclError("--view needs a display, and there is none")  # Qt would abort
    try:
        from gnuradio.dycocl._demo import CENTRE_HZ, listen, play
        from gnuradio.dycocl.scenes import match, random_scene
        from gnuradio.dycocl.scenes.saving import save_scene
    except ImportError as error:
        raise DycoclError(f"the demo needs GNU Radio 3.10: {error}") from error

    console = Console(highlight=False, markup=False)
    with console.status("Making a busy band with GNU Radio's modulators") as status:
        scene = random_scene(seed, signal_count=SIGNAL_COUNT, sample_rate_hz=SAMPLE_RATE_HZ)
        saved = save and save_scene(scene, CENTRE_HZ, save)
        status.update("Running it through the monitor block")
        found = listen(scene, model, device)

    pairs = dict(match(scene.signals, found))
    extras = [record for record in found if record not in pairs.values()]
    right = sum(signal.modulation == record.modulation for signal, record in pairs.items())
    console.print(_table(scene.signals, pairs, extras, CENTRE_HZ))
    console.print(
        f"Found {len(pairs)} of {len(scene.signals)} signals and named {right} rightly; "
        f"false alarms: {len(extras)}.",
        style="bold",
    )
    if saved:
        console.print(f"Saved the band, to try `scan` on, as {saved}", soft_wrap=True)
    if view:
        play(scene, model, device)


def _table(
    signals: Sequence["Signal"],
    pairs: dict["Signal", Record],
    extras: list[Record],
    centre_hz: float,
) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for heading in ("MHz", "SNR dB", "Sent", "kHz", "Baud", "", "Found", "kHz", "Baud", "Conf."):
        table.add_column(heading, justify="left" if heading in ("Sent", "Found") else "right")

    rows: list[tuple[float, Signal | None, Record | None]] = [
        *((signal.offset_hz, signal, pairs.get(signal)) for signal in signals),
        *((record.offset_hz, None, record) for record in extras),
    ]
    for offset_hz, signal, record in sorted(rows, key=lambda row: row[0]):
        is_right = signal and record and signal.modulation == record.modulation
        mark, colour = ("✓", "green") if is_right else ("✗", "red")
        table.add_row(
            f"{(centre_hz + offset_hz) / 1e6:.4f}",
            f"{signal.snr_db:.0f}" if signal else "",
            Text(signal.modulation, "bold") if signal else Text("nothing", "dim"),
            *_measures(signal),
            Text(f"  {mark}", colour),
            Text(record.modulation if record else "missed", f"bold {colour}"),
            *_measures(record),
            _confidence(record),
        )
    return table


def _measures(emission: "Signal | Record | None") -> tuple[str, str]:
    if emission is None:
        return "", ""
    rate_hz = emission.symbol_rate_hz
    return f"{emission.bandwidth_hz / 1e3:.1f}", f"{rate_hz:,.0f}" if rate_hz else ""


def _confidence(record: Record | None) -> str:
    return cells(record)["Conf."] if record else ""
