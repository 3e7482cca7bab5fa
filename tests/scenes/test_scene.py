from itertools import combinations

import numpy as np
import pytest
from scipy import signal

pytest.importorskip("gnuradio.gr")
from gnuradio.dycocl.scenes import random_scene


@pytest.fixture(scope="module", params=[0, 1])
def scene(request):
    return random_scene(request.param, signal_count=20)


def test_each_box_holds_its_stated_snr(scene):
    everything = np.abs(np.fft.fft(scene.samples)) ** 2 / len(scene.samples)
    band_edges = np.abs(np.fft.fftfreq(len(everything))) > 0.49
    noise = np.median(everything[band_edges]) / np.log(2) / scene.sample_rate_hz
    for truth in scene.signals:
        frequencies, density = signal.periodogram(
            scene.samples[truth.sample_start :][: truth.sample_count],
            scene.sample_rate_hz,
            detrend=False,
            return_onesided=False,
        )
        inside = density[np.abs(frequencies - truth.offset_hz) <= truth.bandwidth_hz / 2]
        assert 10 * np.log10(inside.mean() / noise - 1) == pytest.approx(truth.snr_db, abs=0.7)


def test_signals_on_the_air_together_keep_their_distance(scene):
    for low, high in combinations(scene.signals, 2):
        ends = [each.sample_start + each.sample_count for each in (low, high)]
        if max(low.sample_start, high.sample_start) < min(ends):
            gap = high.offset_hz - high.bandwidth_hz / 2 - low.offset_hz - low.bandwidth_hz / 2
            assert gap >= max(low.bandwidth_hz, high.bandwidth_hz) / 4


def test_signals_are_long_enough_to_be_named(scene):
    least = {"16QAM": 1000, "64QAM": 1000, "OFDM": 20, "CSS": 20}
    for truth in scene.signals:
        if truth.symbol_rate_hz:
            symbols = truth.sample_count / scene.sample_rate_hz * truth.symbol_rate_hz
            assert round(symbols) >= least.get(truth.modulation, 200)
