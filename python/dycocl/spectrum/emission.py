"""What the detector knows of one emission, before anything names it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from dycocl.spectrum.symbol_rate import symbol_rate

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
    stretches: tuple[Baseband, ...]  # in time order; bounded however long the emission lasts
    # A steady, wide rise of the floor: a signal, or only the noise in the receiver's passband.
    plateau: bool = False
    # A plateau that other emissions stand on. Its stretches hold them too, so only a test that
    # they cannot pass, such as for a cyclic prefix, should name it.
    backdrop: bool = False
    # Live only: ids that had a "start", proved to be parts of this emission, and get no "end".
    replaces: tuple[int, ...] = ()

    @cached_property
    def symbol_rate_hz(self) -> float | None:
        """Measured when first asked for, since that takes longer than all the rest."""
        return self.measure_symbol_rate()

    def measure_symbol_rate(self, is_linear: bool = False) -> float | None:
        """In Hz. It is several times quicker for a signal that is known to be PSK or QAM."""
        if self.backdrop or not self.stretches:
            return None
        first = self.stretches[0]
        rate = symbol_rate(
            first.active_samples, self.bandwidth_hz / first.sample_rate_hz, is_linear
        )
        return rate and rate * first.sample_rate_hz
