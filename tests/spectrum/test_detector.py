"""What the detector finds."""

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d

from dycocl.spectrum import Detector


def assert_box(emission, air, offset_hz, width_hz, start_s, duration_s):
    assert emission.offset_hz == pytest.approx(offset_hz, abs=0.1 * width_hz)
    assert emission.bandwidth_hz == pytest.approx(width_hz, rel=0.15)
    assert emission.sample_start / air.rate == pytest.approx(start_s, abs=0.05 * duration_s)
    assert emission.sample_count / air.rate == pytest.approx(duration_s, rel=0.1)


@pytest.mark.parametrize("snr_db", [5, 10, 20, 40])
def test_measures_a_burst(make_air, snr_db):
    air = make_air()
    air.add(air.linear(40e3, 0.2), -210e3, 0.15, snr_db, width_hz=46.8e3)
    (emission,) = air.detect()
    assert_box(emission, air, -210e3, 46.8e3, 0.15, 0.2)
    assert emission.snr_db == pytest.approx(snr_db, abs=1)
    assert emission.power_dbfs == pytest.approx(snr_db + 10 * np.log10(0.0468), abs=0.5)
    assert emission.symbol_rate_hz == pytest.approx(40e3, rel=0.002)


def test_an_snr_of_0_db_is_measured_too(make_air):
    air = make_air()
    (emission,) = air.add_flat(100e3, 50e3, 0.1, 0.3, snr_db=0).detect()
    assert emission.snr_db == pytest.approx(0, abs=1)


@pytest.mark.parametrize("rate", [2e3, 48e3, 2.4e6, 46e6])
def test_works_at_any_sample_rate(make_air, rate):
    air = make_air(rate, 100_000 / rate).add_flat(rate / 4, rate / 8, 20_000 / rate, 50_000 / rate)
    (emission,) = air.detect()
    assert_box(emission, air, rate / 4, rate / 8, 20_000 / rate, 50_000 / rate)


@pytest.mark.parametrize("width_hz", [200e3, 2e6])
def test_times_a_burst_of_100_microseconds(make_air, width_hz):
    air = make_air(2.4e6, 0.2).add_flat(100e3, width_hz, 0.1234, 100e-6)
    (emission,) = air.detect()
    assert emission.sample_start / air.rate == pytest.approx(0.1234, abs=20e-6)
    assert emission.sample_count / air.rate == pytest.approx(100e-6, abs=30e-6)
    assert emission.snr_db == pytest.approx(20, abs=2)


@pytest.mark.parametrize("share", [0.01, 0.1, 0.35, 0.5, 0.9])
def test_finds_a_signal_that_never_stops(make_air, share):
    air = make_air().add_flat(20e3, share * 1e6, snr_db=15)
    (emission,) = air.detect()
    assert_box(emission, air, 20e3, share * 1e6, 0, 0.6)
    assert emission.snr_db == pytest.approx(15, abs=1)
    assert emission.plateau == (share > 0.3)
    assert not emission.backdrop


def test_finds_a_signal_a_thousandth_of_the_band_wide(make_air):
    air = make_air().add_flat(-333e3, 1e3, snr_db=12)
    (emission,) = air.detect()
    assert emission.offset_hz == pytest.approx(-333e3, abs=250)
    assert emission.bandwidth_hz == pytest.approx(1e3, rel=0.5)


def test_finds_the_whole_of_a_wide_rounded_signal(make_air):
    air = make_air()
    air.add(air.fsk(500e3, 0.6, [-125e3, 125e3]), 0, snr_db=20)
    (emission,) = air.detect()
    assert emission.bandwidth_hz == pytest.approx(590e3, rel=0.15)


@pytest.mark.parametrize(("start_s", "duration_s"), [(0, 0.7), (0.3, 0.4), (0.3, 2.8)])
def test_a_wide_signal_is_one_emission_whenever_the_floor_shows(make_air, start_s, duration_s):
    air = make_air(1e6, start_s + duration_s + 0.3).add_flat(0, 800e3, start_s, duration_s)
    (emission,) = air.detect()
    assert_box(emission, air, 0, 800e3, start_s, duration_s)
    assert not emission.plateau


def test_finds_a_signal_on_passband_noise(make_air):
    air = make_air(24e3, 4, noise=1e-3).add_flat(0, 14e3, snr_db=0).add_flat(3e3, 2e3, 1, 2, 12)
    passband, signal = air.detect()
    assert passband.plateau and passband.backdrop
    assert_box(signal, air, 3e3, 2e3, 1, 2)
    assert signal.snr_db == pytest.approx(12, abs=1)


@pytest.mark.parametrize("times", [(0, 0.6), (0.1, 0.3)])
def test_keeps_a_channel_apart_from_a_much_stronger_one(make_air, times):
    start_s, duration_s = times
    air = make_air()
    air.add(air.linear(20e3, duration_s), 100e3, start_s, 55, width_hz=23.4e3)
    air.add(air.linear(20e3, duration_s), 130e3, start_s, 15, width_hz=23.4e3)
    strong, weak = air.detect()
    assert_box(strong, air, 100e3, 23.4e3, *times)
    assert weak.offset_hz == pytest.approx(130e3, abs=1e3)
    assert weak.bandwidth_hz == pytest.approx(23.4e3, rel=0.1)
    assert weak.sample_count / air.rate > 0.85 * duration_s


def test_keeps_strangers_on_one_frequency_apart(make_air):
    air = make_air().add_flat(0.2e6, 100e3, 0.1, 0.1).add_flat(0.2e6, 20e3, 0.25, 0.1)
    assert len(air.detect()) == 2


@pytest.mark.parametrize("tones_hz", [[-40e3, 40e3], [-45e3, -15e3, 15e3, 45e3]])
@pytest.mark.parametrize("times", [(0, 0.6), (0.2, 0.1)])
def test_keeps_the_tones_of_wide_fsk_together(make_air, tones_hz, times):
    air = make_air()
    air.add(air.fsk(2e3, times[1], tones_hz), 200e3, times[0], 12, width_hz=90e3)
    (emission,) = air.detect()
    assert emission.offset_hz == pytest.approx(200e3, abs=5e3)
    assert 2 * tones_hz[-1] < emission.bandwidth_hz < 2.6 * tones_hz[-1]


def test_keeps_the_tones_of_slow_fsk_together(make_air):
    air = make_air(250e3, 2)
    air.add(air.fsk(20, 1.6, [-1500, 1500]), 31e3, 0.2, 12, width_hz=700)
    (emission,) = air.detect()
    assert 3000 < emission.bandwidth_hz < 4500


def test_keeps_two_stations_apart_whose_packets_alternate(make_air):
    air = make_air(250e3, 2)
    for turn in range(24):
        packet = air.fsk(2400, 0.05, [-840, 840])
        air.add(packet, (-30e3, 20e3)[turn % 2], 0.05 + 0.075 * turn, 20, width_hz=4e3)
    emissions = air.detect()
    assert {round(each.offset_hz, -4) for each in emissions} == {-30e3, 20e3}
    assert all(each.bandwidth_hz < 8e3 for each in emissions)


def test_keeps_the_pulses_of_a_packet_together(make_air):
    air = make_air(250e3, 1.5)
    air.add(air.keying(2e3, 0.8, [[1, 0, 0, 0], [1] + [0] * 8, [1] + [0] * 60]), -30e3, 0.3, 10)
    (emission,) = air.detect()
    assert emission.offset_hz == pytest.approx(-30e3, abs=2e3)
    assert emission.sample_count / air.rate == pytest.approx(0.8, abs=0.05)


def test_keeps_the_words_of_morse_together(make_air):
    air = make_air(4e3, 15)
    air.add(air.keying(12, 13, [[1, 0], [1, 1, 1, 0], [1] + [0] * 7]), 600, 1, 5)
    (emission,) = air.detect()
    assert emission.sample_count / air.rate == pytest.approx(13, abs=1)


def test_am_is_as_wide_as_its_sidebands(make_air):
    air = make_air(100e3, 2)
    audio = air.linear(8e3, 2).real
    air.add(1 + 0.15 * audio / audio.std(), 20e3, snr_db=35, width_hz=9e3)
    (emission,) = air.detect()
    assert emission.bandwidth_hz == pytest.approx(8e3, rel=0.25)


@pytest.mark.parametrize("duration_s", [0.2, 0.6])
def test_ignores_an_iq_image(make_air, duration_s):
    air = make_air()
    air.add(air.linear(30e3, duration_s), 150e3, 0, 45, width_hz=35e3)
    air.samples += 0.05 * air.samples.conj()
    (emission,) = air.detect()
    assert emission.offset_hz == pytest.approx(150e3, abs=2e3)


def test_ignores_the_harmonics_of_clipping(make_air):
    air = make_air(250e3, 1)
    air.add(air.keying(2e3, 0.4, [[1, 0], [0, 1]]), 17e3, 0.3, 30)
    air.samples = np.clip(air.samples.view("f4"), -8, 8).view("c8")
    (emission,) = air.detect()
    assert emission.offset_hz == pytest.approx(17e3, abs=2e3)
    assert emission.bandwidth_hz < 30e3


def test_dc_beneath_a_signal_is_not_its_noise(make_air):
    air = make_air().add_flat(5e3, 50e3, 0.2, 0.2)
    air.samples += 30
    (emission,) = air.detect()
    assert emission.snr_db == pytest.approx(20, abs=1)


def test_receiver_noise_is_no_emission(make_air):
    """With a slope of 10 dB, a wandering DC spike, a step of the gain, and 8 bits."""
    air = make_air(2.4e6, 2**22 / 2.4e6)
    slope = 10 ** (np.fft.fftfreq(2**22) / 2)
    samples = 4 * np.fft.ifft(np.fft.fft(air.samples) * slope)
    samples[2_500_000:] *= 2
    samples += 10 + 5j + 0.3 * np.sin(np.arange(2**22) / 100_000)
    air.samples = np.round(samples).astype("c8") / 128
    assert air.detect() == []


def test_finds_noiseless_bursts_between_silences(make_air):
    air = make_air(1e6, 1, noise=0)
    air.add(air.linear(50e3, 0.1), 100e3, 0.2).add(air.fsk(10e3, 0.1, [-1e4, 1e4]), -2e5, 0.6)
    fsk, qpsk = air.detect()
    assert_box(qpsk, air, 100e3, 58.5e3, 0.2, 0.1)
    assert fsk.sample_start == pytest.approx(600_000, abs=200)


def test_finds_a_noiseless_tone_in_a_tiny_capture(make_air):
    air = make_air(2.4e6, 0.001, noise=0).add(np.ones(2400), 300e3, snr_db=-10)
    (emission,) = air.detect()
    assert (emission.sample_start, emission.sample_count) == (0, 2400)
    assert emission.offset_hz == pytest.approx(300e3, abs=5e3)
    assert emission.power_dbfs == pytest.approx(-10, abs=0.2)


def test_keeps_a_full_channel_plan_apart(make_air):
    air = make_air(1e6, 0.2)
    for channel in range(-18, 19):
        air.add_flat(channel * 25e3, 16e3)
    assert [round(e.offset_hz / 25e3) for e in air.detect()] == list(range(-18, 19))


def test_finds_the_signals_of_random_scenes():
    pytest.importorskip("gnuradio.gr")
    from gnuradio.dycocl.scenes import match, random_scene

    true = found = matched = 0
    for seed in range(1000, 1004):
        scene = random_scene(seed, signal_count=15)
        detector = Detector(scene.sample_rate_hz)
        emissions = detector.process(scene.samples) + detector.flush()
        true, found = true + len(scene.signals), found + len(emissions)
        matched += len(match(scene.signals, emissions))
    assert matched >= 0.9 * max(true, found)


def test_the_lines_of_a_repeated_preamble_are_no_emissions(make_air):
    air = make_air(1e5, 10)
    for packet in range(20):
        bits = np.concatenate([np.resize([-1, 1], 64), air.rng.choice([-1, 1], 400)])
        frequency = gaussian_filter1d(bits.repeat(20) / 40, 5.3)
        air.add(np.exp(2j * np.pi * np.cumsum(frequency)), 22e3, 0.49 * packet, snr_db=14)
    assert [round(e.offset_hz, -3) for e in air.detect()] == [22e3] * 20
