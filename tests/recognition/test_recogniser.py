import json
import subprocess
import sys

import numpy as np
import pytest

from dycocl.recognition.band_monitor import BandMonitor
from dycocl.tuning import Tuning

RATE_HZ = 1e6
SLOT = 300_000  # samples
LIST_LABELS = """
import json, sys, numpy
from dycocl.recognition.band_monitor import BandMonitor
from dycocl.tuning import Tuning
monitor = BandMonitor(Tuning(1e6), model=sys.argv[1])
records = monitor.process(numpy.load(sys.argv[2])) + monitor.flush()
print(json.dumps([record.label for record in records]))
"""


def listen(monitor, samples):
    monitor.reset()
    return monitor.process(samples) + monitor.flush()


@pytest.fixture
def air(signals):
    def make(bursts, seed):
        """A mostly idle receiver with a spur and DC, and `bursts` of FSK at 20 kBd."""
        count, rng = 5 * SLOT, np.random.default_rng(seed)
        samples = signals.noise(count, 1e-4, seed) + 0.01 + 0.003 * np.exp(-2j * np.arange(count))
        for start in range(50_000, bursts * SLOT, SLOT):
            frequency = 0.1 + 0.02 * rng.choice([-1, 1], 400).repeat(50)
            samples[start : start + 20_000] += 0.03 * np.exp(2j * np.pi * frequency.cumsum())
        return samples.astype(np.complex64)

    return make


def test_a_name_learnt_from_a_mostly_idle_capture_is_not_given_to_its_silence(air, signals):
    monitor = BandMonitor(Tuning(RATE_HZ))
    bursts = [record for record in listen(monitor, air(5, seed=0)) if record.duration_s < 0.1]
    monitor.recogniser.teach("drone", [monitor.recogniser.signature_of(r.id) for r in bursts])
    assert len(bursts) == 5
    assert "drone" not in [record.label for record in listen(monitor, air(0, seed=0))]
    assert [record.label for record in listen(monitor, air(3, seed=1))].count("drone") == 3
    assert [record.label for record in listen(monitor, signals.band())] == ["QPSK", "BPSK"]


def test_names_stay_on_their_signals_in_another_process(signals, tmp_path):
    monitor, model, band = BandMonitor(Tuning(RATE_HZ)), tmp_path / "model", tmp_path / "band.npy"
    for name, record in zip(("zz", "aa"), listen(monitor, signals.band()), strict=True):
        monitor.recogniser.teach(name, [monitor.recogniser.signature_of(record.id)])
    monitor.recogniser.save(model)
    np.save(band, signals.band())
    labels = subprocess.check_output([sys.executable, "-c", LIST_LABELS, model, band])
    assert json.loads(labels) == ["zz", "aa"]
