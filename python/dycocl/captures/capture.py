"""A recording, read piece by piece."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dycocl.captures.formats import SampleFormat
from dycocl.errors import CaptureError
from dycocl.tuning import Tuning

PIECE_SAMPLES = 1 << 18
LIVE_PIECE_S = 0.02  # short beside the delay that a person notices, long beside a call's overhead


def live_piece_samples(sample_rate_hz: float) -> int:
    """A power of two, so that no piece has to wait for the start of a radio's next transfer."""
    return min(1 << int(sample_rate_hz * LIVE_PIECE_S / 2).bit_length(), PIECE_SAMPLES)


class Piece(NamedTuple):
    """Consecutive samples. `tuning` is set where they do not continue the piece before."""

    samples: NDArray[np.complex64]
    tuning: Tuning | None = None


class Extent(NamedTuple):
    """Where the samples taken at one tuning lie in the data file."""

    byte_start: int
    sample_count: int
    tuning: Tuning


@dataclass(frozen=True)
class Capture:
    """A recording of at least one sample. It keeps no file open between readings."""

    data_path: Path
    sample_format: SampleFormat
    extents: tuple[Extent, ...]

    @property
    def sample_rate_hz(self) -> float:
        return self.extents[0].tuning.sample_rate_hz

    @property
    def sample_count(self) -> int:
        return sum(extent.sample_count for extent in self.extents)

    def pieces(self) -> Iterator[Piece]:
        """Every sample in order, at most PIECE_SAMPLES at a time."""
        width = self.sample_format.bytes_per_sample
        try:
            with self.data_path.open("rb") as data:
                for byte_start, sample_count, tuning in self.extents:
                    data.seek(byte_start)
                    for done in range(0, sample_count, PIECE_SAMPLES):
                        size = min(PIECE_SAMPLES, sample_count - done) * width
                        if len(stored := data.read(size)) < size:
                            raise CaptureError(f"{self.data_path}: shrank while it was being read")
                        yield Piece(self.sample_format.decode(stored), None if done else tuning)
        except OSError as error:
            raise CaptureError(f"{self.data_path}: {error.strerror}") from error
