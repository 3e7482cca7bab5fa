"""Random busy bands.

Every class is equally likely. Each signal is long enough to be named: 200 symbols, 1,000 for QAM,
20 OFDM symbols, 20 chirps, half a second of speech, an eighth of a second of music (sound is sped
up or slowed down to fit the signal's width), or for a carrier 100 times the inverse of its width.
"""

from dataclasses import dataclass, replace

import numpy as np
from gnuradio.dycocl.scenes.transmitter import (
    MODULATIONS,
    SAMPLE_RATE_HZ,
    Transmission,
    Transmitter,
)
from numpy.typing import NDArray
from scipy.fft import next_fast_len

SAMPLE_COUNT = 2**20
MOST_SIGNALS = 20

_NOISE_POWER = 1e-4  # -40 dBFS across the band
_WIDTHS = (0.002, 0.15)  # shares of the band
_USABLE_BAND = 0.9
_CONTINUOUS_CHANCE = 0.35
_BURST_LENGTHS = (0.005, 0.6)  # shares of the scene
_LEAST_PAUSE = 0.05  # share of the scene between two signals on one frequency
_PLACES_TRIED = 500


@dataclass(frozen=True, kw_only=True)
class Signal:
    """The truth about one signal. `snr_db` is its mean power over the noise in `bandwidth_hz`."""

    modulation: str
    sample_start: int
    sample_count: int
    offset_hz: float
    bandwidth_hz: float
    snr_db: float
    symbol_rate_hz: float | None


@dataclass(frozen=True)
class Scene:
    samples: NDArray[np.complex64]  # [n]: the signals in white noise
    sample_rate_hz: float
    signals: tuple[Signal, ...]  # from the lowest frequency up


def random_scene(
    seed: int,
    snr_db: tuple[float, float] = (10, 30),
    *,
    signal_count: int | None = None,
    sample_rate_hz: float = SAMPLE_RATE_HZ,
) -> Scene:
    """A band of `signal_count` signals, or of 1 to 20, less any for which there is no room."""
    rng = np.random.default_rng(seed)
    modulations = rng.choice(MODULATIONS, signal_count or rng.integers(MOST_SIGNALS) + 1).tolist()
    drawn = [(name, _draw(name, sample_rate_hz, rng)) for name in modulations]
    noise = rng.standard_normal(2 * SAMPLE_COUNT, dtype=np.float32).view(np.complex64)
    samples = noise * (_NOISE_POWER / 2) ** 0.5
    signals: list[Signal] = []
    for modulation, sent in sorted(drawn, key=lambda pair: -pair[1].bandwidth_hz):
        unplaced = Signal(
            modulation=modulation,
            sample_start=0,
            sample_count=len(sent.samples),
            offset_hz=0,
            bandwidth_hz=sent.bandwidth_hz,
            snr_db=rng.uniform(*snr_db),
            symbol_rate_hz=sent.symbol_rate_hz,
        )
        if placed := _place(unplaced, signals, sample_rate_hz, rng):
            signals.append(placed)
            span = slice(placed.sample_start, placed.sample_start + placed.sample_count)
            samples[span] += sent.samples * _oscillator(placed, sample_rate_hz, rng)
    return Scene(samples, sample_rate_hz, tuple(sorted(signals, key=lambda s: s.offset_hz)))


def _draw(modulation: str, sample_rate_hz: float, rng: np.random.Generator) -> Transmission:
    """A signal of random width and length, widened until a fair length of it fits the scene."""
    bandwidth_hz = _log_uniform(_WIDTHS, rng) * sample_rate_hz
    transmitter = Transmitter(modulation, bandwidth_hz, sample_rate_hz, rng)
    while transmitter.least_sample_count > SAMPLE_COUNT:
        bandwidth_hz *= 2
        transmitter = Transmitter(modulation, bandwidth_hz, sample_rate_hz, rng)
    length = 1 if rng.random() < _CONTINUOUS_CHANCE else _log_uniform(_BURST_LENGTHS, rng)
    count = max(round(length * SAMPLE_COUNT), transmitter.least_sample_count)
    return transmitter.send(next_fast_len(count))


def _log_uniform(bounds: tuple[float, float], rng: np.random.Generator) -> float:
    return float(np.exp(rng.uniform(*np.log(bounds))))


def _place(
    signal: Signal, others: list[Signal], sample_rate_hz: float, rng: np.random.Generator
) -> Signal | None:
    reach_hz = (_USABLE_BAND * sample_rate_hz - signal.bandwidth_hz) / 2
    for _ in range(_PLACES_TRIED):
        start = int(rng.integers(SAMPLE_COUNT - signal.sample_count + 1))
        placed = replace(signal, sample_start=start, offset_hz=rng.uniform(-reach_hz, reach_hz))
        if all(_apart(placed, other) for other in others):
            return placed
    return None


def _apart(one: Signal, other: Signal) -> bool:
    """Whether a quarter of the wider one's width lies between them, or a clear pause."""
    gap_hz = abs(one.offset_hz - other.offset_hz) - (one.bandwidth_hz + other.bandwidth_hz) / 2
    first, second = sorted((one, other), key=lambda signal: signal.sample_start)
    pause = second.sample_start - first.sample_start - first.sample_count
    return (
        gap_hz >= max(one.bandwidth_hz, other.bandwidth_hz) / 4
        or pause >= _LEAST_PAUSE * SAMPLE_COUNT
    )


def _oscillator(
    signal: Signal, sample_rate_hz: float, rng: np.random.Generator
) -> NDArray[np.complex64]:
    """What takes a transmission to the signal's frequency and level, at a random phase."""
    power = 10 ** (signal.snr_db / 10) * _NOISE_POWER * signal.bandwidth_hz / sample_rate_hz
    turns = rng.random() + signal.offset_hz / sample_rate_hz * np.arange(signal.sample_count)
    phase = (2 * np.pi * (turns - np.floor(turns))).astype(np.float32)
    return power**0.5 * (np.cos(phase) + 1j * np.sin(phase))
