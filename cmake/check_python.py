"""Fail, with the cure, unless this Python has the dependencies and GNU Radio."""

import sys

from dycocl.installation.gnuradio_checks import gnu_radio
from dycocl.installation.library_checks import packages

for check in (gnu_radio, packages):
    status, text, cure = check()
    if status != "ok":
        sys.exit(f"{check.__name__}: {text}\ncure: {cure}")
