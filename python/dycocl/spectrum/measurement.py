"""Turning a track and its recording into an emission."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from dycocl.spectrum.emission import Baseband, Emission, State
from dycocl.spectrum.extraction import Stretch
from dycocl.spectrum.spectrogram import NOISE_BINS, Spectrogram
from dycocl.spectrum.symbol_rate import symbol_rate
from dycocl.spectrum.tracking import Track

_BACKDROP_SHARE = 0.05
_WINDOW_BINS = 3.0  # the width that a bare tone shows


def measure(
    track: Track, state: State, stretches: list[Stretch], spectrogram: Spectrogram
) -> Emission:
    noise = track.noise
    hop = spectrogram.hop
    start = max(track.start * spectrogram.cell_samples - hop // 2, 0)
    stop = track.stop * spectrogram.cell_samples - hop // 2
    if stop > spectrogram.sample_count - hop:
        stop = spectrogram.sample_count
    energy = track.energy[track.band.bins].sum() * spectrogram.cell_samples
    pauses = (track.stop - track.start - track.on_cells) * spectrogram.cell_samples
    basebands = [_baseband(s, track, spectrogram) for s in stretches]
    if basebands and not track.plateau:
        passed_noise = noise * float((stretches[0].channel.response ** 2).sum())
        mean_power = energy / (stop - start)
        threshold = passed_noise + max(min(passed_noise, mean_power / 2), mean_power / 20)
        start, stop = _sharpen(start, stop, basebands[0], threshold, spectrogram)
    power = energy / max(
        stop - start - pauses, (stop - start) * track.on_cells / (track.stop - track.start) / 2
    )
    basebands = [_with_active(b, start, stop, spectrogram.sample_rate_hz) for b in basebands]
    basebands = [b for b in basebands if b.active.stop > b.active.start]
    width = max(max(track.band.width**2 - _WINDOW_BINS**2, 0) ** 0.5, NOISE_BINS)
    bandwidth_hz = width * spectrogram.bin_hz
    first = basebands[0] if basebands else None
    rate = first and symbol_rate(first.samples[first.active], bandwidth_hz / first.sample_rate_hz)
    backdrop = track.hosted > _BACKDROP_SHARE * track.energy.sum()
    return Emission(
        id=track.id,
        state=state,
        sample_start=start,
        sample_count=stop - start,
        offset_hz=(track.band.centre - 0.5 - hop) * spectrogram.bin_hz,
        bandwidth_hz=bandwidth_hz,
        power_dbfs=float(10 * np.log10(power)),
        snr_db=None if backdrop else float(10 * np.log10(power / noise / width)),
        symbol_rate_hz=rate * first.sample_rate_hz if rate and first else None,
        stretches=tuple(basebands),
        plateau=track.plateau,
        backdrop=bool(backdrop),
        replaces=tuple(track.replaces),
    )


def _sharpen(
    start: int, stop: int, baseband: Baseband, threshold: float, spectrogram: Spectrogram
) -> tuple[int, int]:
    """Move each edge, known to a cell or so, to where the power crosses `threshold` for good."""
    step = spectrogram.sample_rate_hz / baseband.sample_rate_hz
    reach = int(1.5 * spectrogram.cell_samples / step)
    first, last = (int((edge - baseband.sample_start) / step) for edge in (start, stop))
    count = len(baseband.samples)

    def surplus(low: int, high: int) -> NDArray[np.float64]:
        power = np.abs(baseband.samples[low:high]).astype(np.float64) ** 2
        return np.concatenate([[0], np.cumsum(power - threshold)])

    if last <= count and first >= 0:
        low = max(last - reach, first)
        last = low + int(surplus(low, last + reach // 2).argmax())
        new_stop = baseband.sample_start + round(last * step) if last < count - 2 else stop
    else:
        new_stop = stop
    if first >= 0:
        low = max(first - reach // 2, 0)
        first = low + int(surplus(low, min(first + reach, last)).argmin())
        new_start = baseband.sample_start + round(first * step) if first > 2 else start
    else:
        new_start = start
    return (new_start, new_stop) if last - first > 8 else (start, stop)


def _with_active(baseband: Baseband, start: int, stop: int, input_rate_hz: float) -> Baseband:
    edges = (np.array([start, stop]) - baseband.sample_start) / input_rate_hz
    index = np.clip(np.rint(edges * baseband.sample_rate_hz), 0, len(baseband.samples))
    return replace(baseband, active=slice(int(index[0]), int(index[1])))


def _baseband(stretch: Stretch, track: Track, spectrogram: Spectrogram) -> Baseband:
    channel = stretch.channel
    step = spectrogram.size / channel.size
    origin = stretch.start * spectrogram.hop
    samples = np.concatenate(stretch.pieces)[: int((spectrogram.sample_count - origin) / step)]
    dc_bin = spectrogram.hop - channel.centre_bin
    if channel.stopped.low < spectrogram.hop + 0.5 < channel.stopped.high:
        tone = _tone(dc_bin / channel.size, len(samples))
        samples = _without_dc(samples * tone.conj()) * tone
    samples = samples * _tone(
        (channel.centre_bin + 0.5 - track.band.centre) / channel.size, len(samples)
    )
    return Baseband(samples, spectrogram.sample_rate_hz / step, origin, slice(0, len(samples)))


def _tone(cycles_per_sample: float, count: int) -> NDArray[np.complex64]:
    """Built from two short tones, since an outer product is far cheaper than an exponential."""
    side = int(count**0.5) + 1
    fine = np.exp(2j * np.pi * cycles_per_sample * np.arange(side))
    coarse = np.exp(2j * np.pi * cycles_per_sample * side * np.arange(side))
    return np.outer(coarse.astype(np.complex64), fine.astype(np.complex64)).ravel()[:count]


def _without_dc(samples: NDArray[np.complex64]) -> NDArray[np.complex64]:
    """Remove the mean, unless the rest is in step with it as sidebands are with their carrier."""
    mean = samples.mean()
    rest = samples - mean
    alignment = (np.mean(rest * rest) * np.exp(-2j * np.angle(mean))).real
    return samples if abs(alignment) > 0.3 * np.mean(np.abs(rest) ** 2) else rest
