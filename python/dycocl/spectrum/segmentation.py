"""Cutting one block of the spectrogram into boxes.

Cells that stand out at any scale are kept. Their spectrum is cut at its valleys, and each band is
then cut at its pauses.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from dycocl.spectrum.bands import TOUCHING, Band, central_band, occupied_band, runs
from dycocl.spectrum.noise_floor import Floor
from dycocl.spectrum.spectrogram import CELL_ROWS, CORRELATED_BINS, Block
from dycocl.spectrum.thresholds import outstanding, threshold

PAUSE_CELLS = 3  # a shorter gap is no pause

_VALLEY = 3.0  # how far below the peaks on both sides a spectrum must fall to be cut
_VALLEY_OFFSET = 1.2  # times the root of a bin's cells; keeps noise from making valleys
_JOINED = 1.0  # an SNR: lobes are joined if their valley has it for a third of their time
_TOGETHER = 0.9  # the correlation in time above which joined lobes are one

_OFF_SHARE = 1 / 8  # of a band's typical power, below which its signal is keyed off
_LEAST_OFF_CELLS = 3
_ON_SHARE = 0.03  # of the same, above which it is on
_ON_SIGMAS = 5.0

_RIPPLE = 0.15  # of the floor: a bin must pass it, and _BIN_SIGMAS, to count towards a box
_BIN_SIGMAS = 1.75
_BODY_SHARE = 0.1  # of a box's power, on each side of the part that is tested against noise
_LEAST_BINS = 4  # a narrower box is tested as if it were this wide
_NEARBY_BOXES = 16  # more than one band can have in a block
_DENSITY_STEP = 10.0  # touching boxes that differ by more are two signals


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
    ratio = block.power * (1 / floor.density)
    ratio *= (1 / floor.gain)[:, None]
    kept = outstanding(ratio)
    if not kept.any():
        return []
    surplus = (ratio - 1) * kept
    noise = floor.density * floor.gain.mean()
    boxes = []
    for low, high in _bands(surplus, kept):
        excess = surplus[:, low:high] * floor.density[low:high] * floor.gain[:, None]
        boxes += _split_in_time(excess, noise[low:high], block.first_cell, low)
    return _join_touching(boxes)


def plateau_box(block: Block, floor: Floor) -> Box | None:
    """The raised part of the floor, as a signal that lasts the whole block."""
    if floor.plateau is None:
        return None
    first_bin = floor.plateau.start
    power = np.maximum(floor.density[floor.plateau].astype(np.float64) - floor.base, 0)
    band, energy = occupied_band(power, first_bin), power * len(block.power)
    return Box(block.first_cell, block.stop_cell, first_bin, energy, band, power.sum(), floor.base)


def _bands(surplus: NDArray[np.float32], kept: NDArray[np.bool_]) -> list[tuple[int, int]]:
    """Ranges of bins, each with one peak, or with several that are joined and move together."""
    counts = kept.sum(axis=0, dtype=np.uint8).astype(np.float32)
    spectrum = np.maximum(surplus.sum(axis=0), 0) + _VALLEY_OFFSET * np.sqrt(counts)
    bands: list[tuple[int, int]] = []
    for low, high in runs(counts > 0):
        cuts = low + np.array(_valleys(spectrum[low:high]), np.intp)
        if len(cuts):
            lobes = np.add.reduceat(surplus[:, low:high], np.append(low, cuts) - low, axis=1)
            amplitude = np.sqrt(np.maximum(lobes, 0))
            cells = amplitude.sum(axis=0) ** 2 / ((amplitude**2).sum(axis=0) + 1)
            # A key click fills any valley for a moment, so each cell has only one vote.
            filled = np.count_nonzero(surplus[:, cuts] > _JOINED, axis=0)
            joined = filled > np.minimum(cells[1:], cells[:-1]) / 3
            amplitude -= amplitude.mean(axis=0)
            norm = np.linalg.norm(amplitude, axis=0)
            agreement = (amplitude[:, 1:] * amplitude[:, :-1]).sum(axis=0)
            cuts = cuts[~joined | (agreement <= _TOGETHER * norm[1:] * norm[:-1])]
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
    """One band's power above the floor, [cells, bins] -> a box for each spell of activity."""
    series = np.maximum(excess.sum(axis=1, dtype=np.float64), 0)
    if not series.any():
        return []
    typical = _typical(series)
    # Whatever stays on while a keyed signal is off belongs to something else.
    off = series < _OFF_SHARE * typical
    background = np.zeros_like(noise)
    if np.count_nonzero(off) >= _LEAST_OFF_CELLS:
        background = np.maximum(excess[off].mean(axis=0), 0)
        excess = excess - background
        series = np.maximum(series - series[off].mean(), 0)
    beneath = noise + background
    spread = float(beneath.sum()) * (CORRELATED_BINS / (CELL_ROWS * len(noise))) ** 0.5
    on = series > max(_ON_SHARE * typical, min(_ON_SIGMAS * spread, typical / 2))

    boxes = []
    for start, stop in runs(on, PAUSE_CELLS):
        cells = stop - start
        energy = excess[start:stop].sum(axis=0, dtype=np.float64)
        least = cells * (_RIPPLE + _BIN_SIGMAS / (CELL_ROWS * cells) ** 0.5)
        clear = energy * (energy > beneath * least)
        if not clear.any():
            continue
        # A large tile also takes in the noise beside a signal, so each box must prove itself.
        body = central_band(clear, _BODY_SHARE).bins
        bins = max(body.stop - body.start, _LEAST_BINS)
        expected = float(beneath[body].sum()) / (body.stop - body.start) * bins * cells
        if 1 + energy[body].sum() / expected > threshold(cells, bins):
            band, power = occupied_band(clear, first_bin), _typical(series[start:stop])
            span = first_cell + start, first_cell + stop
            # The median passes over the bins where DC has raised the floor.
            boxes.append(Box(*span, first_bin, clear, band, power, float(np.median(noise[body]))))
    return boxes


def _typical(power: NDArray[np.float64]) -> float:
    """The mean weighted by itself, which pauses do not lower."""
    return float(power @ power / power.sum())


def _join_touching(boxes: list[Box]) -> list[Box]:
    """Mend the cuts that went through a signal because of what shared its band at other times."""
    joined: list[Box] = []
    for box in boxes:
        while below := next(
            (other for other in joined[:-_NEARBY_BOXES:-1] if _touch(other, box)), None
        ):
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
    if max(abs(above.start - below.start), abs(above.stop - below.stop)) > 1:
        return False
    step = (above.power / above.band.width) / (below.power / below.band.width)
    return (
        below.first_bin + len(below.energy) <= above.first_bin
        and above.band.low - below.band.high < TOUCHING * max(above.band.width, below.band.width)
        and 1 / _DENSITY_STEP < step < _DENSITY_STEP
    )
