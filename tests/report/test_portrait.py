from base64 import b64decode
from dataclasses import replace

import numpy as np
import pytest

from dycocl.report.portrait import portrait
from dycocl.spectrum import Baseband


def plots(record, samples, rate_hz, **fields):
    baseband = Baseband(samples.astype(np.complex64), rate_hz, 0, slice(0, len(samples)))
    return portrait(replace(record, baseband=baseband, **fields), 1024)["plots"]


def values(plot):
    codes = np.frombuffer(b64decode(plot["values"]), np.uint8)
    return np.where(codes, np.interp(codes, (1, 255), plot["y"]), np.nan)


@pytest.mark.parametrize(
    ("modulation", "order", "first"),
    [("BPSK", 2, 0), ("QPSK", 4, np.pi / 4), ("OQPSK", 4, np.pi / 4), ("8PSK", 8, 0)],
)
def test_a_constellation_survives_errors_of_clock_and_carrier(
    record, signals, modulation, order, first
):
    sent = signals.psk(order, 4000) * np.exp(1j * first)
    if modulation == "OQPSK":
        sent = sent.real + 1j * np.roll(sent.imag, 2)
    turning = np.exp(1j * (0.01 * np.arange(3999) + 1))
    received = sent[1:] * turning + signals.noise(3999, 0.01)
    shown = plots(record, received, 160e3, modulation=modulation, symbol_rate_hz=40_020)
    symbols = values(shown["constellation"]).view(complex)
    ideal = np.exp(1j * (first + 2 * np.pi * np.arange(order) / order))
    distances = np.abs(symbols[:, None] - ideal)
    assert np.sqrt(np.mean(distances.min(1) ** 2)) < 0.1
    assert len(set(distances.argmin(1))) == order


def test_a_frequency_trace_has_the_tones_and_a_gap_for_a_pause(record):
    tones_hz = np.repeat(np.resize([-5e3, 5e3], 48), 30)
    samples = np.exp(2j * np.pi * tones_hz.cumsum() / 60e3)
    samples[600:900] = 0
    shown = plots(record, samples, 60e3, modulation="2FSK", symbol_rate_hz=2e3, bandwidth_hz=14e3)
    trace = values(shown["frequency"])
    assert np.nanquantile(trace, [0.2, 0.8]) == pytest.approx([-5e3, 5e3], abs=100)
    assert np.isnan(trace).mean() == pytest.approx(300 / 1440, abs=0.02)


def test_the_spectrum_has_a_tone_at_its_frequency(record):
    spectrum = plots(record, np.exp(0.2j * np.pi * np.arange(4000)), 160e3)["spectrum"]
    levels = values(spectrum)
    assert np.linspace(*spectrum["x"], len(levels))[levels.argmax()] == pytest.approx(16e3, abs=400)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("modulation", ["QPSK", "OOK", "unknown"])
@pytest.mark.parametrize("count", [0, 1, 2, 9, 130])
def test_the_shortest_emissions_are_drawn_too(record, signals, modulation, count):
    shown = plots(record, signals.noise(count), 160e3, modulation=modulation)
    assert len(shown) == (4 if count else 0)
