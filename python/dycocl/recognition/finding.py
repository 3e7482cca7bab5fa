"""What recognition made of one emission."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from dycocl.classes import CARRIER, NOISE, OFDM
from dycocl.model.taught import Signature
from dycocl.recognition.pulse_timing import MOST_SAMPLES, amplitude_rhythm, frequency_rhythm
from dycocl.spectrum import Baseband, Emission

# A cycle line in these is a pitch, a pilot or a packet rate.
WITHOUT_SYMBOL_CLOCK = (NOISE, CARRIER, OFDM, "CSS", "FM", "AM", "SSB")
LINEAR = ("BPSK", "QPSK", "8PSK", "16QAM", "64QAM")


@dataclass(frozen=True)
class Finding:
    modulation: str
    confidence: float
    chances: dict[str, float]  # by class; only the answer's where a test overruled the network
    bandwidth_hz: float
    symbol_rate_hz: float | None
    embedding: NDArray[np.float32]  # [48], at any scale
    opening: Baseband | None  # the emission's first samples

    @classmethod
    def of(
        cls,
        emission: Emission,
        modulation: str,
        confidence: float,
        chances: dict[str, float],
        embedding: NDArray[np.float32],
    ) -> "Finding":
        opening = None
        for first in emission.stretches[:1]:
            samples = first.active_samples[:MOST_SAMPLES].copy()
            opening = replace(first, samples=samples, active=slice(None))
        has_clock = modulation not in WITHOUT_SYMBOL_CLOCK
        rate = emission.measure_symbol_rate(modulation in LINEAR) if has_clock else None
        return cls(modulation, confidence, chances, emission.bandwidth_hz, rate, embedding, opening)

    @cached_property
    def signature(self) -> Signature:
        """Worked out only when something is taught, since the rhythm takes a while."""
        rhythm, shift_hz = None, 0.0
        if self.opening and self.modulation == "OOK":
            rhythm = amplitude_rhythm(self.opening)
        elif self.opening and self.modulation == "2FSK":
            rhythm, shift_hz = frequency_rhythm(self.opening)
        direction = self.embedding / (np.linalg.norm(self.embedding) + 1e-12)
        return Signature(
            modulation=self.modulation,
            embedding=tuple(direction.astype(float).round(3).tolist()),
            bandwidth_hz=self.bandwidth_hz,
            symbol_rate_hz=self.symbol_rate_hz,
            tone_shift_hz=shift_hz or None,
            rhythm=rhythm,
        )
