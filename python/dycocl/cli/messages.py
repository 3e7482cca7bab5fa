"""What commands say beside their results, and what they do when nobody listens."""

import os
import sys

from dycocl.errors import DycoclError
from dycocl.report.text import printable


def complain(problem: Exception | str) -> None:
    print(f"gr-dycocl: {printable(str(problem))}", file=sys.stderr)


def flush_output(text: str = "") -> bool:
    """Write out `text` and whatever waits before it. False if the pipe's reader has left."""
    try:
        print(text, end="", flush=True)
    except OSError as error:
        discard_output()
        if isinstance(error, BrokenPipeError):
            return False
        raise DycoclError(f"cannot write standard output: {error.strerror}") from error
    return True


def discard_output() -> None:
    """For once standard output has failed, or Python's last flush would meet the failure again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
