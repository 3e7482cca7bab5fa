"""The plots of one emission, as the few numbers from which the page draws them."""

from base64 import b64encode
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import fft
from scipy.ndimage import uniform_filter1d

from dycocl.model.priors import priors_for_display
from dycocl.recognition.framing import cut_frames
from dycocl.recognition.record import Record
from dycocl.report.constellation import SYMMETRIES, recover_symbols
from dycocl.spectrum import Baseband

Plot = dict[str, Any]  # `values`: a byte each, in Base64; 1 to 255 span `y`, and 0 is a gap

MOST_SAMPLES = 1 << 15
SPECTRUM_BINS = 256
SPECTRUM_REACH = 0.8  # of the width, each side; the samples were filtered beyond that
SPECTRUM_RANGE_DB = 50
TRACE_POINTS = 512
TRACE_SYMBOLS = 48
UNCLOCKED_SAMPLES = 1024  # in a trace, where there are no symbols to count
PRIOR_POINTS = 256
SYMBOL_COUNTS = (32, 600)  # the fewest and the most in a constellation
CONSTELLATION_REACH = 1.6  # of the symbols' root mean square
ON_LEVEL = 0.1  # of the strong samples' power; weaker ones have no frequency worth drawing
KEYED_IN_AMPLITUDE = ("OOK", "4ASK", "AM", "SSB")
MOST_CLASSES = 5


def portrait(record: Record, frame_length: int) -> dict[str, Any]:
    """The likeliest classes, and the plots by name if the record carries its samples."""
    likeliest = sorted(record.chances.items(), key=lambda item: -item[1])[:MOST_CLASSES]
    chances = [(name, round(chance, 3)) for name, chance in likeliest if chance > 0]
    plots: dict[str, Plot] = {}
    if (baseband := record.baseband) and baseband.active_samples[:MOST_SAMPLES].any():
        samples = baseband.active_samples[:MOST_SAMPLES]
        samples = samples / np.abs(samples).max()
        plots["spectrum"] = _spectrum(samples, baseband.sample_rate_hz, record.bandwidth_hz)
        plots |= _waveform(record, samples, baseband.sample_rate_hz)
        plots |= _priors(baseband, record.bandwidth_hz, frame_length)
    return {"chances": chances, "plots": plots}


def _spectrum(samples: NDArray[np.complex64], rate_hz: float, bandwidth_hz: float) -> Plot:
    """In dB below its peak, against Hz from the emission's centre."""
    size = min(SPECTRUM_BINS, len(samples))
    frames = np.lib.stride_tricks.sliding_window_view(samples, size)[:: max(1, size // 2)]
    spectra = fft.fft(frames * np.hanning(size + 2)[1:-1], SPECTRUM_BINS)
    density = fft.fftshift(np.mean(np.abs(spectra) ** 2, axis=0)) + np.finfo(float).tiny
    level_db = 10 * np.log10(density / density.max())
    bins_hz = fft.fftshift(fft.fftfreq(SPECTRUM_BINS, 1 / rate_hz))
    shown = np.abs(bins_hz) <= max(SPECTRUM_REACH * bandwidth_hz, rate_hz / 16)
    return _plot(level_db[shown], tuple(bins_hz[shown][[0, -1]]), (-SPECTRUM_RANGE_DB, 0))


def _waveform(record: Record, samples: NDArray[np.complex64], rate_hz: float) -> dict[str, Plot]:
    """Whichever of constellation, amplitude and frequency shows this class best."""
    per_symbol = rate_hz / record.symbol_rate_hz if record.symbol_rate_hz else 0
    fewest, most = SYMBOL_COUNTS
    if record.modulation in SYMMETRIES and 0 < per_symbol <= len(samples) / fewest:
        spare = max(0, len(samples) - int(most * per_symbol)) // 2  # the opening may be a preamble
        symbols = recover_symbols(
            samples[spare : len(samples) - spare], per_symbol, record.modulation
        )
        reach = (-CONSTELLATION_REACH, CONSTELLATION_REACH)
        return {"constellation": _plot(symbols.view(float), reach, reach)}  # I, Q, I, Q...

    shown = samples[: int(TRACE_SYMBOLS * per_symbol) or UNCLOCKED_SAMPLES]
    span_s = (0, len(shown) / rate_hz)
    smoothing = max(3, int(per_symbol / 3))
    picks = np.linspace(0, len(shown) - 1, min(len(shown), TRACE_POINTS)).astype(int)
    if record.modulation in KEYED_IN_AMPLITUDE:
        return {
            "amplitude": _plot(uniform_filter1d(np.abs(shown), smoothing)[picks], span_s, (0, 1))
        }
    step = uniform_filter1d(shown * np.roll(shown, 1).conj(), smoothing)[picks]
    is_on = np.abs(step) >= ON_LEVEL * np.quantile(np.abs(step), 0.9)
    frequency_hz = np.where(is_on, np.angle(step) * rate_hz / (2 * np.pi), np.nan)
    reach_hz = 1.3 * max(np.nanquantile(np.abs(frequency_hz), 0.97), record.bandwidth_hz / 10)
    return {"frequency": _plot(frequency_hz, span_s, (-reach_hz, reach_hz))}


def _priors(baseband: Baseband, bandwidth_hz: float, frame_length: int) -> dict[str, Plot]:
    """Of the emission's first frame, cut as the network gets it."""
    frames = cut_frames([baseband], bandwidth_hz, frame_length)[:1]
    (cycle_spectrum,), (envelope,) = priors_for_display(frames)
    starts = np.arange(0, frame_length, max(1, frame_length // PRIOR_POINTS))
    return {
        "cycles": _plot(np.maximum.reduceat(cycle_spectrum, starts), (-0.5, 0.5), (0, 1)),
        "envelope": _plot(envelope[starts], (0, frame_length), (0, 1)),
    }


def _plot(values: NDArray[np.floating], x: tuple[float, float], y: tuple[float, float]) -> Plot:
    codes = np.nan_to_num(np.interp(values, y, (1, 255))).round().astype(np.uint8)
    x_ends, y_ends = ([float(f"{end:.4g}") for end in ends] for ends in (x, y))
    return {"values": b64encode(codes.tobytes()).decode(), "x": x_ends, "y": y_ends}
