"""What commands say beside their results."""

import sys

from dycocl.report.terminal import printable


def complain(problem: Exception | str) -> None:
    print(f"gr-dycocl: {printable(str(problem))}", file=sys.stderr)
