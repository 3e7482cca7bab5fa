"""The noise floor, seen both ways: what each band falls to in time, and what lies between signals.

Neither view is enough. A signal that never stops has no quiet moment, and a burst that fills the
band has no quiet neighbourhood.
"""

from collections import deque
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter1d, minimum_filter1d

from dycocl.spectrum.arrays import median, pool_bins, pool_cells, with_edges
from dycocl.spectrum.transform import CELL_ROWS, CORRELATED_BINS, Block

# The floor is worked out on a coarse grid: bands of a few bins, and slices of a few cells.
_MOST_BANDS = 256
_LEAST_BAND_BINS = 2
_SLICE_CELLS = 4
_MEMORY_BLOCKS = 16
_QUIET_SIGMAS = 5.0  # from the lowest to the highest level that noise alone gives
_BLOCK_SPREAD = 0.1  # of a band's quiet level, from block to block

_DYNAMIC_RANGE = 1e-9  # the floor is at least this share of the strongest band
_TINY = float(np.finfo(np.float32).tiny)
_SILENCE = 1e-12  # a cell whose typical band holds less than this share of it has no noise at all
_STOP_BAND = 1e-4  # of the floor's top: what shows in a deeper stop band has leaked there
_DC_WANDER = 0.003  # of the DC's power: what is left of it after its mean is taken out

_PASSBAND = 0.03  # of the floor's top
_RISE_PARTS = 16  # of the passband, which must all have risen
_LEAST_PART_BANDS = 4
_EVEN_RISE = 2.0  # the typical part has risen by less than this times the lowest

_SHELF_STEP = 0.05  # of the band
_SHELF_WIDTHS = np.arange(0.3, 0.96, _SHELF_STEP)
_OVERHANG = 0.08  # of the band
_GAP_DEPTH = 3.0  # a narrow dip this deep lies between two channels
_SHELF_DROP = 1.4  # a shelf falls by less than this over two steps of width
_LEDGE_DROP = 1.1  # or, if it is narrow, by less than this over one
_HYSTERESIS = 1.15  # in favour of the shelf that was chosen last
_LEAST_BUMP = 1.5  # a lower, broad rise above a shelf is no signal
_PLATEAU_RISE = 4.0  # over the floor on both sides of it


@dataclass(frozen=True)
class Floor:
    density: NDArray[np.float32]  # [bins]: noise power in each bin, plateau included
    gain: NDArray[np.float32]  # [cells]: at least 1; above it while the whole floor has stepped up
    base: float  # noise power in a bin beside the plateau
    plateau: slice | None  # bins where the floor is so far above `base` that it may be a signal


class NoiseFloor:
    def __init__(self) -> None:
        self._quiet: deque[NDArray[np.float32]] = deque(maxlen=_MEMORY_BLOCKS)
        self._peaks: deque[float] = deque(maxlen=_MEMORY_BLOCKS)
        self._level = np.empty(0, np.float32)  # [bands]: the latest floor
        self._shelf = -1  # the index of the width that it rests on

    def update(self, block: Block) -> Floor:
        """The floor under the next block."""
        size = block.power.shape[1]
        band_bins = max(size // _MOST_BANDS, _LEAST_BAND_BINS)
        bands = pool_bins(block.power, band_bins)
        audible = (bands > np.float32(_SILENCE) * bands.sum(axis=1, keepdims=True)).sum(axis=1)
        # The cells next to digital silence are partly silent too.
        has_noise = minimum_filter1d(2 * audible >= bands.shape[1], 3)
        self._peaks.append(max(float(bands.max()), block.dc_power))
        least = np.float32(max(max(self._peaks) * _DYNAMIC_RANGE, _TINY))
        bands = np.maximum(bands, least)

        if has_noise.any():
            spread = (CORRELATED_BINS / (band_bins * CELL_ROWS * _SLICE_CELLS)) ** 0.5
            quiet = self._remember(_quiet_level(pool_cells(bands[has_noise], _SLICE_CELLS), spread))
        else:
            quiet = bands.mean(axis=0)
        level = self._level = self._under_signals(quiet)
        gain = _lasting(self._common_rise(bands / level))
        level = np.maximum(level, max(level.max() * np.float32(_STOP_BAND), least))

        centres = (np.arange(len(level)) + 0.5) * band_bins - 0.5
        # On a steep filter skirt, err towards the higher neighbour.
        density = np.interp(np.arange(size), centres, maximum_filter1d(level, 3, mode="wrap"))
        density[size // 2 - 1 : size // 2 + 2] += _DC_WANDER * block.dc_power
        return Floor(density.astype(np.float32), gain, *_plateau(level, band_bins))

    def _remember(self, quiet: NDArray[np.float32]) -> NDArray[np.float32]:
        """Each band's quiet level over recent blocks, raised at once if the whole floor rose."""
        self._quiet.append(quiet)
        if len(self._quiet) == 1:
            return quiet
        past = np.array(self._quiet)
        return _quiet_level(past * self._common_rise(quiet / past)[:, None], _BLOCK_SPREAD)

    def _under_signals(self, spectrum: NDArray[np.float32]) -> NDArray[np.float32]:
        """The spectrum with its signals cut away: an opening, which keeps slopes and skirts.

        The opening is widened until it rests on a shelf, or it would only slice the top off a
        wide, rounded signal.
        """
        # Neither a dip of the noise nor an OFDM signal's empty centre is a glimpse of the floor.
        closed = minimum_filter1d(maximum_filter1d(spectrum, 3), 3)
        is_gap = closed > _GAP_DEPTH * spectrum
        is_gap[len(spectrum) // 2 - 1 : len(spectrum) // 2 + 1] = False
        closed[is_gap] = spectrum[is_gap]
        # A window may hang over the band's edge, to follow a slope up to it.
        overhang = int(_OVERHANG * len(spectrum))
        closed = with_edges(closed, overhang)
        step = max(round(_SHELF_STEP * len(spectrum)), 1)
        for index, share in enumerate(_SHELF_WIDTHS):
            width = int(share * len(spectrum)) | 1
            ease = _HYSTERESIS ** (-1 if index < self._shelf else index == self._shelf)
            if _is_shelf(closed, width, step, ease, may_be_narrow=index > 0):
                break
        self._shelf = index
        opened = maximum_filter1d(_erode(closed, width), width)[overhang:][: len(spectrum)]
        # An opening follows the dips of the noise. The bands that lie near it tell by how much.
        rise = spectrum / opened
        return opened * np.float32(median(rise[rise <= max(2, rise.min())]))

    def _common_rise(self, ratio: NDArray[np.float32]) -> NDArray[np.float32]:
        """[times, bands] -> [times]: how far the whole passband has risen, or 1 if it has not."""
        ratio = ratio[:, self._level > _PASSBAND * self._level.max()]
        width = min(max(ratio.shape[1] // _RISE_PARTS, _LEAST_PART_BANDS), ratio.shape[1])
        parts = np.sort(pool_bins(ratio[:, : ratio.shape[1] // width * width], width), axis=1)
        lowest, middle = parts[:, 0], parts[:, parts.shape[1] // 2]
        return np.where(middle < _EVEN_RISE * lowest, np.maximum(middle, 1), np.float32(1))


def _quiet_level(levels: NDArray[np.float32], spread: float) -> NDArray[np.float32]:
    """[times, bands] -> [bands]: the mean of the levels within noise of each band's lowest."""
    quiet = levels <= levels.min(axis=0) * np.float32(np.exp(_QUIET_SIGMAS * spread))
    return (levels * quiet).sum(axis=0) / quiet.sum(axis=0, dtype=np.float32)


def _is_shelf(
    spectrum: NDArray[np.float32], width: int, step: int, ease: float, may_be_narrow: bool
) -> bool:
    """Whether the highest level that holds over `width` bands is flat, or has nothing on it."""

    def top(bands: int) -> float:
        return float(_erode(spectrum, bands).max())

    level = top(width)
    return (
        top(width // 3 | 1) < _LEAST_BUMP * ease * level
        or level < _SHELF_DROP * ease * top(width + 2 * step)
        or (may_be_narrow and level < _LEDGE_DROP * ease * top(width + step))
    )


def _erode(spectrum: NDArray[np.float32], width: int) -> NDArray[np.float32]:
    return minimum_filter1d(spectrum, width, mode="nearest")


def _lasting(rise: NDArray[np.float32]) -> NDArray[np.float32]:
    """The lasting part of each cell's rise."""
    span = 2 * _SLICE_CELLS - 1  # anything shorter is a burst that fills the band
    return maximum_filter1d(minimum_filter1d(rise, span), span)


def _plateau(level: NDArray[np.float32], band_bins: int) -> tuple[float, slice | None]:
    """The level beside the floor's top, and the bins well above it. A mere slope has none."""
    top = int(level.argmax())
    base = float(max(level[: top + 1].min(), level[top:].min()))
    if level[top] < _PLATEAU_RISE * base:
        return base, None
    raised = np.flatnonzero(level > 2 * base)
    return base, slice(raised[0] * band_bins, (raised[-1] + 1) * band_bins)
