import numpy as np
import pytest
from scipy import signal

from dycocl.classes import NOISE, SHIPPED_CLASSES

pytest.importorskip("gnuradio.gr")
from gnuradio.dycocl.scenes import MODULATIONS, transmit

RATE = 1e6


def sent(modulation, seed=0):
    return transmit(modulation, 2**15, np.random.default_rng(seed), bandwidth_hz=1e5)


def strongest_line_hz(values, above_hz):
    frequencies, power = signal.periodogram(values, RATE, "hann")
    return frequencies[np.argmax(power * (frequencies > above_hz))]


def test_every_class_but_noise_can_be_sent():
    assert {*MODULATIONS, NOISE} == set(SHIPPED_CLASSES)


@pytest.mark.parametrize("modulation", MODULATIONS)
@pytest.mark.parametrize("seed", range(3))
def test_the_stated_band_holds_99_percent_of_unit_power(modulation, seed):
    transmission = sent(modulation, seed)
    assert transmission.samples.shape == (2**15,)
    assert transmission.samples.dtype == np.complex64
    frequencies, power = signal.periodogram(
        transmission.samples, RATE, detrend=False, return_onesided=False, scaling="spectrum"
    )
    inside = power[np.abs(frequencies) <= transmission.bandwidth_hz / 2].sum()
    assert power.sum() == pytest.approx(1, abs=0.01)
    assert inside == pytest.approx(0.99, abs=0.01 if modulation == "carrier" else 0.003)


@pytest.mark.parametrize("modulation", ["BPSK", "QPSK", "8PSK", "16QAM", "64QAM"])
def test_the_envelope_beats_at_the_stated_symbol_rate(modulation):
    transmission = sent(modulation)
    line_hz = strongest_line_hz(np.abs(transmission.samples) ** 2, above_hz=5e4)
    assert line_hz == pytest.approx(transmission.symbol_rate_hz, rel=0.002)


@pytest.mark.parametrize("modulation", ["carrier", "2FSK", "4FSK", "FM"])
def test_angle_modulations_have_a_steady_envelope(modulation):
    assert np.abs(sent(modulation).samples[2000:-2000]).std() < 0.02


def test_one_seed_gives_one_signal():
    assert np.array_equal(sent("2FSK", 5).samples, sent("2FSK", 5).samples)
