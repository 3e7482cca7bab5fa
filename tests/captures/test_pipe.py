import os
import threading

import numpy as np
import pytest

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
