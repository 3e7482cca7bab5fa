"""`gr-dycocl watch`: the emissions in a band, live from a radio or a pipe."""

import math
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console
from rich.live import Live

from dycocl.cli.messages import discard_output
from dycocl.cli.options import Device, Format, Freq, Json, Model, Rate, parse_interval
from dycocl.cli.stopping import interrupt_on_signal
from dycocl.errors import CaptureError
from dycocl.recognition.record import Record
from dycocl.report.live import LiveTable, plain_line
from dycocl.report.shedding import SheddingLog
from dycocl.report.terminal import json_line
from dycocl.schedule import Schedule, centres_covering
from dycocl.tuning import Tuning
from dycocl.units import format_hz, parse_hz

if TYPE_CHECKING:
    from dycocl.captures.pipe import Pipe
    from dycocl.captures.receiver import Radio, Receiver
    from dycocl.recognition.band_monitor import BandMonitor

DEFAULT_RATE_HZ = 2.4e6  # the most that an RTL-SDR delivers without loss

Source = Annotated[
    str,
    typer.Argument(
        metavar="SOURCE",
        help="A SoapySDR driver such as rtlsdr or driver=hackrf,serial=1; rtl_tcp://HOST:PORT;"
        " or - for standard input.",
        show_default=False,
    ),
]
Range = Annotated[
    str | None,
    typer.Option("--range", metavar="LOW:HIGH", help="Step through a range, such as 430M:440M."),
]
Gain = Annotated[
    float | None, typer.Option(metavar="DB", help="The radio's gain.", show_default="automatic")
]
Dwell = Annotated[float, typer.Option(metavar="SECONDS", min=0.1, help="Time at each step.")]
Settle = Annotated[
    float, typer.Option(metavar="SECONDS", min=0, help="Time left out after each retune.")
]


def watch(
    source: Source,
    freq: Freq = None,
    span: Range = None,
    rate: Rate = None,
    gain: Gain = None,
    sample_format: Format = None,
    dwell: Dwell = Schedule.dwell_s,
    settle: Settle = Schedule.settle_s,
    model: Model = "",
    device: Device = "auto",
    as_json: Json = False,
) -> None:
    """List the emissions in a band, live. A radio's rate is 2.4M unless --rate says otherwise."""
    from dycocl.captures.pipe import Pipe
    from dycocl.captures.receiver import Receiver

    if not all(map(math.isfinite, (gain or 0, dwell, settle))):
        raise CaptureError("--gain, --dwell and --settle must be finite numbers")
    stream: Pipe | Receiver
    if source == "-":
        if span or gain is not None:
            raise CaptureError("a pipe cannot be tuned, so --range and --gain do not apply")
        stream = Pipe(sys.stdin.buffer, sample_format, rate, freq)
    else:
        if sample_format:
            raise CaptureError("a radio has its own sample format, so --format does not apply")
        if rate is not None and rate < 1:
            raise CaptureError("give a positive --rate")
        rate = rate or DEFAULT_RATE_HZ
        open_radio = partial(_radio_opener(source), rate, gain)
        stream = Receiver(open_radio, Schedule(_centres(freq, span, rate), dwell, settle), _say)

    from dycocl.recognition.band_monitor import BandMonitor  # imports torch

    monitor = BandMonitor(model=model, device=device, live=True, warn=_say)
    try:
        interrupt_on_signal()
        _run(stream, monitor, as_json)
    except KeyboardInterrupt:
        pass
    except BrokenPipeError:
        discard_output()


def _radio_opener(source: str) -> Callable[[float, float | None], "Radio"]:
    from dycocl.captures.rtl_tcp import SCHEME, RtlTcpRadio

    if source.startswith(SCHEME):
        return partial(RtlTcpRadio, source)
    # Without a driver's name SoapySDR tries every driver, and some of them search the network.
    arguments = source if re.search(r"(^|,)\s*driver=\w", source) else f"driver={source}"
    if arguments != source and not re.fullmatch(r"\w+(,.*)?", source):
        if Path(source).exists():
            raise CaptureError(f"{source} is a file; use `scan`, or give it to `watch -`")
        raise CaptureError(f"{source!r} is not a SoapySDR driver, {SCHEME}HOST:PORT or -")
    os.environ["GR_CONF_LOG_LOG_FILE"] = "stderr"  # GNU Radio would log among the records
    try:
        from gnuradio.dycocl._soapy import SoapyRadio
    except ImportError as error:
        raise CaptureError(f"a SoapySDR device needs GNU Radio 3.10: {error}") from error
    return partial(SoapyRadio, arguments)


def _centres(centre_hz: float | None, span: str | None, rate_hz: float) -> list[float | None]:
    if span is None:
        return [centre_hz]
    if centre_hz is not None:
        raise CaptureError("give --freq or --range, not both")
    return [*centres_covering(*parse_interval("--range", span, parse_hz), rate_hz)]


def _run(stream: "Pipe | Receiver", monitor: "BandMonitor", as_json: bool) -> None:
    from dycocl.recognition.worker import MonitorWorker

    table, shedding = LiveTable(), SheddingLog(_say, "samples")
    with closing(stream.pieces()) as pieces:
        first = next(pieces)  # a missing radio is reported before a table is drawn
        with (
            _output(table, as_json) as publish,
            closing(MonitorWorker(monitor, publish, overload="drop")) as worker,
        ):
            try:
                for samples, tuning in chain([first], pieces):
                    if stream.can_wait:
                        worker.drain()
                    if tuning:
                        worker.retune(tuning)
                        table.status = _describe(tuning) if len(samples) else "Tuning..."
                    worker.feed(samples)
                    shedding.add(worker.shed_samples - shedding.count)
            finally:
                shedding.report()


@contextmanager
def _output(table: LiveTable, as_json: bool) -> Iterator[Callable[[list[Record]], None]]:
    def print_lines(records: list[Record]) -> None:
        for record in records:
            if as_json or record.state == "end":
                print(json_line(record) if as_json else plain_line(record), flush=True)

    console = Console()
    if as_json or not console.is_interactive:
        yield print_lines
    else:
        with Live(table, console=console, redirect_stderr=sys.stderr.isatty()):
            yield table.add


def _describe(tuning: Tuning) -> str:
    centre = "" if tuning.centre_hz is None else f" around {format_hz(tuning.centre_hz)}"
    return f"Watching {format_hz(tuning.sample_rate_hz)}{centre}. Ctrl-C ends."


def _say(line: str) -> None:
    print(line, file=sys.stderr)
