"""Labelled frames, and ways to divide them that put no sample on both sides."""

import hashlib
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dycocl.errors import DataError

Rows = NDArray[np.int64]
Frames = NDArray[np.complex64]


@dataclass(frozen=True, eq=False)
class DataSet:
    """A view of some rows of a store of frames. A cell is the frames of one class at one SNR."""

    name: str
    classes: tuple[str, ...]
    labels: NDArray[np.int64]  # [N], indices into `classes`
    snr_db: NDArray[np.int64]  # [N], the set's own label, which need not be the true SNR
    frame_length: int
    read: Callable[[Rows], Frames]  # rows of the store to their frames
    stored_rows: Rows  # [N], where each frame lies in the store
    overlapping: bool = False  # whether consecutive rows of the store share samples

    @classmethod
    def from_arrays(
        cls,
        name: str,
        classes: Sequence[str],
        frames: ArrayLike,
        labels: ArrayLike,
        snr_db: ArrayLike,
        overlapping: bool = False,
    ) -> "DataSet":
        """`frames` is complex [N, L]; it is not copied if it is complex64."""
        store = np.asarray(frames, np.complex64)
        labels, snr_db = np.asarray(labels, np.int64), np.asarray(snr_db, np.int64)
        if store.ndim != 2 or not labels.shape == snr_db.shape == store.shape[:1]:
            raise DataError(f"{name} needs frames [N, L] with one class and one SNR each")
        rows, length = np.arange(len(store)), store.shape[1]
        return cls(
            name, tuple(classes), labels, snr_db, length, store.__getitem__, rows, overlapping
        )

    def __len__(self) -> int:
        return len(self.labels)

    def frames(self, rows: ArrayLike) -> Frames:
        """A copy of those rows, [len(rows), L]. They may come in any order, and repeat."""
        return self.read(self.stored_rows[_index(rows)])

    def subset(self, rows: ArrayLike) -> "DataSet":
        """Those rows, given as indices or as a mask. No sample is read or copied."""
        index = _index(rows)
        return replace(
            self,
            labels=self.labels[index],
            snr_db=self.snr_db[index],
            stored_rows=self.stored_rows[index],
        )

    def split(self, shares: Sequence[float], seed: int) -> tuple["DataSet", ...]:
        """Divide every cell in these proportions, which add up to 1.

        Overlapping frames are dealt out in contiguous ranges from a random start, wrapping round
        at the cell's end, and a frame is dropped wherever two parts would touch.
        """
        if not (math.isclose(sum(shares), 1) and min(shares) > 0):
            raise DataError(f"the shares of a split must be positive and add up to 1: {shares}")
        random = np.random.default_rng(seed)
        limits = np.cumsum(shares)[:-1]
        part_of_row = np.empty(len(self), np.int64)
        for cell in self.cells():
            count = len(cell)
            if self.overlapping:
                dealt = np.roll(cell, random.integers(count))
            else:
                dealt = random.permutation(cell)
            part_of_row[dealt] = np.searchsorted(limits, (np.arange(count) + 0.5) / count)
        parts = tuple(
            self.subset((part_of_row == part) & self._clear_of(part_of_row < part))
            for part in range(len(shares))
        )
        if not all(parts):
            raise DataError(f"{self.name} has too few frames per class and SNR to split {shares}")
        return parts

    def draw_shots(self, shots: int, seed: int) -> tuple["DataSet", "DataSet"]:
        """`shots` frames of every cell, and all that share no sample with them, which may be none.

        With one seed, a larger draw contains every smaller one.
        """
        smallest = min(self.cells(), key=len)
        if len(smallest) < shots:
            raise DataError(
                f"cannot draw {shots} shots: {self.name} has only {len(smallest)} frames of "
                f"{self.classes[self.labels[smallest[0]]]} at {self.snr_db[smallest[0]]} dB"
            )
        drawn = self._draw(shots, seed)
        return self.subset(drawn), self.subset(self._clear_of(drawn))

    def at_most(self, frames_per_cell: int, seed: int) -> "DataSet":
        """Thin the cells that hold more."""
        return self.subset(self._draw(frames_per_cell, seed))

    def cells(self) -> list[Rows]:
        """Each cell's rows, in the order of the store."""
        if not self:
            raise DataError(f"no frames of {self.name} are left to divide")
        order = np.lexsort((self.stored_rows, self.snr_db, self.labels))
        changes = (np.diff(self.labels[order]) != 0) | (np.diff(self.snr_db[order]) != 0)
        return np.split(order, np.flatnonzero(changes) + 1)

    def _draw(self, count: int, seed: int) -> NDArray[np.bool_]:
        if count < 0:
            raise DataError(f"cannot draw {count} frames per class and SNR")
        random = np.random.default_rng(seed)
        drawn = np.zeros(len(self), bool)
        for cell in self.cells():
            drawn[random.permutation(cell)[:count]] = True
        return drawn

    def _clear_of(self, taken: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """A mask of the rows that share no sample with a taken one."""
        steps = (-1, 0, 1) if self.overlapping else (0,)
        return ~np.isin(self.stored_rows, np.add.outer(self.stored_rows[taken], steps))


def fingerprint(data: DataSet) -> str:
    """Changes with the rows and their labels, and with the samples of a few frames."""
    sampled = data.frames(np.linspace(0, len(data) - 1, 64))
    parts = (data.stored_rows, data.labels, data.snr_db, sampled, np.array(data.classes))
    return hashlib.sha256(b"".join(part.tobytes() for part in parts)).hexdigest()


def _index(rows: ArrayLike) -> Rows:
    rows = np.asarray(rows)
    return np.flatnonzero(rows) if rows.dtype == bool else rows.astype(np.int64)
