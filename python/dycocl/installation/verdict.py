"""What a check concludes, and the cures that several checks share."""

import shlex
import sys
from typing import Literal, NamedTuple


class Verdict(NamedTuple):
    """A `note` tells of an optional part that is absent. A `fault` makes some job fail."""

    status: Literal["ok", "note", "fault"]
    text: str
    cure: str = ""


def pip_install(*arguments: str) -> str:
    return shlex.join([sys.executable, "-m", "pip", "install", *arguments])


def system_install(debian: str, conda: str) -> str:
    return f"sudo apt-get install {debian}    (or: conda install -c conda-forge {conda})"
