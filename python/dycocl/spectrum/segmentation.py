"""Cutting one block of the spectrogram into boxes.

Cells that stand out at any scale are kept. Their spectrum is cut at its valleys, and each band is
then cut at its pauses.
"""

from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammainccinv

from dycocl.spectrum.bands import Band, central_band, occupied_band, runs
from dycocl.spectrum.noise_floor import Floor
from dycocl.spectrum.spectrogram import (
    BLOCK_CELLS,
    CELL_ROWS,
    CORRELATED_BINS,
    Block,
    pool_bins,
    pool_cells,
)

_FALSE_ALARM = 1e-10  # the chance that noise lifts one tile over its threshold
_FLOOR_MARGIN = 1.25  # for the error of the floor itself
_LEAST_RATIO = 1.8  # a real floor ripples, however long it is averaged
_CLIP = 10.0  # so that a strong cell does not light the larger tiles around it
_TILE_BINS = (1, 8, 64)
_TILE_CELLS = (1, 4, BLOCK_CELLS)
_VALLEY = 3.0  # how far below the peaks on both sides a spectrum must fall to be cut
_VALLEY_OFFSET = 1.2
_JOINED = 4.0
_TOUCHING = 0.1
_TOGETHER = 0.9  # the correlation in time above which touching bands are one
_ON_SHARE = 0.03  # of a band's typical power, below which it is off
_PAUSE_CELLS = 3
_KEYED = 8
_LEAST_OFF_CELLS = 3
_RIPPLE = 0.25
_SIGMAS = 2.0
_BODY_SHARE = 0.1
_LEAST_BINS = 4


@dataclass(frozen=True, eq=False)
class Box:
    start: int  # cells since the stream began
    stop: int
    first_bin: int
    energy: NDArray[np.float64]  # [bins from first_bin]: power above the floor, summed over cells
    band: Band
    power: float  # while it is on
    noise: float  # power in each bin beneath it


def find_boxes(block: Block, floor: Floor) -> list[Box]:
    ratio = block.power * (1 / floor.density) * (1 / floor.gain)[:, None]
    outstanding = _outstanding(ratio)
    if not outstanding.any():
        return []
    surplus = (ratio - 1) * outstanding
    excess = surplus * floor.density
    excess *= floor.gain[:, None]
    noise = floor.density * floor.gain.mean()
    boxes = []
    for low, high in _bands(surplus, outstanding):
        boxes += _split_in_time(excess[:, low:high], noise[low:high], block.first_cell, low)
    return _join_touching(boxes)


@lru_cache(4096)
def _threshold(cells: int, bins: int) -> float:
    values = cells * CELL_ROWS * max(bins / CORRELATED_BINS, 1)
    return max(_FLOOR_MARGIN * gammainccinv(values, _FALSE_ALARM) / values, _LEAST_RATIO)


def _outstanding(ratio: NDArray[np.float32]) -> NDArray[np.bool_]:
    """The cells of every tile, of any size, whose mean power noise cannot explain."""
    count, size = ratio.shape
    found = ratio > _threshold(1, 1)
    grid, pooled_bins = np.minimum(ratio, np.float32(_CLIP)), 1
    for bins in _TILE_BINS:
        if bins > max(size // 8, 1):
            break
        grid, pooled_bins = pool_bins(grid, bins // pooled_bins), bins
        tiles = grid > _threshold(1, bins)
        for cells in _TILE_CELLS[1:]:
            loud = pool_cells(grid, cells) > _threshold(min(cells, count), bins)
            tiles |= loud.repeat(cells, axis=0)[:count]
        found |= tiles.repeat(bins, axis=1) if bins > 1 else tiles
    return found


def _bands(surplus: NDArray[np.float32], outstanding: NDArray[np.bool_]) -> list[tuple[int, int]]:
    """Ranges of bins, each with one peak, or with several that are joined and move together."""
    counts = outstanding.sum(axis=0, dtype=np.uint8).astype(np.float32)
    # The offset keeps the ups and downs of noise from passing for valleys.
    spectrum = np.maximum(surplus.sum(axis=0), 0) + _VALLEY_OFFSET * np.sqrt(counts)
    bands = []
    for low, high in runs(counts > 0):
        cuts = low + np.array(_valleys(spectrum[low:high]), np.intp)
        if len(cuts):
            lobes = np.add.reduceat(surplus[:, low:high], np.append(low, cuts) - low, axis=1)
            amplitude = np.sqrt(np.maximum(lobes, 0))
            amplitude -= amplitude.mean(axis=0)
            norm = np.linalg.norm(amplitude, axis=0)
            agreement = (amplitude[:, 1:] * amplitude[:, :-1]).sum(axis=0)
            together = agreement > _TOGETHER * norm[1:] * norm[:-1]
            cuts = cuts[~together | (spectrum[cuts] < _JOINED * np.sqrt(counts[cuts]))]
        bands += pairwise([low, *cuts.tolist(), high])
    return bands


def _valleys(spectrum: NDArray[np.floating]) -> list[int]:
    """The lowest bin of every dip that has a clearly higher peak on both sides."""
    found = []
    peak, dip, dip_bin, falling = 0.0, 0.0, 0, False
    for index, level in enumerate(spectrum.tolist()):
        if not falling:
            if level > peak:
                peak = level
            elif level * _VALLEY < peak:
                dip, dip_bin, falling = level, index, True
        elif level < dip:
            dip, dip_bin = level, index
        elif level > dip * _VALLEY:
            found.append(dip_bin)
            peak, falling = level, False
    return found


def _split_in_time(
    excess: NDArray[np.float32], noise: NDArray[np.float32], first_cell: int, first_bin: int
) -> list[Box]:
    series = np.maximum(excess.sum(axis=1, dtype=np.float64), 0)
    if not series.any():
        return []
    typical = series @ series / series.sum()
    # Whatever stays on while a keyed signal is off belongs to something else.
    off = series < typical / _KEYED
    if off.sum() >= _LEAST_OFF_CELLS:
        background = np.maximum(excess[off].mean(axis=0), 0)
        excess, noise = excess - background, noise + background
        series = np.maximum(series - series[off].mean(), 0)
    noise_spread = float(noise.mean()) * (len(noise) * CORRELATED_BINS / CELL_ROWS) ** 0.5
    on = series > max(_ON_SHARE * typical, min(5 * noise_spread, typical / 2))
    boxes = []
    for start, stop in runs(on, _PAUSE_CELLS):
        energy = excess[start:stop].sum(axis=0, dtype=np.float64)
        expected = noise * (stop - start)
        clear = energy * (
            energy > expected * (_RIPPLE + _SIGMAS / (CELL_ROWS * (stop - start)) ** 0.5)
        )
        if not clear.any():
            continue
        # A large tile also takes in the noise beside a signal. So each box must prove itself.
        body = central_band(clear, _BODY_SHARE).bins
        bins = max(body.stop - body.start, _LEAST_BINS)
        if 1 + energy[body].sum() / (expected[body].mean() * bins) > _threshold(stop - start, bins):
            part = series[start:stop]
            band = occupied_band(clear, first_bin)
            power = float(part @ part / part.sum())
            boxes.append(
                Box(
                    first_cell + start,
                    first_cell + stop,
                    first_bin,
                    clear,
                    band,
                    power,
                    float(noise[body].mean()),
                )
            )
    return boxes


def _join_touching(boxes: list[Box]) -> list[Box]:
    """Mend the cuts that went through a signal because of what shared its band at other times."""
    joined: list[Box] = []
    for box in boxes:
        while below := next((other for other in reversed(joined) if _touch(other, box)), None):
            joined.remove(below)
            energy = np.zeros(box.first_bin + len(box.energy) - below.first_bin)
            energy[: len(below.energy)] = below.energy
            energy[-len(box.energy) :] += box.energy
            start, stop = min(box.start, below.start), max(box.stop, below.stop)
            band = Band(below.band.low, box.band.high)
            box = Box(
                start, stop, below.first_bin, energy, band, box.power + below.power, box.noise
            )
        joined.append(box)
    return joined


def _touch(below: Box, above: Box) -> bool:
    return (
        above.band.low - below.band.high < _TOUCHING * max(above.band.width, below.band.width)
        and max(abs(above.start - below.start), abs(above.stop - below.stop)) <= 1
        and 0.1 < above.power * below.band.width / (below.power * above.band.width) < 10
        and below.first_bin + len(below.energy) <= above.first_bin
    )
