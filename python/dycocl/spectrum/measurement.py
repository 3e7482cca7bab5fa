"""Turning a track and its stretches into an emission."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from dycocl.spectrum.emission import Baseband, Emission, State
from dycocl.spectrum.recording import Stretch
from dycocl.spectrum.spectrogram import Spectrogram
from dycocl.spectrum.tracking import Track
from dycocl.spectrum.transform import NOISE_BINS

_BACKDROP_SHARE = 0.05  # of a plateau's energy, in the signals that stand on it
_ON_SHARE = 0.05  # of a strong signal's power; its own filter rings below that
_LEAST_SAMPLES = 8  # of baseband, between edges that are believed


def measure(
    track: Track, state: State, stretches: list[Stretch], spectrogram: Spectrogram
) -> Emission:
    basebands = [s.baseband(spectrogram, track.band.centre) for s in stretches if s.pieces]
    start, stop = spectrogram.samples_of(track.start, track.stop)
    mean_power = track.energy[track.band.bins].sum() / (track.stop - track.start)
    energy = mean_power * (stop - start)
    if basebands and not track.plateau:
        noise = track.noise * float((stretches[0].channel.response ** 2).sum())
        threshold = noise + max(min(noise, mean_power / 2), mean_power * _ON_SHARE)
        start, stop = _sharpen(start, stop, basebands[0], threshold, spectrogram)
    power = energy / ((stop - start) * track.on_cells / (track.stop - track.start))

    basebands = [_with_active(b, start, stop, spectrogram.sample_rate_hz) for b in basebands]
    basebands = [b for b in basebands if b.active.stop > b.active.start]
    width = max(track.band.own_width, NOISE_BINS)
    backdrop = bool(track.hosted > _BACKDROP_SHARE * track.total)
    return Emission(
        id=track.id,
        state=state,
        sample_start=start,
        sample_count=stop - start,
        offset_hz=(track.band.centre - spectrogram.dc) * spectrogram.bin_hz,
        bandwidth_hz=width * spectrogram.bin_hz,
        power_dbfs=float(10 * np.log10(power)),
        snr_db=None if backdrop else float(10 * np.log10(power / (track.noise * width))),
        stretches=tuple(basebands),
        plateau=track.plateau,
        backdrop=backdrop,
        replaces=tuple(track.replaces),
    )


def _sharpen(
    start: int, stop: int, baseband: Baseband, threshold: float, spectrogram: Spectrogram
) -> tuple[int, int]:
    """Move each edge that the baseband holds to where the power crosses `threshold` for good."""
    step = spectrogram.sample_rate_hz / baseband.sample_rate_hz
    cell = int(spectrogram.cell_samples / step)
    first, last = (int((edge - baseband.sample_start) / step) for edge in (start, stop))
    count = len(baseband.samples)
    if first < 0:
        return start, stop

    def surplus(low: int, high: int) -> NDArray[np.float64]:
        power = np.abs(baseband.samples[low:high]).astype(np.float64) ** 2
        return np.append(0, np.cumsum(power - threshold))

    # An edge lies within the outermost cell, or just beside it.
    inward, outward = 3 * cell // 2, 3 * cell // 4
    if last <= count:
        low = max(last - inward, first)
        last = low + int(surplus(low, last + outward).argmax())
    low = max(first - outward, 0)
    first = low + int(surplus(low, min(first + inward, last)).argmin())
    if last - first < _LEAST_SAMPLES:
        return start, stop
    # The filter rounds off the two ends of the stream, where no edge is.
    if first > _LEAST_SAMPLES // 2:
        start = baseband.sample_start + round(first * step)
    if last < count - _LEAST_SAMPLES // 2:
        stop = baseband.sample_start + round(last * step)
    return start, stop


def _with_active(baseband: Baseband, start: int, stop: int, input_rate_hz: float) -> Baseband:
    ratio, count = baseband.sample_rate_hz / input_rate_hz, len(baseband.samples)
    low, high = (
        min(max(round((edge - baseband.sample_start) * ratio), 0), count) for edge in (start, stop)
    )
    return replace(baseband, active=slice(low, high))
