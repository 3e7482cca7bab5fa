"""How the detector behaves as a stream: pieces, gain, live reports, memory and bad input."""

import tracemalloc
from dataclasses import astuple, replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dycocl.errors import CaptureError
from dycocl.spectrum import Detector

pytestmark = pytest.mark.filterwarnings("error")


def run(pieces, rate=48e3, live=False):
    detector = Detector(rate, live)
    return [e for piece in pieces for e in detector.process(piece)] + detector.flush()


def contents(emissions):
    return [
        (astuple(replace(e, stretches=())), [s.samples.tobytes() for s in e.stretches])
        for e in emissions
    ]


@pytest.fixture(scope="module")
def busy(make_air):
    air = make_air(48e3, 2.5).add_flat(-12e3, 4e3).add_flat(2e3, 3e3, 0.3, 0.2)
    return air.add(air.fsk(300, 1.5, [-2e3, 2e3]), 14e3, 0.8, 5).samples


@settings(max_examples=20, deadline=None, derandomize=True)
@given(cuts=st.lists(st.integers(0, 120_000), max_size=12))
def test_pieces_do_not_matter(busy, cuts):
    pieces = np.split(busy, sorted(cuts))
    assert contents(run(pieces, live=True)) == contents(run([busy], live=True))


def test_one_sample_at_a_time(busy):
    assert contents(run(busy[:40_000, None])) == contents(run([busy[:40_000]])) != []


@pytest.mark.parametrize("gain_db", [-200, -33, 90, 200])
def test_gain_does_not_matter(busy, gain_db):
    plain, scaled = run([busy]), run([busy * np.float32(10 ** (gain_db / 20))])
    assert len(plain) == 3
    for one, other in zip(plain, scaled, strict=True):
        assert other.power_dbfs == pytest.approx(one.power_dbfs + gain_db, abs=0.01)
        for name in ("sample_start", "sample_count", "offset_hz", "bandwidth_hz", "snr_db"):
            assert getattr(other, name) == pytest.approx(getattr(one, name), rel=1e-3)


def test_live_adds_starts_and_updates(busy):
    live = run([busy], live=True)
    assert contents(e for e in live if e.state == "end") == contents(run([busy]))
    steady = [e.state for e in live if e.offset_hz < -10e3]
    assert steady[0] == "start" and steady[-1] == "end" and set(steady[1:-1]) == {"update"}
    closed = {i for e in live if e.state == "end" for i in (e.id, *e.replaces)}
    assert {e.id for e in live} <= closed


def test_a_burst_is_reported_soon_after_its_end(make_air):
    air = make_air(2.4e6, 0.6).add_flat(5e5, 12e3, 0.1, 0.118)
    detector = Detector(air.rate, live=True)
    emissions = detector.process(air.samples[: int((0.218 + 0.17) * air.rate)])
    assert emissions[-1].state == "end"


def test_an_endless_emission_is_one_record_in_bounded_memory(make_air):
    piece = make_air(1e6, 2**19 / 1e6).add_flat(2e5, 1e5).samples
    detector = Detector(1e6)
    tracemalloc.start()
    used = []
    for _ in range(3):
        assert [e for _ in range(12) for e in detector.process(piece)] == []
        used.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert used[-1] < used[0] + 1e6
    (emission,) = detector.flush()
    assert (emission.sample_start, emission.sample_count) == (0, 36 * len(piece))
    first, *later = emission.stretches
    assert first.sample_start == 0 and len(first.samples) == pytest.approx(2**18, rel=0.01)
    assert 2 <= len(later) <= 4 and later[-1].sample_start > emission.sample_count / 2


def test_reset_and_flush_start_afresh(busy):
    detector = Detector(48e3)
    detector.process(busy)
    detector.reset()
    for _ in range(2):
        assert contents(detector.process(busy) + detector.flush()) == contents(run([busy]))


@pytest.mark.parametrize("value", [0, 0.5, np.nan, np.inf, 3e38])
@pytest.mark.parametrize("count", [0, 1, 63, 64, 300, 50_000])
def test_constant_input_is_no_emission(value, count):
    assert run([np.full(count, value, np.complex64)]) == []


def test_bad_samples_spoil_nothing(busy):
    spoilt = busy.copy()
    spoilt[[5, 30_000, 70_000, -1]] = np.nan, np.inf, complex(0, -np.inf), 3e38
    for one, other in zip(run([busy]), run([spoilt]), strict=True):
        assert other.offset_hz == pytest.approx(one.offset_hz, abs=50)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(seed=st.integers(0, 10_000), rate=st.sampled_from([100, 2e3, 48e3, 1e6]))
def test_wild_input_gives_sound_records(make_air, seed, rate):
    rng = np.random.default_rng(seed)
    count = int(10 ** rng.uniform(2, 4.8))
    air = make_air(rate, count / rate, seed, noise=rng.choice([0, 1]))
    for _ in range(rng.integers(6)):
        start, length = rng.integers(count - 8), max(rng.uniform() ** 3 * count, 8)
        offset, width = rng.uniform(-0.5, 0.5) * rate, 10 ** rng.uniform(-3, 0) * rate
        air.add_flat(offset, width, start / rate, length / rate, rng.uniform(0, 80))
    air.samples[slice(*np.sort(rng.integers(count, size=2)))] *= rng.choice([0, 1, 100])
    for e in run([air.samples], rate, live=True):
        assert 0 <= e.sample_start < e.sample_start + e.sample_count <= count
        assert abs(e.offset_hz) <= rate / 2 * 1.07 and 0 < e.bandwidth_hz <= rate
        assert np.isfinite([e.power_dbfs, e.snr_db or 0, e.symbol_rate_hz or 0]).all()
        assert e.stretches and all(np.isfinite(s.samples).all() for s in e.stretches)


@pytest.mark.parametrize("rate", [0, -1, 1e-9, 1e300, np.nan, np.inf])
def test_refuses_an_impossible_rate(rate):
    with pytest.raises(CaptureError, match="sample rate"):
        Detector(rate)


@pytest.mark.parametrize(("count", "warnings"), [(250, 0), (450, 1)])
def test_past_256_emissions_at_once_the_weakest_are_left_out_and_that_is_said(
    make_air, caplog, count, warnings
):
    air, size = make_air(20e6, 0.02), 400_000
    bins, lines = np.linspace(-0.45 * size, 0.45 * size, count).astype(int), np.zeros(size, complex)
    lines[bins] = np.linspace(0.5, 1.5, count) * np.exp(2j * np.pi * air.rng.random(count))
    air.samples += np.fft.ifft(lines, norm="forward")
    emissions = air.detect()
    assert len(emissions) == pytest.approx(min(count, 256), abs=2)
    assert emissions[-1].offset_hz == pytest.approx(9e6, abs=5e3)
    assert caplog.text.count("over 256 emissions at once") == warnings
