from collections import Counter

import numpy as np
import pytest

from dycocl.errors import DataError
from dycocl.experiments.dataset import DataSet

CELLS = [(label, snr) for label in range(3) for snr in (-2, 4)]


def counting_set(per_cell=50, overlapping=False):
    """Every sample has a value of its own, so a leak shows as a value on both sides."""
    labels, snr_db = np.repeat(CELLS, per_cell, axis=0).T
    hop = 4 if overlapping else 8
    frames = (
        hop * np.arange(len(labels))[:, None]
        + np.arange(8)
        + 1e4j * (10 * labels + snr_db)[:, None]
    )
    return DataSet.from_arrays("ramp", "ABC", frames, labels, snr_db, overlapping)


def samples(data):
    return set(data.frames(range(len(data))).ravel().tolist())


def cell_sizes(data):
    sizes = Counter(zip(data.labels.tolist(), data.snr_db.tolist(), strict=True))
    return {sizes[cell] for cell in CELLS}


def test_rows_come_in_any_order_and_repeat_through_nested_subsets():
    data = counting_set().subset([299, 7, 120, 60]).subset([2, 0, 1])
    frames = data.frames([1, 2, 1, 0])
    assert frames.dtype == np.complex64
    assert frames[:, 0].real.tolist() == [8 * 299, 8 * 7, 8 * 299, 8 * 120]
    assert (len(data), data.frame_length) == (3, 8)
    assert (data.labels.tolist(), data.snr_db.tolist()) == ([1, 2, 0], [-2, 4, -2])
    assert data.frames([]).shape == (0, 8)


def test_a_subset_takes_a_mask_and_copies_no_samples():
    frames = np.zeros((3, 8), np.complex64)
    data = DataSet.from_arrays("zeros", "A", frames, [0, 0, 0], [0, 2, 0])
    subset = data.subset(data.snr_db > 0)
    frames[1] = 5
    assert samples(subset) == {5}


def test_a_split_divides_every_cell_and_loses_nothing():
    data = counting_set()
    parts = data.split((0.6, 0.3, 0.1), seed=0)
    assert [cell_sizes(part) for part in parts] == [{30}, {15}, {5}]
    assert set().union(*map(samples, parts)) == samples(data)


@pytest.mark.parametrize("seed", range(4))
def test_overlapping_frames_split_into_ranges_that_share_no_sample(seed):
    data = counting_set(overlapping=True)
    shuffled = data.subset(np.random.default_rng(seed).permutation(len(data)))
    parts = shuffled.split((0.6, 0.2, 0.2), seed)
    assert sum(len(samples(part)) for part in parts) == len(set().union(*map(samples, parts)))
    assert sum(map(len, parts)) >= len(data) - 4 * len(CELLS)


@pytest.mark.parametrize("overlapping", [False, True])
def test_the_rest_shares_no_sample_with_the_shots_after_any_subsetting(overlapping):
    data = counting_set(overlapping=overlapping).at_most(40, seed=1)
    data = data.subset(np.random.default_rng(0).integers(len(data), size=400))
    shots, rest = data.draw_shots(5, seed=2)
    assert cell_sizes(shots) == {5}
    assert not samples(shots) & samples(rest)
    assert len(rest) > 150


def test_separate_frames_are_all_either_shots_or_rest():
    assert cell_sizes(counting_set().draw_shots(2, seed=0)[1]) == {48}


def test_a_larger_draw_contains_a_smaller_one():
    few, more = (counting_set().draw_shots(shots, seed=3)[0] for shots in (1, 5))
    assert samples(few) < samples(more)


def test_thinning_leaves_small_cells_whole():
    assert cell_sizes(counting_set().subset(range(46, 300)).at_most(9, seed=0)) == {4, 9}


@pytest.mark.parametrize("overlapping", [False, True])
@pytest.mark.parametrize(
    "divide",
    [
        lambda data, seed: data.split((0.5, 0.5), seed)[0],
        lambda data, seed: data.draw_shots(3, seed)[0],
        lambda data, seed: data.at_most(3, seed),
    ],
)
def test_the_seed_decides(divide, overlapping):
    first, again, other = (samples(divide(counting_set(50, overlapping), s)) for s in (0, 0, 1))
    assert first == again != other


@pytest.mark.parametrize(
    ("divide", "message"),
    [
        (lambda data: data.subset(range(299)).draw_shots(50, 0), "only 49 frames of C at 4 dB"),
        (lambda data: data.draw_shots(-1, 0), "cannot draw -1"),
        (lambda data: data.split((0.5, 0.4), 0), "add up to 1"),
        (lambda data: data.split((1.5, -0.5), 0), "positive"),
        (lambda data: data.at_most(1, 0).split((0.6, 0.4), 0), "too few frames"),
        (lambda data: data.subset([]).draw_shots(1, 0), "no frames"),
    ],
)
def test_an_impossible_division_is_refused(divide, message):
    with pytest.raises(DataError, match=message):
        divide(counting_set())
