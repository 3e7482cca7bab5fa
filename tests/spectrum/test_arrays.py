import numpy as np
import pytest

from dycocl.spectrum import arrays


@pytest.mark.parametrize("count", [1, 2, 7, 48])
def test_the_lean_forms_agree_with_numpy(count):
    values = np.random.default_rng(count).standard_normal(count)
    assert arrays.median(values) == pytest.approx(np.median(values))
    assert arrays.quantile(values, 0.9) == pytest.approx(np.quantile(values, 0.9))
    assert arrays.with_edges(values, 3).tolist() == np.pad(values, 3, mode="edge").tolist()


def test_pools_are_means_and_a_remainder_takes_the_cells_before_it():
    grid = np.random.default_rng(0).random((6, 16), np.float32)
    assert arrays.pool_cells(grid, 4) == pytest.approx(
        np.array([grid[:4].mean(0), grid[2:].mean(0)])
    )
    assert arrays.pool_bins(grid, 8) == pytest.approx(grid.reshape(6, 2, 8).mean(2))
