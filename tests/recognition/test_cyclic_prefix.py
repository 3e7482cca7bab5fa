import numpy as np
import pytest

from dycocl.recognition.cyclic_prefix import has_cyclic_prefix

COUNT = 100_000


@pytest.mark.parametrize(("size", "prefix"), [(64, 16), (128, 9), (1024, 128)])
@pytest.mark.parametrize("gain", [1e-9, 1e9])
def test_a_prefix_is_found_off_frequency_at_5_db_beside_a_spur(signals, size, prefix, gain):
    time = np.arange(COUNT)
    samples = signals.ofdm(COUNT, size, prefix) * np.exp(0.37j * time) + np.exp(1.1j * time)
    assert has_cyclic_prefix((gain * (samples + signals.noise(COUNT, 0.3))).astype("c8"))


def test_other_correlations_are_not_prefixes(signals):
    noise = signals.noise(COUNT)
    others = {
        "noise": noise,
        "echo": noise + 0.3 * np.roll(noise, 128),
        "repeats": np.tile(noise[:500], COUNT // 500),
        "no prefix": signals.ofdm(COUNT, 128, 0),
        "QPSK": signals.psk(4, COUNT),
        "zeros": 0 * noise,
        "NaN": noise * np.nan,
        "tiny": noise[:10],
    }
    assert [name for name, samples in others.items() if has_cyclic_prefix(samples)] == []


def test_parts_tell_a_signal_that_fills_the_band_from_one_that_does_not(signals):
    full = signals.ofdm(COUNT, 128, 16)
    half = np.fft.ifft(np.fft.fft(full) * (np.fft.fftfreq(COUNT) > 0)) + signals.noise(COUNT, 0.1)
    assert has_cyclic_prefix(full, 4)
    assert has_cyclic_prefix(half) and not has_cyclic_prefix(half, 4)
