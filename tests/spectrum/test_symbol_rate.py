import numpy as np
import pytest

from dycocl.spectrum.symbol_rate import symbol_rate

RATE, DURATION = 0.0937, 16_000  # at a sample rate of 1
SQUARE = [a + 1j * b for a in (-3, -1, 1, 3) for b in (-3, -1, 1, 3)]

# Each signal, and its occupied width in symbol rates.
KEYED = {
    "BPSK": (lambda air: air.linear(RATE, DURATION, [1, -1]), 1.17),
    "16QAM": (lambda air: air.linear(RATE, DURATION, SQUARE), 1.17),
    "OQPSK": (lambda air: air.linear(RATE, DURATION, SQUARE[5:7] + SQUARE[9:11], True), 1.17),
    "MSK": (lambda air: air.fsk(RATE, DURATION, [-RATE / 4, RATE / 4]), 1.2),
    "wide FSK": (lambda air: air.fsk(RATE, DURATION, [-2.1 * RATE, 2.1 * RATE]), 5.5),
    "4FSK": (lambda air: air.fsk(RATE, DURATION, np.array([-3, -1, 1, 3]) * RATE / 2), 4),
    "Manchester": (lambda air: air.keying(RATE, DURATION, [[0, 1], [1, 0]]), 5),
    "PWM": (lambda air: air.keying(RATE, DURATION, [[1, 0, 0], [1, 1, 0]]), 5),
}


def received(air, waveform, width):
    air.add(waveform, 0.01 * width, snr_db=15, width_hz=width)
    passed = np.abs(np.fft.fftfreq(DURATION)) < 0.9 * width
    return np.fft.ifft(np.fft.fft(air.samples) * passed).astype("c8")


@pytest.mark.parametrize("name", KEYED)
def test_finds_the_rate_and_not_a_harmonic(make_air, name):
    make, width = KEYED[name]
    air = make_air(1, DURATION)
    samples = received(air, make(air), width * RATE)
    assert symbol_rate(samples, width * RATE) == pytest.approx(RATE, rel=0.005)


@pytest.mark.parametrize("name", ["BPSK", "16QAM", "OQPSK"])
def test_the_short_way_for_linear_signals_finds_the_rate_too(make_air, name):
    make, width = KEYED[name]
    air = make_air(1, DURATION)
    samples = received(air, make(air), width * RATE)
    assert symbol_rate(samples, width * RATE, is_linear=True) == pytest.approx(RATE, rel=0.005)


@pytest.mark.parametrize("seed", range(5))
def test_noise_and_tones_have_none(make_air, seed):
    air = make_air(1, DURATION, seed)
    assert symbol_rate(air.samples, 0.4) is None
    assert symbol_rate(received(air, np.ones(DURATION), 0.2), 0.2) is None


@pytest.mark.parametrize("samples", [np.zeros(1000), np.ones(1000), np.ones(3), np.ones(0)])
def test_degenerate_input_has_none(samples):
    assert symbol_rate(samples.astype("c8"), 0.3) is None
