import numpy as np
import pytest

pytest.importorskip("gnuradio.gr")
from gnuradio.dycocl.scenes import keyed


def test_four_level_fsk_dwells_on_four_even_tones():
    waveforms = (keyed.fsk4(0, np.random.default_rng(seed)) for seed in range(12))
    tone_sets = [np.unique(np.round(frequency(each.samples), 2)) for each in waveforms]
    plain = [tones for tones in tone_sets if len(tones) <= 4]
    assert plain
    for tones in plain:
        assert tones / tones[-1] == pytest.approx([-1, -1 / 3, 1 / 3, 1], abs=0.02)


@pytest.mark.parametrize("seed", range(4))
def test_ofdm_repeats_at_its_transform_length(seed):
    waveform = keyed.ofdm(0, np.random.default_rng(seed))
    samples, lag = waveform.samples, 2 ** int(np.log2(waveform.samples_per_symbol))
    assert abs(np.vdot(samples[:-lag], samples[lag:])) > 0.02 * np.vdot(samples, samples).real


def test_lora_chirps_collapse_to_one_tone_each():
    waveform = keyed.css(0, np.random.default_rng(0))
    chirps = waveform.samples[::2].reshape(keyed.LEAST_CHIRPS, -1)
    tones = np.abs(np.fft.fft(chirps[:10] * chirps[0].conj()))
    assert tones.argmax(axis=1).tolist() == [0] * 8 + [8, 16]


def frequency(samples):
    return np.angle(samples[1:] * samples[:-1].conj())
