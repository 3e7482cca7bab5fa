"""Ending a live command on Ctrl-C or SIGTERM: in good order if it can be, and always soon."""

import os
import select
import signal
import sys
import threading

from dycocl.cli.messages import complain

GRACE_S = 10.0


def interrupt_on_signal() -> None:
    """The first signal raises KeyboardInterrupt, and leaves GRACE_S for the last records.

    Later ones do nothing, since `timeout` and impatient fingers send several.
    """
    deadline = threading.Timer(GRACE_S, _give_up)
    deadline.daemon = True
    first = threading.Lock()

    def interrupt(*_: object) -> None:
        if first.acquire(blocking=False):
            deadline.start()
            raise KeyboardInterrupt

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, interrupt)


def _give_up() -> None:
    if select.select([], [sys.stderr], [], 0)[1]:  # it may lead to the same reader
        complain(f"the last records are not out after {GRACE_S:g} s; is the output being read?")
    os._exit(1)  # a normal exit would wait for the reader too
