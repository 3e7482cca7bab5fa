"""Finding OFDM that is wider than the receiver, such as LTE or DVB-T on a small dongle.

Such a signal has no edges in time or frequency, so the detector takes it for the noise floor.
"""

from concurrent.futures import Future
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from dycocl.recognition.cyclic_prefix import LONGEST_SPAN, has_cyclic_prefix
from dycocl.recognition.runtime.cores import core_pool
from dycocl.spectrum import Baseband, Emission
from dycocl.spectrum.arrays import finite

PROBE_ID = -1  # apart from the detector's ids
PERIOD = 1 << 22  # samples from one look to the next
VERDICT_AT = 1 << 19  # samples into a period, unless live; until then another core does the look
PARTS = 4  # of the band, all of which must show the prefix
WIDE_SHARE = 0.5  # an OFDM emission this wide is the same signal, already reported


class FullBandProbe:
    """Looks at the first `LONGEST_SPAN` samples of every `PERIOD`; driven like a `Detector`."""

    def __init__(self, sample_rate_hz: float, live: bool) -> None:
        self._sample_rate_hz = sample_rate_hz
        self._live = live
        self._verdict_at = LONGEST_SPAN if live else VERDICT_AT
        self.reset()

    def reset(self) -> None:
        """Forget the stream. Samples count from 0 again."""
        self._position = 0
        self._window = np.empty(LONGEST_SPAN, np.complex64)  # anew, as a look may be reading it
        self._has_prefix: Future[bool] | None = None  # of the look that is under way
        self._open: Emission | None = None
        self._covered_until = 0  # a look that starts before this sample may repeat an emission

    @property
    def samples_wanted(self) -> int:
        """The most that `process` takes at once: up to the next step of a look."""
        phase = self._position % PERIOD
        steps = LONGEST_SPAN, self._verdict_at, PERIOD
        return min(step for step in steps if step > phase) - phase

    def note(self, ofdm: Emission) -> None:
        """Take note of an emission that has been named OFDM."""
        if ofdm.id != PROBE_ID and ofdm.bandwidth_hz >= WIDE_SHARE * self._sample_rate_hz:
            stop = ofdm.sample_start + ofdm.sample_count
            self._covered_until = max(self._covered_until, stop + PERIOD)

    def repeats(self, emission: Emission) -> bool:
        """Whether it is one of the probe's own, and the same signal as one that was noted."""
        return emission.id == PROBE_ID and emission.sample_start < self._covered_until

    def process(self, samples: NDArray[np.complex64]) -> list[Emission]:
        phase = self._position % PERIOD
        self._position += len(samples)
        if phase < LONGEST_SPAN:
            self._window[phase : phase + len(samples)] = samples
            if phase + len(samples) == LONGEST_SPAN:
                self._look()
        return self._verdict() if phase + len(samples) == self._verdict_at else []

    def flush(self) -> list[Emission]:
        """End the stream. What was noted holds until `reset`."""
        if 0 < self._position < LONGEST_SPAN:
            self._look()
        return self._verdict() + self._close(self._position)

    def _look(self) -> None:
        window = self._window[: self._position]
        window[:] = finite(window)
        self._has_prefix = core_pool().submit(has_cyclic_prefix, window, PARTS)

    def _verdict(self) -> list[Emission]:
        has_prefix, self._has_prefix = self._has_prefix, None
        if has_prefix is None:
            return []
        start, window = self._position // PERIOD * PERIOD, self._window[: self._position]
        count = len(window)
        if not has_prefix.result():
            return self._close(start)
        self._open = self._open or Emission(
            id=PROBE_ID,
            state="update",
            sample_start=start,
            sample_count=count,
            offset_hz=0.0,
            bandwidth_hz=self._sample_rate_hz,
            power_dbfs=float(10 * np.log10(window.astype(np.complex128).var())),
            snr_db=None,
            stretches=(Baseband(window.copy(), self._sample_rate_hz, start, slice(0, count)),),
            backdrop=True,
        )
        self._open = replace(self._open, sample_count=start + count - self._open.sample_start)
        return [self._open] if self._live else []

    def _close(self, stop: int) -> list[Emission]:
        ended, self._open = self._open, None
        if not ended:
            return []
        return [replace(ended, state="end", sample_count=stop - ended.sample_start)]
