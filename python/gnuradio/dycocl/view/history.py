"""The last few seconds of a band: its spectra and the emissions in them. No Qt here."""

import threading
from dataclasses import dataclass, replace
from math import ceil

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import fft

from dycocl.recognition.record import Record
from dycocl.tuning import Tuning

ROWS = 600
LEVELS_DB = np.arange(-170, 86)  # the dBFS that each byte of a row stands for

_MOST_FRAMES_A_ROW = 16  # bounds the cost at any sample rate
_SAMPLES_A_ROW = (16, 2**22)  # least and most, to bound time and memory
_MOST_RECORDS = 500
_LEAST_POWER, _MOST_POWER = (10 ** (LEVELS_DB[[0, -1]] / 10)).tolist()
_LEAST_RANGE_DB = 25


@dataclass(frozen=True)
class Snapshot:
    """What to draw. Sample numbers count from the start of the stream, as in records."""

    tuning: Tuning
    rows: NDArray[np.uint8]  # [up to ROWS, bins], newest first, lowest frequency first
    floor_db: float
    peak_db: float
    newest_sample: int  # at the top edge of the first row
    samples_per_row: int
    records: list[Record]  # oldest first


class History:
    """Filled by a flowgraph's thread and read by the GUI's."""

    def __init__(self, span_s: float, fft_size: int) -> None:
        self._span_s = span_s
        window = np.hanning(fft_size).astype(np.float32)
        self._window = window / window.sum()  # so that a full-scale tone reads 0 dBFS
        self._lock = threading.Lock()
        self._tuning: Tuning | None = None
        self._samples_per_row = 1
        self._rows = np.empty((ROWS, fft_size), dtype=np.uint8)  # a ring
        self._levels_db = np.empty((ROWS, 2))  # each row's floor and peak
        self._row_count = 0
        self._first_sample = 0  # of the first row since the last retune
        self._sample_count = 0
        self._pending: list[NDArray[np.complex64]] = []
        self._records: dict[int, Record] = {}
        self.revision = 0  # grows whenever there is something new to draw

    def retune(self, tuning: Tuning) -> None:
        """A new rate or centre starts a new picture; a jump of the clock does not."""
        old = self._tuning
        if old and replace(old, utc=tuning.utc) == tuning:
            return
        wanted = self._span_s * tuning.sample_rate_hz / ROWS
        with self._lock:
            self._tuning = tuning
            self._samples_per_row = ceil(np.clip(wanted, *_SAMPLES_A_ROW))
            self._first_sample, self._row_count = self._sample_count, 0
        # Rows shorter than a frame reach back into earlier samples; at first there are none.
        self._pending = [np.zeros(self._reach_back(), dtype=np.complex64)]

    def add_samples(self, samples: NDArray[np.complex64]) -> None:
        """Those that come before the first tuning are only counted."""
        self._sample_count += len(samples)
        if self._tuning:
            self._pending.append(samples.copy())
            self._make_rows()

    def add_record(self, record: Record) -> None:
        with self._lock:
            self._records[record.id] = record
            if len(self._records) > _MOST_RECORDS:
                first_to_go = min(self._records.values(), key=lambda r: (r.state != "end", _end(r)))
                del self._records[first_to_go.id]
            self.revision += 1

    def snapshot(self) -> Snapshot | None:
        """None until there is a row to show."""
        with self._lock:
            if not (self._tuning and self._row_count):
                return None
            shown = (self._row_count - 1 - np.arange(min(self._row_count, ROWS))) % ROWS
            floors_db, peaks_db = self._levels_db[shown].T
            floor_db = float(np.median(floors_db))
            newest = self._newest_sample()
            oldest = newest - len(shown) * self._samples_per_row
            return Snapshot(
                self._tuning,
                self._rows[shown],
                floor_db,
                max(float(np.percentile(peaks_db, 95)), floor_db + _LEAST_RANGE_DB),
                newest,
                self._samples_per_row,
                [r for r in self._records.values() if r.state != "end" or _end(r) > oldest],
            )

    def _newest_sample(self) -> int:
        return self._first_sample + self._row_count * self._samples_per_row

    def _reach_back(self) -> int:
        return max(len(self._window) - self._samples_per_row, 0)

    def _make_rows(self) -> None:
        step = self._samples_per_row
        count = (self._sample_count - self._newest_sample()) // step
        if not count:
            return
        quiet = len(self._window) // 8  # the floor still shows in a band that is mostly busy
        samples = np.concatenate(self._pending)
        self._pending = [samples[count * step :]]
        for start in range(0, count * step, step):
            row_db = self._spectrum_db(samples[start : start + step + self._reach_back()])
            levels_db = np.partition(row_db, quiet)[quiet], row_db.max()
            with self._lock:
                self._rows[self._row_count % ROWS] = np.rint(row_db - LEVELS_DB[0])
                self._levels_db[self._row_count % ROWS] = levels_db
                self._row_count += 1
                self.revision += 1

    def _spectrum_db(self, samples: NDArray[np.complex64]) -> NDArray[np.float32]:
        """The mean power of frames spread evenly over `samples`."""
        frames = sliding_window_view(samples, len(self._window))
        step = max(len(self._window) // 2, ceil(len(frames) / _MOST_FRAMES_A_ROW))
        with np.errstate(invalid="ignore", over="ignore"):
            spectra = fft.fft(frames[::step] * self._window, overwrite_x=True)
            power = (spectra.real**2 + spectra.imag**2).mean(axis=0)
        power = np.fmin(np.fmax(power, _LEAST_POWER), _MOST_POWER)  # unlike clip, this drops NaN
        return 10 * np.log10(fft.fftshift(power))


def _end(record: Record) -> int:
    return record.sample_start + record.sample_count
