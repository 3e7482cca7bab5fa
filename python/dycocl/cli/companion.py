"""`gr-dycocl companion`: GNU Radio Companion with this project's blocks in it."""

import os
import shutil
import sys
from pathlib import Path
from typing import Annotated

import typer

from dycocl.errors import DycoclError

EXAMPLE = "tag_a_channel.grc"
# The folders of block definitions and of examples: in a checkout, and under an install's prefix.
_LAYOUTS = (("grc", "examples"), ("share/gnuradio/grc/blocks", "share/gnuradio/examples/dycocl"))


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
) -> None:
    """Open GNU Radio Companion with the blocks in it."""
    program = shutil.which("gnuradio-companion")
    if not program:
        raise DycoclError("gnuradio-companion is not on PATH; install GNU Radio 3.10")
    if sys.platform == "linux" and not (os.getenv("DISPLAY") or os.getenv("WAYLAND_DISPLAY")):
        raise DycoclError("GNU Radio Companion needs a desktop, and DISPLAY is not set")
    package_root = Path(__file__).resolve().parents[2]
    blocks, examples = _data_folders(package_root)
    for name, folder in (("GRC_BLOCKS_PATH", blocks), ("PYTHONPATH", package_root)):
        os.environ[name] = os.pathsep.join(filter(None, (os.environ.get(name), str(folder))))
    # Companion runs flowgraphs with its own interpreter, which must be the one that has torch.
    os.execv(sys.executable, [sys.executable, program, str(flowgraph or examples / EXAMPLE)])


def _data_folders(package_root: Path) -> tuple[Path, Path]:
    for parent in package_root.parents:
        for blocks, examples in _LAYOUTS:
            if (parent / examples / EXAMPLE).is_file():
                return parent / blocks, parent / examples
    raise DycoclError("the block definitions and examples are missing; install gr-dycocl again")
