import gc
import multiprocessing
import weakref
from dataclasses import replace
from datetime import datetime, timezone

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dycocl.recognition import band_monitor
from dycocl.recognition.band_monitor import BandMonitor
from dycocl.recognition.engine import Engine
from dycocl.spectrum import Detector, tracking
from dycocl.tuning import Tuning

TUNING = Tuning(1e6, 100e6, datetime(2024, 1, 2, 3, 4, 5, tzinfo=timezone.utc))


def run(monitor, *pieces):
    return [record for piece in pieces for record in monitor.process(piece)] + monitor.flush()


@pytest.fixture(scope="module")
def whole(signals):
    return run(BandMonitor(TUNING), signals.band())


def test_a_record_tells_the_truth(whole):
    qpsk, bpsk = whole
    assert (qpsk.modulation, qpsk.label, qpsk.state) == ("QPSK", "QPSK", "end")
    assert qpsk.confidence > 0.9
    assert (qpsk.sample_start, qpsk.sample_count) == pytest.approx((50_000, 60_000), abs=300)
    assert (qpsk.time_s, qpsk.duration_s) == pytest.approx((0.05, 0.06), abs=3e-4)
    assert qpsk.utc.startswith(("2024-01-02T03:04:05.049", "2024-01-02T03:04:05.050"))
    assert (qpsk.offset_hz, qpsk.freq_hz) == pytest.approx((200e3, 100.2e6), abs=2e3)
    assert qpsk.bandwidth_hz == pytest.approx(58e3, rel=0.15)
    assert qpsk.symbol_rate_hz == pytest.approx(50e3, rel=0.005)
    assert qpsk.power_dbfs == pytest.approx(20 * np.log10(0.03), abs=0.5)
    assert qpsk.snr_db == pytest.approx(10 * np.log10(9 / 0.058), abs=1)
    assert (bpsk.modulation, bpsk.sample_start + bpsk.sample_count) == ("BPSK", 300_000)
    assert qpsk.id != bpsk.id


@settings(derandomize=True, deadline=None, max_examples=6)
@given(cuts=st.lists(st.integers(0, 300_000), min_size=1, max_size=8))
def test_records_do_not_depend_on_the_cuts(signals, whole, cuts):
    assert run(BandMonitor(TUNING), *np.split(signals.band(), sorted(cuts))) == whole


@pytest.mark.parametrize("live", [False, True])
def test_without_waiting_the_same_records_come_later(signals, monkeypatch, live):
    monkeypatch.setattr(band_monitor, "BATCH_EMISSIONS", 3)
    pieces = [signals.band(), signals.noise(200_000, 1e-4)] * 8
    monitor = BandMonitor(TUNING, live=live)
    waited = [record for piece in pieces for record in monitor.process(piece)]
    monitor.reset()
    early = [record for piece in pieces for record in monitor.process(piece, wait=False)]
    late = monitor.process(pieces[0][:0])
    assert early and late and early + late == waited


def test_only_a_doubtful_emission_gets_all_its_frames(signals, monkeypatch):
    counts, read = [], Engine.read
    monkeypatch.setattr(Engine, "read", lambda self, x: (counts.append(len(x)), read(self, x))[1])
    clear = signals.psk(4, 200_000, 8)
    shapeless = np.convolve(signals.noise(200_000, seed=1), np.hanning(16) / 2.4, "same")
    for burst, expected in ((clear, ("QPSK", 4)), (shapeless, ("unknown", 24))):
        counts.clear()
        samples = signals.noise(300_000, 1e-4)
        samples[50_000:250_000] += 0.03 * burst * 1j ** np.arange(200_000)
        (record,) = run(BandMonitor(TUNING), samples)
        assert (record.modulation, sum(counts)) == expected


def test_live_an_emission_starts_and_ends_under_one_id(signals):
    samples = signals.noise(1_500_000, 1e-4)
    samples[100_000:] += 0.03 * signals.psk(4, 1_400_000, 20) * 1j ** np.arange(1_400_000)
    records = run(BandMonitor(TUNING, live=True), samples)
    assert [record.state for record in records[:2] + records[-1:]] == ["start", "update", "end"]
    assert {(record.id, record.modulation) for record in records} == {(0, "QPSK")}
    assert records[-1:] == run(BandMonitor(TUNING), samples)


@pytest.mark.parametrize("amplitude", [0.3, 3, 100])
def test_a_carrier_stays_a_carrier_at_any_strength(signals, amplitude):
    samples = signals.noise(600_000) + amplitude * np.exp(2j * np.arange(600_000))
    records = run(BandMonitor(TUNING, live=True), samples.astype(np.complex64))
    assert records[-1].modulation == "carrier"
    assert {record.modulation for record in records} <= {"carrier", "unknown"}


def test_morse_on_the_noise_of_a_narrow_receiver_is_ook(signals):
    count, frequency = 30_000, np.fft.fftfreq(30_000, 1 / 2000)
    hump = np.fft.ifft(np.fft.fft(signals.noise(count)) / (1 + (frequency / 200) ** 4))
    runs = np.random.default_rng(0).choice([1, 1, 3], 200) * 160
    key = np.repeat(np.arange(200) % 2, runs)[:count]
    samples = (hump + 0.8 * key * np.exp(0.3j * np.arange(count))) * np.exp(1j * np.arange(count))
    records = run(BandMonitor(Tuning(2000)), samples + signals.noise(count, 1e-4, seed=1))
    assert max(records, key=lambda record: record.power_dbfs).modulation == "OOK"


def test_no_record_spans_a_retune_or_a_gap_and_counts_run_on(signals):
    monitor, band = BandMonitor(TUNING), signals.band()
    records = monitor.process(band[:80_000]) + monitor.retune(Tuning(2e6, 200e6))
    records += monitor.skip(1_000) + run(monitor, band)
    before, after, _ = records
    assert before.sample_start + before.sample_count == 80_000
    assert before.freq_hz == pytest.approx(100.2e6, abs=2e3)
    assert after.sample_start == pytest.approx(131_000, abs=300)
    assert after.time_s == pytest.approx(0.08 + 51_000 / 2e6, abs=3e-4)
    assert after.freq_hz == pytest.approx(200.4e6, abs=4e3) and after.utc is None
    assert len({record.id for record in records}) == 3


def test_baseband_is_the_centred_signal(signals, whole):
    first = run(BandMonitor(TUNING, keep_baseband=True), signals.band())[0]
    assert replace(first, baseband=None) == whole[0] and whole[0].baseband is None
    samples = first.baseband.samples[first.baseband.active]
    assert len(samples) / first.baseband.sample_rate_hz == pytest.approx(0.06, abs=1e-3)
    assert abs(np.angle(np.vdot(samples[:-1], samples[1:]))) < 0.1


@pytest.mark.parametrize("count", [100_000, 400_000])
def test_ofdm_wider_than_the_receiver_is_one_record(signals, count):
    samples = signals.ofdm(count, 512, 64) + signals.noise(count, 0.3)
    (record,) = run(BandMonitor(TUNING), samples)
    assert (record.modulation, record.sample_count, record.bandwidth_hz) == ("OFDM", count, 1e6)


def test_a_broken_sample_does_not_hide_ofdm_wider_than_the_receiver(signals):
    samples = signals.ofdm(200_000, 512, 64) + signals.noise(200_000, 0.3)
    samples[5000] = np.nan
    (record,) = run(BandMonitor(TUNING), samples)
    assert record.modulation == "OFDM" and np.isfinite(record.power_dbfs)


def test_live_ofdm_wider_than_the_receiver_starts_after_the_first_look(signals):
    samples = signals.ofdm(140_000, 512, 64) + signals.noise(140_000, 0.3)
    (record,) = BandMonitor(TUNING, live=True).process(samples)
    assert (record.modulation, record.state) == ("OFDM", "start")


def heard_in(samples):
    return [each.modulation for each in run(BandMonitor(TUNING, device="cpu"), samples)]


def test_a_forked_process_can_monitor_after_its_parent_has(signals, whole):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(heard_in, [signals.band()]).get(60) == ["QPSK", "BPSK"]


def test_a_dropped_monitor_is_freed_at_once(signals):
    monitor = BandMonitor(TUNING)
    run(monitor, signals.band())
    gc.disable()
    try:
        reference = weakref.ref(monitor)
        del monitor
        assert reference() is None
    finally:
        gc.enable()


def test_ofdm_that_the_detector_reports_is_not_reported_again_for_the_whole_band(signals):
    samples = signals.noise(600_000, 0.01)
    samples[:400_000] += signals.ofdm(400_000, 512, 64)
    assert [record.modulation for record in run(BandMonitor(TUNING), samples)] == ["OFDM"]


@pytest.mark.parametrize("fill", [0, np.nan, np.inf, 3e38])
def test_samples_without_a_signal_make_no_claim(signals, fill):
    samples = signals.noise(400_000)
    samples[150_000:200_000] = fill
    assert {record.modulation for record in run(BandMonitor(TUNING), samples)} <= {"unknown"}


def test_it_may_start_untuned_and_count_what_it_cannot_read(signals):
    monitor = BandMonitor()
    with pytest.raises(ValueError, match="retune"):
        monitor.process(signals.band())
    assert monitor.skip(200_000) + monitor.retune(Tuning(2e6)) == []
    assert run(monitor, signals.band())[0].time_s == pytest.approx(0.125, abs=3e-4)


def test_a_gap_in_many_pieces_resets_the_detector_once(signals, monkeypatch):
    monitor, resets, reset = BandMonitor(TUNING), [], Detector.reset
    monkeypatch.setattr(Detector, "reset", lambda detector: resets.append(reset(detector)))
    monitor.process(signals.noise(1000))
    for _ in range(10):
        monitor.skip(1000)
    assert len(resets) == 1


def test_crowding_is_said_once_a_stream_however_often_it_is_retuned(signals, monkeypatch):
    monkeypatch.setattr(tracking, "MOST_TRACKS", 0)
    said = []
    monitor = BandMonitor(warn=said.append)
    for streams in (1, 2):
        monitor.reset()
        for _ in range(2):
            monitor.retune(TUNING)
            assert run(monitor, signals.band()) == []
        assert len(said) == streams
