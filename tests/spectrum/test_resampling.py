import numpy as np
import pytest

from dycocl.spectrum import resample


def tone(cycles_per_sample, count):
    return np.exp(2j * np.pi * cycles_per_sample * np.arange(count)).astype("c8")


@pytest.mark.parametrize("ratio", [0.013, 0.37, 1, 1.01, np.pi, 20])
def test_a_tone_keeps_its_amplitude_and_frequency(ratio):
    frequency = -0.2 * min(ratio, 1)
    out = resample(tone(frequency, 10_007), ratio)
    assert out.dtype == np.complex64
    assert len(out) == pytest.approx(10_007 * ratio, rel=0.015)
    middle = out[len(out) // 4 : -len(out) // 4]
    assert np.abs(middle) == pytest.approx(1, abs=0.02)
    turn = np.angle(np.vdot(middle[:-1], middle[1:])) / (2 * np.pi)
    assert turn == pytest.approx(frequency / ratio, rel=0.015)


def test_what_would_alias_is_removed():
    assert np.abs(resample(tone(0.3, 4000), 0.25)[50:-50]).max() < 0.01


@pytest.mark.parametrize("count", [0, 1, 2])
def test_tiny_input(count):
    assert len(resample(tone(0, count), 2)) == 2 * count


@pytest.mark.parametrize("ratio", [0, -1, np.nan])
def test_refuses_an_impossible_ratio(ratio):
    with pytest.raises(ValueError, match="ratio"):
        resample(tone(0, 10), ratio)
