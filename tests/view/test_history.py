from dataclasses import replace
from datetime import datetime, timezone

import numpy as np
import pytest

pytest.importorskip("gnuradio.gr")
from gnuradio.dycocl.view.history import LEVELS_DB, ROWS, History

from dycocl.tuning import Tuning

TUNING = Tuning(1e6, 433.92e6)


def fed(samples, span_s=0.6, piece=4096):
    history = History(span_s, 256)
    history.retune(TUNING)
    for start in range(0, len(samples), piece):
        history.add_samples(samples[start : start + piece].astype(np.complex64))
    return history


def test_a_full_scale_burst_reads_0_dbfs_in_its_rows_and_bin():
    samples = np.zeros(10_000, dtype=complex)
    samples[2000:5000] = 1j ** np.arange(3000)  # a quarter of the rate
    rows, bins = np.nonzero(LEVELS_DB[fed(samples).snapshot().rows] == 0)
    assert (rows.tolist(), bins.tolist()) == ([5, 6, 7], [192] * 3)


@pytest.mark.parametrize("span_s", [0.03, 0.6])
@pytest.mark.parametrize("piece", [1, 333])
def test_rows_do_not_depend_on_how_the_stream_is_cut(span_s, piece):
    noise = np.random.default_rng(0).normal(size=6000).view(complex)
    whole, cut = fed(noise, span_s).snapshot(), fed(noise, span_s, piece).snapshot()
    assert np.array_equal(whole.rows, cut.rows)


def test_samples_that_are_not_numbers_leave_the_levels_finite():
    snapshot = fed(np.repeat([np.nan, np.inf, 0, 1e38], 1000)).snapshot()
    assert -np.inf < snapshot.floor_db < snapshot.peak_db < np.inf


def test_only_emissions_still_in_view_or_on_the_air_are_shown(record):
    history = fed(np.zeros(1_000_000))
    history.add_record(replace(record, id=1))
    history.add_record(replace(record, id=2, state="start"))
    history.add_record(replace(record, id=3, sample_count=300_000))
    snapshot = history.snapshot()
    assert len(snapshot.rows) == ROWS
    assert [each.id for each in snapshot.records] == [2, 3]


def test_a_flood_of_records_is_bounded_and_spares_what_is_on_the_air(record):
    history = fed(np.zeros(1000))
    for number in range(700):
        history.add_record(replace(record, id=number, state="end" if number else "start"))
    records = history.snapshot().records
    assert (len(records), records[0].id, records[-1].id) == (500, 0, 699)


def test_a_retune_clears_the_picture_and_a_clock_jump_does_not():
    history = fed(np.zeros(5500))
    history.retune(replace(TUNING, utc=datetime(2024, 1, 1, tzinfo=timezone.utc)))
    assert len(history.snapshot().rows) == 5
    history.retune(replace(TUNING, centre_hz=868e6))
    history.add_samples(np.zeros(2000, dtype=np.complex64))
    assert (len(history.snapshot().rows), history.snapshot().newest_sample) == (2, 7500)
