"""`gr-dycocl companion`: GNU Radio Companion with this project's blocks in it."""

import os
import site
import sys
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

from dycocl.errors import DycoclError
from dycocl.installation.layout import PACKAGE_ROOT, data_folders, gnuradio_program

EXAMPLE = "tag_a_channel.grc"


def companion(
    flowgraph: Annotated[
        Path | None,
        typer.Argument(
            metavar="[FILE.grc]",
            help="The flowgraph to open; by default, an example.",
            exists=True,
            dir_okay=False,
            show_default=False,
        ),
    ] = None,
    compile_only: Annotated[
        bool,
        typer.Option("--compile", help="Open no window: write it as Python, here, with grcc."),
    ] = False,
) -> None:
    """Open GNU Radio Companion with the blocks in it."""
    try:
        import_module("gnuradio.gr")
    except ImportError as error:
        raise DycoclError(
            "Companion needs GNU Radio in this Python; see `gr-dycocl doctor`"
        ) from error
    program = gnuradio_program("grcc" if compile_only else "gnuradio-companion")
    has_desktop = sys.platform != "linux" or os.getenv("DISPLAY") or os.getenv("WAYLAND_DISPLAY")
    if not (compile_only or has_desktop):
        raise DycoclError("GNU Radio Companion needs a desktop, and DISPLAY is not set")
    folders = data_folders()
    _extend("GRC_BLOCKS_PATH", folders.blocks)
    # A system's folder in PYTHONPATH would put all its packages before a virtual environment's.
    if PACKAGE_ROOT not in (Path(folder).resolve() for folder in site.getsitepackages()):
        _extend("PYTHONPATH", PACKAGE_ROOT)
    # Companion runs flowgraphs with its own interpreter, which must be the one that has torch.
    os.execv(
        sys.executable, [sys.executable, program, str(flowgraph or folders.examples / EXAMPLE)]
    )


def _extend(variable: str, folder: Path) -> None:
    os.environ[variable] = os.pathsep.join(filter(None, (os.environ.get(variable), str(folder))))
