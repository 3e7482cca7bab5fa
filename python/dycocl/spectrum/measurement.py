"""Turning a track and its recording into an emission."""

import numpy as np
from numpy.typing import NDArray

from dycocl.spectrum.emission import Baseband, Emission, State
from dycocl.spectrum.extraction import Stretch
from dycocl.spectrum.spectrogram import Spectrogram
from dycocl.spectrum.symbol_rate import symbol_rate
from dycocl.spectrum.tracking import Track

_BACKDROP_SHARE = 0.05


def measure(
    track: Track, state: State, stretches: list[Stretch], noise: float, spectrogram: Spectrogram
) -> Emission:
    """`noise` is the floor's power in one bin under the track."""
    hop = spectrogram.hop
    start = max(track.start * spectrogram.cell_samples - hop // 2, 0)
    stop = track.stop * spectrogram.cell_samples - hop // 2
    if stop > spectrogram.sample_count - hop:
        stop = spectrogram.sample_count
    basebands = [_baseband(s, track, start, stop, spectrogram) for s in stretches]
    basebands = [b for b in basebands if b.active.stop > b.active.start]
    bandwidth_hz = track.band.width * spectrogram.bin_hz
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
        power_dbfs=float(10 * np.log10(track.power)),
        snr_db=None if backdrop else float(10 * np.log10(track.power / noise / track.band.width)),
        symbol_rate_hz=rate * first.sample_rate_hz if rate and first else None,
        stretches=tuple(basebands),
        plateau=track.plateau,
        backdrop=bool(backdrop),
        replaces=tuple(track.replaces),
    )


def _baseband(
    stretch: Stretch, track: Track, start: int, stop: int, spectrogram: Spectrogram
) -> Baseband:
    channel = stretch.channel
    step = spectrogram.size / channel.size
    origin = stretch.start * spectrogram.hop
    samples = np.concatenate(stretch.pieces)[: int((spectrogram.sample_count - origin) / step)]
    index = np.arange(len(samples))
    dc_bin = spectrogram.hop - channel.centre_bin
    if channel.stopped.low < spectrogram.hop + 0.5 < channel.stopped.high:
        tone = _tone(dc_bin / channel.size, len(samples))
        samples = _without_dc(samples * tone.conj()) * tone
    samples = samples * _tone(
        (channel.centre_bin + 0.5 - track.band.centre) / channel.size, len(samples)
    )
    low, high = (int(np.clip((edge - origin) / step, 0, len(samples))) for edge in (start, stop))
    return Baseband(samples, spectrogram.sample_rate_hz / step, origin, slice(low, high))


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
