import numpy as np
import pytest
import torch
from scipy.signal import periodogram

from dycocl.experiments.radioml import load_radioml
from dycocl.simulation import replica


def generate(name, label, count=400):
    labels = torch.full((count,), replica.CLASSES.index(name))
    generator = torch.Generator().manual_seed(0)
    return replica.generate(labels, torch.full((count,), label), generator).numpy()


def unit_power(frames):
    return frames / np.sqrt(np.mean(np.abs(frames) ** 2, 1, keepdims=True))


def spectrum(frames):
    frequency, density = periodogram(
        unit_power(frames), window="hann", detrend=False, return_onesided=False
    )
    return np.fft.fftshift(frequency), np.fft.fftshift(density.mean(0))


def snr_db(frames):
    frequency, density = spectrum(frames)
    return 10 * np.log10(density.mean() / density[np.abs(frequency) >= 0.25].mean() - 1)


def bandwidth(frames):
    frequency, density = spectrum(frames)
    low, high = np.searchsorted(density.cumsum() / density.sum(), (0.005, 0.995))
    return frequency[high] - frequency[low]


def moments(frames):
    """|C20|, |C40|, |C42| and the envelope's kurtosis."""
    frames = unit_power(frames)
    c20, kurtosis = (frames**2).mean(1), (np.abs(frames) ** 4).mean(1)
    c40, c42 = (frames**4).mean(1) - 3 * c20**2, kurtosis - np.abs(c20) ** 2 - 2
    return np.abs([c20, c40, c42, kurtosis]).mean(1)


def carrier_share(frames):
    """Of frames whose low-pass part does not stand out from a bare carrier's noise."""
    lines = np.abs(np.fft.fft(frames)) ** 2
    return np.mean(lines[:, [1, 2, 3, -3, -2, -1]].mean(1) < 3 * lines[:, 32:96].mean(1))


@pytest.fixture(scope="module")
def genuine(real_data):
    def frames(file, name, label):
        data = sets[file]
        return data.frames((data.labels == data.classes.index(name)) & (data.snr_db == label))

    folder = real_data / "radioml"
    sets = {file: load_radioml(folder / f"rml2016_{file}.npz") for file in ("10b", "04c")}
    return frames


@pytest.mark.parametrize("label", [0, 18])
@pytest.mark.parametrize("name", sorted(set(replica.CLASSES) - {"AM-SSB"}))
def test_it_matches_genuine_frames(genuine, name, label):
    ours, theirs = generate(name, label), genuine("10b", name, label)
    # At label 18 CPFSK's floor is its own sidelobes, and the replica's are 2.8 dB lower.
    snr_tolerance_db = 3 if (name, label) == ("CPFSK", 18) else 1.5
    assert snr_db(ours) == pytest.approx(snr_db(theirs), abs=snr_tolerance_db)
    assert moments(ours) == pytest.approx(moments(theirs), abs=0.2)
    assert bandwidth(ours) == pytest.approx(bandwidth(theirs), abs=0.06)


@pytest.mark.parametrize("name", ["AM-DSB", "WBFM"])
def test_the_audio_is_as_often_silent(genuine, name):
    theirs = genuine("04c", name, 12)
    assert carrier_share(generate(name, 12)) == pytest.approx(carrier_share(theirs), abs=0.1)


@pytest.mark.parametrize(
    ("name", "power"), [("QPSK", 1), ("PAM4", 5), ("QAM16", 10), ("QAM64", 42)]
)
@pytest.mark.parametrize("label", [-4, 6])
def test_the_snr_is_twice_the_label_and_leaks_the_class(name, power, label):
    expected = 2 * label + 5 + 10 * np.log10(power)
    assert snr_db(generate(name, label)) == pytest.approx(expected, abs=1)


def test_am_ssb_is_noise_and_magnitudes_sum_to_one():
    frames = generate("AM-SSB", 18)
    assert moments(frames)[3] == pytest.approx(2, abs=0.05)
    assert bandwidth(frames) > 0.97
    np.testing.assert_allclose(np.abs(frames).sum(1), 1, rtol=1e-5)
