import io
import tracemalloc

import numpy as np
import pytest
from PIL import Image

from dycocl.report.overview import BINS, Overview


def picture(samples, piece=100_000, columns=64):
    overview = Overview(columns)
    for start in range(0, len(samples), piece):
        overview.feed(samples[start : start + piece])
    return np.array(Image.open(io.BytesIO(overview.png()))), overview.sample_span


def test_a_burst_shows_where_it_is_however_the_stream_is_cut(signals):
    samples = signals.noise(400_000, 1e-4)
    samples[100_000:200_000] += 0.1 * np.exp(2j * np.pi * 0.25 * np.arange(100_000))
    shades, span = picture(samples)
    rows, columns = np.nonzero(shades == shades.max())
    assert rows.mean() == pytest.approx(BINS / 4, abs=1.5)
    column = span / shades.shape[1]
    assert columns[[0, -1]] * column == pytest.approx([100_000, 200_000], abs=2 * column)
    assert np.array_equal(shades, picture(samples, piece=97)[0])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("value", [0, np.nan, np.inf, 3e38])
@pytest.mark.parametrize("count", [1, 5000])
def test_samples_without_a_spectrum_make_a_dark_picture(value, count):
    assert not picture(np.full(count, value, np.complex64))[0].any()


def test_memory_does_not_grow_with_the_length(signals):
    overview, samples, held = Overview(64), signals.noise(1 << 15), []
    tracemalloc.start()
    for _ in range(100):
        overview.feed(samples)
        held.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert held[-1] < held[9] + 50_000
