"""Which cells hold more than noise.

A faint signal shows only when it is averaged over its own extent, which is not known yet. So the
block is tested in tiles of several shapes, each against the threshold that its size allows.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammainccinv

from dycocl.spectrum.arrays import pool_bins, pool_cells
from dycocl.spectrum.transform import BLOCK_CELLS, CELL_ROWS, CORRELATED_BINS

_FALSE_ALARM = 1e-10  # the chance that noise lifts one tile over its threshold
_FLOOR_MARGIN = 1.25  # for the error of the floor itself
_LEAST_RATIO = 1.8  # a real floor ripples, however long it is averaged
_CLIP = 10.0  # a strong cell counts as this, or it would light every larger tile around it
_TILE_CELLS = (4, BLOCK_CELLS)
_WIDENING = 8  # from one width of tile to the next
_WIDEST_BINS = 64


@lru_cache(4096)
def threshold(cells: int, bins: int) -> float:
    """The mean power over the floor that a tile of noise does not reach."""
    values = cells * CELL_ROWS * max(bins / CORRELATED_BINS, 1)
    return max(float(_FLOOR_MARGIN * gammainccinv(values, _FALSE_ALARM) / values), _LEAST_RATIO)


def outstanding(ratio: NDArray[np.float32]) -> NDArray[np.bool_]:
    """[cells, bins] of power over the floor -> the cells of every tile that passes."""
    return _passing(np.minimum(ratio, np.float32(_CLIP)), bins=1)


def _passing(grid: NDArray[np.float32], bins: int) -> NDArray[np.bool_]:
    """The tiles of this width and wider ones. A column of `grid` is the mean of `bins` bins."""
    count, columns = grid.shape
    found = grid > threshold(1, bins)
    for cells in _TILE_CELLS:
        passed = pool_cells(grid, cells) > threshold(min(cells, count), bins)
        found |= passed.repeat(cells, axis=0)[:count]
    if bins < _WIDEST_BINS and columns >= _WIDENING**2:
        wider = _passing(pool_bins(grid, _WIDENING), bins * _WIDENING)
        # Repeats each flag into eight bytes, many times faster than np.repeat does.
        found |= (wider * np.uint64(0x0101010101010101)).view(np.bool_)
    return found
