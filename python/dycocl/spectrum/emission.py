"""What the detector knows of one emission, before anything names it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

State = Literal["start", "update", "end"]


@dataclass(frozen=True)
class Baseband:
    """An unbroken stretch of one emission: centred, cut free of its neighbours, decimated."""

    samples: NDArray[np.complex64]  # [n], on the input's scale, with any context at both ends
    sample_rate_hz: float
    sample_start: int  # input sample that samples[0] stands for
    active: slice  # the part of `samples` that lies within the emission

    @property
    def active_samples(self) -> NDArray[np.complex64]:
        """[m]: a view of `samples` without the context."""
        return self.samples[self.active]


@dataclass(frozen=True)
class Emission:
    """A box in time and frequency, with what was measured inside it.

    Power and SNR are means over the time that it is on. Pauses count as off from about three
    cells of the spectrogram up (5 ms at 2.4 MS/s); faster keying is averaged in.
    """

    id: int
    state: State
    sample_start: int  # counted in input samples since the last reset
    sample_count: int
    offset_hz: float  # from the input's centre; positive is above it
    bandwidth_hz: float
    power_dbfs: float  # 0 dBFS is a complex tone of magnitude 1
    snr_db: float | None  # signal power over the noise power within `bandwidth_hz`
    symbol_rate_hz: float | None
    stretches: tuple[Baseband, ...]  # in time order; bounded however long the emission lasts
    # A steady, wide rise of the floor: a signal, or only the noise in the receiver's passband.
    plateau: bool = False
    # A plateau that other emissions stand on. Its stretches hold them too, so only a test that
    # they cannot pass, such as for a cyclic prefix, should name it.
    backdrop: bool = False
    # Live only: ids that had a "start", proved to be parts of this emission, and get no "end".
    replaces: tuple[int, ...] = ()
