"""Options that several commands share."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dycocl.errors import DycoclError, ModelError
from dycocl.units import parse_hz

if TYPE_CHECKING:
    from dycocl.captures import Capture

OpenCapture = Callable[[str | Path], "Capture"]
DATA_HELP = "A RadioML file, or a generated set: replica or manner-2018."


def _hertz(text: str) -> float:
    try:
        return parse_hz(text)
    except ValueError as error:
        raise typer.BadParameter(str(error)) from error


Rate = Annotated[
    float | None,
    typer.Option("--rate", parser=_hertz, metavar="HZ", help="Sample rate, such as 2.4M."),
]
Freq = Annotated[
    float | None,
    typer.Option("--freq", parser=_hertz, metavar="HZ", help="Centre frequency, such as 433.92M."),
]
Format = Annotated[
    str | None,
    typer.Option("--format", metavar="TYPE", help="Sample format: cu8, cs8, cs16, cf32."),
]
Channel = Annotated[
    int | None,
    typer.Option("--channel", metavar="N", min=0, help="Which of several channels; 0 by default."),
]
Model = Annotated[
    str,
    typer.Option("--model", metavar="FILE", help="A model file, instead of the shipped one."),
]
Device = Annotated[
    str, typer.Option("--device", metavar="NAME", help="auto (CUDA when present), cpu or cuda.")
]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the output if it exists.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]


def capture_opener(
    rate: float | None, freq: float | None, sample_format: str | None, channel: int | None
) -> OpenCapture:
    """`open_capture` under the options that override a recording. It can be pickled."""
    from dycocl.captures import open_capture

    return partial(
        open_capture,
        sample_rate_hz=rate,
        centre_hz=freq,
        sample_format=sample_format,
        channel=channel,
    )


def parse_interval(option: str, text: str, parse: Callable[[str], float]) -> tuple[float, float]:
    with suppress(ValueError):
        low, high = (parse(part.strip()) for part in text.split(":"))
        if low < high:
            return low, high
    raise DycoclError(f"{option} takes LOW:HIGH, with the lower value first, not {text!r}")


def check_output(path: Path, may_replace: bool) -> None:
    if path.is_dir():
        raise ModelError(f"{path} is a folder; give --output a file name")
    if path.exists() and not may_replace:
        raise ModelError(f"{path} exists; choose another --output, or give --overwrite")
