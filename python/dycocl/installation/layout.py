"""Finding what lies outside the Python package, whichever way it was installed."""

import os
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

from dycocl.errors import DycoclError

PACKAGE_ROOT = Path(__file__).resolve().parents[2]  # the folder that holds `dycocl`
MARK = "dycocl_classifier.block.yml"


class DataFolders(NamedTuple):
    blocks: Path
    examples: Path
    recipes: Path


_IN_CHECKOUT = ("grc", "examples", "recipes")
_UNDER_PREFIX = (
    "share/gnuradio/grc/blocks",
    "share/gnuradio/examples/dycocl",
    "share/gnuradio/examples/dycocl/recipes",
)


def data_folders() -> DataFolders:
    # CMake's GR_PYTHON_DIR may lie outside the prefix, but the command never does.
    for parent in (*PACKAGE_ROOT.parents, *Path(sys.argv[0]).resolve().parents):
        for names in (_IN_CHECKOUT, _UNDER_PREFIX):
            folders = DataFolders(*(parent / name for name in names))
            if (folders.blocks / MARK).is_file():
                return folders
    raise DycoclError("the block definitions and examples are missing; install gr-dycocl again")


def gnuradio_program(name: str) -> str:
    """The one beside this Python, as in a conda environment that is not active, or else PATH's."""
    folders = [str(Path(sys.base_prefix, "bin")), *os.get_exec_path()]
    program = shutil.which(name, path=os.pathsep.join(folders))
    if not program:
        raise DycoclError(f"{name} is not on PATH; install GNU Radio 3.10")
    return program
