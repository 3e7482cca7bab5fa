"""What commands say beside their results."""

import sys

from dycocl.report.terminal import printable


def complain(error: Exception) -> None:
    print(f"gr-dycocl: {printable(str(error))}", file=sys.stderr)
