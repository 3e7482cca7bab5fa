"""A flowgraph's program, ended from outside."""

import json
import signal
import subprocess
import sys

import pytest

pytest.importorskip("gnuradio.gr")

# The source never ends, and its signal is on the air throughout. Companion's programs handle
# SIGTERM like this; Ctrl-C is left to `wait`.
PROGRAM = """
import signal, sys, threading, time
from gnuradio import blocks, dycocl, gr

flowgraph, heard = gr.top_block(), blocks.message_debug()
source, throttle = blocks.file_source(8, "in.cf32", True), blocks.throttle(8, 1e6)
monitor, log = dycocl.monitor(1e6, live=True), dycocl.emission_sink("log.jsonl")
flowgraph.connect(source, throttle, monitor)
flowgraph.connect(throttle, dycocl.classifier(hop=65536), blocks.file_sink(8, "out.cf32"))
flowgraph.msg_connect(monitor, "emissions", log, "emissions")
flowgraph.msg_connect(monitor, "emissions", heard, "store")

def end(*_):
    flowgraph.stop()
    flowgraph.wait()
    sys.exit(0)

signal.signal(signal.SIGTERM, end)
signal.signal(signal.SIGINT, signal.default_int_handler)
flowgraph.start()
while not heard.num_messages():
    time.sleep(0.05)
threading.Timer(0.3, print, ["on air"]).start()
flowgraph.wait()
"""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_what_is_on_the_air_is_logged_and_every_file_is_whole(signals, tmp_path, number):
    samples = signals.psk(4, 200_000, 20) + signals.noise(200_000, 0.1)
    samples.tofile(tmp_path / "in.cf32")
    command, pipe = [sys.executable, "-uc", PROGRAM], subprocess.PIPE
    with subprocess.Popen(command, cwd=tmp_path, stdout=pipe, stderr=pipe, text=True) as process:
        try:
            assert process.stdout.readline() == "on air\n"
            process.send_signal(number)
            assert process.communicate(timeout=60) == ("", "") and process.returncode == 0
        finally:
            process.kill()
    (line,) = (tmp_path / "log.jsonl").read_text().splitlines()
    assert json.loads(line)["modulation"] == "QPSK"
    passed = (tmp_path / "out.cf32").read_bytes()
    assert passed and len(passed) % 8 == 0 and samples.tobytes().startswith(passed[:1_600_000])
