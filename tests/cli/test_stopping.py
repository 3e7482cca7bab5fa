import subprocess
import sys

import pytest

PROGRAM = """
import signal
from dycocl.cli import stopping

stopping.GRACE_S = {grace_s}
try:
    stopping.interrupt_on_signal()
    signal.raise_signal(signal.SIGTERM)
except KeyboardInterrupt:
    signal.raise_signal(signal.SIGTERM)
    signal.raise_signal(signal.SIGINT)
    print("x" * {size})
"""


@pytest.mark.parametrize(
    ("size", "grace_s", "status"), [(1, 60, 0), (1 << 22, 0.2, 1)], ids=["fits", "blocks"]
)
def test_later_signals_cut_nothing_short_and_an_unread_pipe_is_no_hang(size, grace_s, status):
    command = [sys.executable, "-c", PROGRAM.format(size=size, grace_s=grace_s)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.wait(30) == status
        assert (b"is the output being read" in process.stderr.read()) == bool(status)
        assert process.stdout.read(1) == b"x"
