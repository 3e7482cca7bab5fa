import math

import numpy as np
import pytest
import torch
from scipy.signal import welch

from dycocl.simulation.draw import Draw
from dycocl.simulation.manner2018 import (
    CLASSES,
    CONSTELLATIONS,
    FRAME_LENGTH,
    SNRS_DB,
    TRANSMITTERS,
    generate,
    propagate,
)

FREQUENCY = np.fft.fftfreq(1024)


def draw(rows):
    return Draw(torch.Generator().manual_seed(0), rows, 1024)


def sent(name, rows=32):
    samples = TRANSMITTERS[name](draw(rows)).numpy()
    return samples / np.sqrt(np.mean(abs(samples) ** 2, axis=1, keepdims=True))


def received(labels, snr_db, seed=0):
    labels = torch.as_tensor(labels)
    snr_db = torch.as_tensor(snr_db).expand(len(labels))
    return generate(labels, snr_db, torch.Generator().manual_seed(seed)).numpy()


def unit_points(name):
    points = CONSTELLATIONS[name].numpy()
    return points / np.sqrt(np.mean(abs(points) ** 2))


def matched(frame, roll_off):
    edge = (abs(FREQUENCY) * 8 - (1 - roll_off) / 2) / roll_off
    return np.fft.ifft(np.fft.fft(frame) * np.cos(np.pi / 2 * edge.clip(0, 1)))


def error_vector(symbols, points):
    """The RMS distance from the nearest points, at the best gain near unit power."""
    symbols = symbols / np.sqrt(np.mean(abs(symbols) ** 2))
    scaled = np.linspace(0.85, 1.15, 31)[:, None] * symbols
    return np.sqrt((abs(scaled[..., None] - points).min(-1) ** 2).mean(-1).min())


def test_the_classes_and_snrs_are_those_of_the_official_file():
    assert " ".join(CLASSES) == (
        "OOK 4ASK 8ASK BPSK QPSK 8PSK 16PSK 32PSK 16APSK 32APSK 64APSK 128APSK 16QAM 32QAM 64QAM "
        "128QAM 256QAM AM-SSB-WC AM-SSB-SC AM-DSB-WC AM-DSB-SC FM GMSK OQPSK"
    )
    assert (SNRS_DB[0], SNRS_DB[-1], len(SNRS_DB), FRAME_LENGTH) == (-20, 30, 26, 1024)


@pytest.mark.parametrize("name", CONSTELLATIONS)
def test_a_constellation_has_as_many_points_as_its_name_says(name):
    count = {"OOK": 2, "BPSK": 2, "QPSK": 4}.get(name) or int(name.rstrip("APSKQM"))
    assert len(set(unit_points(name).round(2))) == len(unit_points(name)) == count


# The textbook fourth-order cumulants |C40| and -C42.
@pytest.mark.parametrize(
    ("name", "c40", "c42"),
    [
        ("BPSK", 2, 2),
        ("QPSK", 1, 1),
        ("8PSK", 0, 1),
        ("32PSK", 0, 1),
        ("16QAM", 0.68, 0.68),
        ("32QAM", 0.19, 0.69),
        ("64QAM", 0.619, 0.619),
        ("128QAM", 0.181, 0.657),
        ("256QAM", 0.605, 0.605),
    ],
)
def test_constellations_have_their_known_cumulants(name, c40, c42):
    points = unit_points(name)
    c20 = np.mean(points**2)
    assert abs(np.mean(points**4) - 3 * c20**2) == pytest.approx(c40, abs=1e-3)
    assert 2 + abs(c20) ** 2 - np.mean(abs(points) ** 4) == pytest.approx(c42, abs=1e-3)


@pytest.mark.parametrize("name", [*CONSTELLATIONS, "OQPSK"])
def test_a_matched_filter_recovers_the_symbols(name):
    frame = sent(name, rows=1)[0]
    points, q_delay = (unit_points("QPSK"), 4) if name == "OQPSK" else (unit_points(name), 0)
    filtered = (matched(frame, roll_off) for roll_off in np.linspace(0.1, 0.4, 11))
    errors = (error_vector(y.real[::8] + 1j * y.imag[q_delay::8], points) for y in filtered)
    assert min(errors) < 0.015


def test_gmsk_has_a_steady_envelope_and_turns_a_quarter_cycle_a_bit():
    frames = sent("GMSK")
    np.testing.assert_allclose(abs(frames), 1, atol=1e-4)
    turns = np.angle(frames[:, 1:] * frames[:, :-1].conj())
    assert 8 * abs(turns).max() == pytest.approx(np.pi / 2, rel=0.01)
    # A lone bit peaks at this share of the full frequency, and its neighbours take the rest away.
    own_share = math.erf(math.pi * 0.35 / math.sqrt(2 * math.log(2)))
    centres = abs(turns[:, 2::8] + turns[:, 3::8]) / 2
    assert centres.min() / centres.max() == pytest.approx(2 * own_share - 1, abs=0.015)


@pytest.mark.parametrize(
    ("name", "carrier_share", "lower_share"),
    [("AM-DSB-WC", 0.89, 0.5), ("AM-DSB-SC", 0, 0.5), ("AM-SSB-WC", 0.89, 0), ("AM-SSB-SC", 0, 0)],
)
def test_am_has_the_carrier_and_sidebands_of_its_name(name, carrier_share, lower_share):
    power = (abs(np.fft.fft(sent(name)) / 1024) ** 2).mean(0)
    assert power[0] == pytest.approx(carrier_share, abs=0.01)
    assert power[FREQUENCY < 0].sum() / power[1:].sum() == pytest.approx(lower_share, abs=0.01)


def test_fm_has_a_steady_envelope_and_a_moving_frequency():
    frames = sent("FM")
    np.testing.assert_allclose(abs(frames), 1, atol=1e-4)
    deviation = np.angle(frames[:, 1:] * frames[:, :-1].conj()).std(1) / (2 * np.pi)
    assert deviation.min() > 0.014 and deviation.max() < 0.041


def test_a_carrier_arrives_with_any_phase_and_the_stated_frequency_error():
    tones = propagate(draw(600), torch.ones(600, 1024, dtype=torch.complex64)).numpy()
    assert abs(np.mean(tones[:, 0] / abs(tones[:, 0]))) < 0.1
    offsets = np.angle(tones[:, 100] / tones[:, 0]) / (2 * np.pi * 100)
    assert offsets.std() == pytest.approx(1e-4, rel=0.1)


def test_a_quarter_of_the_channels_are_flat():
    impulses = torch.zeros(600, 1024, dtype=torch.complex64)
    impulses[:, 504] = 1
    gain = abs(np.fft.fft(propagate(draw(600), impulses).numpy()))[:, abs(FREQUENCY) < 0.1]
    assert np.mean(gain.max(1) / gain.min(1) < 1.002) == pytest.approx(0.25, abs=0.06)


def test_every_class_has_the_snr_of_its_label():
    labels, snr_db = np.tile(np.arange(24), 36), np.repeat([0, 10, 30], 24 * 12)
    frequency, density = welch(
        received(labels, snr_db), nperseg=128, detrend=False, return_onesided=False
    )
    floor = density[:, abs(frequency) > 0.4].mean(1)
    errors_db = 10 * np.log10(density.mean(1) / floor - 1) - snr_db
    errors_db = np.median(errors_db.reshape(3, 12, 24), axis=1)
    assert abs(errors_db).max() < 0.7
    assert abs(errors_db.mean()) < 0.1


def test_each_row_is_of_its_own_label():
    is_carrier = np.arange(40) % 3 == 0
    frames = received(np.where(is_carrier, CLASSES.index("AM-DSB-WC"), CLASSES.index("QPSK")), 30)
    assert ((abs(frames.mean(1)) > 0.4) == is_carrier).all()


def test_frames_are_seeded_and_their_scale_tells_nothing():
    frames = received(range(24), SNRS_DB[:24])
    assert (frames.shape, frames.dtype) == ((24, 1024), np.complex64)
    np.testing.assert_allclose(np.mean(abs(frames) ** 2, axis=1), 1, rtol=1e-4)
    np.testing.assert_array_equal(frames, received(range(24), SNRS_DB[:24]))
    assert not np.allclose(frames, received(range(24), SNRS_DB[:24], seed=1))
    assert received([], 0).shape == (0, 1024)
