"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from dycocl.errors import ModelError
from dycocl.units import parse_hz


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


def check_output(path: Path, may_replace: bool) -> None:
    if path.is_dir():
        raise ModelError(f"{path} is a folder; give --output a file name")
    if path.exists() and not may_replace:
        raise ModelError(f"{path} exists; choose another --output, or give --overwrite")
