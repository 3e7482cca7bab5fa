"""Samples that another program writes to standard input."""

import os
import stat
import time
from collections.abc import Generator
from datetime import datetime, timezone
from typing import BinaryIO

from dycocl.captures.formats import require_format_and_rate
from dycocl.captures.piece import Piece, live_piece_samples
from dycocl.captures.signatures import HEAD_BYTES, require_bare_samples
from dycocl.captures.source import read_fully
from dycocl.errors import CaptureError
from dycocl.tuning import Tuning


class Pipe:
    """A buffered byte stream of bare samples: a pipe from a radio, or a redirected file."""

    def __init__(
        self,
        stream: BinaryIO,
        sample_format: str | None,
        sample_rate_hz: float | None,
        centre_hz: float | None = None,
    ) -> None:
        if stream.isatty():
            raise CaptureError("standard input is a terminal; pipe samples into it")
        self._stream = stream
        self._format, rate_hz = require_format_and_rate(sample_format, sample_rate_hz)
        self._is_file = stat.S_ISREG(os.fstat(stream.fileno()).st_mode)
        self._due_s = 0.0  # when a radio would have sent what has been read, on the monotonic clock
        self.tuning = Tuning(rate_hz, centre_hz)

    @property
    def can_wait(self) -> bool:
        """Whether a pause loses nothing: so for a file, and a writer that outruns real time."""
        return self._is_file or time.monotonic() < self._due_s

    def pieces(self) -> Generator[Piece, None, None]:
        """Every sample until the stream ends."""
        rate_hz, width = self.tuning.sample_rate_hz, self._format.bytes_per_sample
        size = max(live_piece_samples(rate_hz) * width, HEAD_BYTES)
        data = read_fully(self._stream, size)
        if len(data) < width:
            raise CaptureError("standard input ended before its first sample")
        try:
            require_bare_samples(data[:HEAD_BYTES])
        except CaptureError as error:
            raise CaptureError(f"standard input {error}") from error
        utc = None if self._is_file else datetime.now(timezone.utc)
        tuning: Tuning | None = Tuning(rate_hz, self.tuning.centre_hz, utc)
        self._due_s = time.monotonic()
        while data:
            self._due_s += len(data) / width / rate_hz
            yield Piece(self._format.decode(data), tuning)
            data, tuning = read_fully(self._stream, size), None
