from dataclasses import replace

import pytest

pytest.importorskip("gnuradio.gr")
from gnuradio.dycocl.scenes import Signal, match

TRUTH = Signal(
    modulation="QPSK",
    sample_start=1000,
    sample_count=1000,
    offset_hz=0,
    bandwidth_hz=100,
    snr_db=20,
    symbol_rate_hz=80,
)


@pytest.mark.parametrize(
    ("change", "matches"),
    [
        ({"sample_count": 500}, True),
        ({"sample_count": 499}, False),
        ({"bandwidth_hz": 201}, False),
        ({"offset_hz": 33}, True),
        ({"offset_hz": 34}, False),
        ({"offset_hz": 1000, "sample_start": 9000}, False),
    ],
)
def test_boxes_must_overlap_by_half(change, matches):
    assert bool(match([TRUTH], [replace(TRUTH, **change)])) == matches


def test_a_signal_takes_only_its_best_box():
    assert match([TRUTH], [replace(TRUTH, bandwidth_hz=70), TRUTH]) == [(TRUTH, TRUTH)]


def test_only_a_carrier_matches_a_hairline():
    hairline = replace(TRUTH, bandwidth_hz=1)
    assert match([replace(TRUTH, modulation="carrier")], [hairline])
    assert not match([TRUTH], [hairline])


def test_nothing_matches_nothing():
    assert match([], [TRUTH]) == match([TRUTH], []) == []
