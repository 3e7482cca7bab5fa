import _thread
import os
import select
import signal
import threading
import time

import numpy as np
import pytest

from dycocl.captures import open_capture
from dycocl.captures.pipe import Pipe
from dycocl.errors import CaptureError
from dycocl.tuning import Tuning

RAMP = np.arange(1007).astype(np.complex64)


def piped(data):
    """Written a few bytes at a time, so that writes end inside samples."""
    reading, writing = os.pipe()

    def write():
        with os.fdopen(writing, "wb", buffering=0) as stream:
            for start in range(0, len(data), 13):
                stream.write(data[start : start + 13])

    threading.Thread(target=write).start()
    return os.fdopen(reading, "rb")


def test_a_pipe_gives_every_whole_sample_and_the_time():
    with piped(RAMP.tobytes() + b"cut") as stream:
        first, *rest = pieces = list(Pipe(stream, "cf32", 1e4, 433e6).pieces())
    np.testing.assert_array_equal(np.concatenate([piece.samples for piece in pieces]), RAMP)
    assert first.tuning.centre_hz == 433e6
    assert first.tuning.utc
    assert not any(piece.tuning for piece in rest)


@pytest.mark.parametrize(("rate_hz", "can_wait"), [(1.0, True), (1e9, False)])
def test_only_a_writer_that_outruns_real_time_can_wait(rate_hz, can_wait):
    with piped(RAMP.tobytes()) as stream:
        pipe = Pipe(stream, "cf32", rate_hz)
        list(pipe.pieces())
    assert pipe.can_wait == can_wait


@pytest.mark.parametrize(
    "read",
    [
        lambda stdin: list(Pipe(stdin.buffer, "cu8", 1e6).pieces()),
        lambda stdin: open_capture("-", sample_format="cu8", sample_rate_hz=1e6),
    ],
    ids=["watch", "scan"],
)
def test_a_signal_that_comes_with_a_stalling_pipes_last_bytes_is_obeyed(read, monkeypatch, request):
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's job ignores it
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, earlier))
    reading, writing = os.pipe()
    has_ended, was_in_time = threading.Event(), []

    def write():
        os.write(writing, bytes(2))
        while select.select([reading], [], [], 0)[0]:  # until the reader is at work
            time.sleep(0.001)
        _thread.interrupt_main()  # like a signal that falls between two system calls
        os.write(writing, bytes(2))
        was_in_time.append(has_ended.wait(10))
        os.close(writing)

    writer = threading.Thread(target=write)
    with os.fdopen(reading) as stdin:
        monkeypatch.setattr("sys.stdin", stdin)
        writer.start()
        with pytest.raises(KeyboardInterrupt):
            read(stdin)
        has_ended.set()
        writer.join()
    assert was_in_time == [True]


def test_a_redirected_file_can_always_wait_and_has_no_time(tmp_path):
    RAMP.tofile(tmp_path / "ramp")
    with (tmp_path / "ramp").open("rb") as stream:
        pipe = Pipe(stream, "cf32", 1e8)
        assert [piece.tuning for piece in pipe.pieces()] == [Tuning(1e8)]
    assert pipe.can_wait


@pytest.mark.parametrize(
    ("data", "sample_format", "message"),
    [
        (b"", "cu8", "ended before its first sample"),
        (b"RIFF....WAVE", "cu8", "standard input is a WAV"),
        (b"", None, "give --format"),
    ],
)
def test_faults(data, sample_format, message):
    with piped(data) as stream, pytest.raises(CaptureError, match=message):
        list(Pipe(stream, sample_format, 1e3).pieces())
