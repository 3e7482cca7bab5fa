"""The `capture_source` block."""

import time
from collections.abc import Iterator
from datetime import datetime, timedelta, timezone
from os import PathLike

import numpy as np
import pmt
from gnuradio import gr
from gnuradio.dycocl._lifetime import KeptAlive
from gnuradio.dycocl._streams import OUTPUT_SAMPLES, SEGMENT, WORK_DONE, Samples

from dycocl.captures import Piece, open_capture
from dycocl.captures.piece import LIVE_PIECE_S
from dycocl.errors import CaptureError
from dycocl.files import user_path
from dycocl.report.text import printable
from dycocl.tuning import Tuning

_EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)


class capture_source(KeptAlive, gr.sync_block):
    """Play any recording that `gr-dycocl scan` reads, tagged with rx_rate, rx_freq and rx_time.

    Args:
        path: a recording, or "-" for standard input
        sample_rate: in Hz; 0 takes the recording's
        centre_freq: in Hz; None takes the recording's
        sample_format: such as "cu8" or "cs16"; "" takes the recording's
        channel: which of several, from 0
        repeat: start again at the end
        pace: send samples no faster than they were taken
    """

    def __init__(
        self,
        path: str | PathLike[str],
        sample_rate: float = 0,
        centre_freq: float | None = None,
        sample_format: str = "",
        channel: int = 0,
        *,
        repeat: bool = False,
        pace: bool = False,
    ) -> None:
        self._capture = open_capture(
            user_path(path),
            sample_rate_hz=sample_rate or None,
            centre_hz=centre_freq,
            sample_format=sample_format,
            channel=channel,
        )
        if repeat and self._capture.is_standard_input:
            raise CaptureError("standard input cannot be repeated")
        super().__init__("capture_source", None, [np.complex64])
        self.set_min_output_buffer(0, OUTPUT_SAMPLES)
        self._log = gr.logger("capture_source")
        self._pace = pace
        self._pieces = self._play(repeat)
        self._unsent: Samples = np.empty(0, np.complex64)
        self._rate_hz = self._capture.sample_rate_hz
        self._played_s = 0.0
        self.keep_alive()

    @property
    def sample_rate(self) -> float:
        """In Hz, at the recording's start."""
        return self._capture.sample_rate_hz

    @property
    def centre_freq(self) -> float | None:
        """In Hz, at the recording's start; None if it is not known."""
        return self._capture.tuning.centre_hz

    def start(self) -> bool:
        self._began_s = time.monotonic() - self._played_s
        return super().start()

    def work(self, input_items: list[Samples], output_items: list[Samples]) -> int:
        if not len(self._unsent):
            try:
                self._unsent, tuning = next(self._pieces)
            except StopIteration:
                return WORK_DONE
            except Exception as error:  # Left alone, it would hang the flowgraph.
                self._log.error(printable(str(error)))
                return WORK_DONE
            if tuning:
                self._tag(tuning)
        count = min(len(self._unsent), len(output_items[0]))
        if self._pace:  # in short steps, so that the flowgraph stops promptly
            count = min(count, max(1, round(self._rate_hz * LIVE_PIECE_S)))
            due_s = self._began_s + self._played_s + count / self._rate_hz
            time.sleep(max(0.0, due_s - time.monotonic()))
        output_items[0][:count], self._unsent = self._unsent[:count], self._unsent[count:]
        self._played_s += count / self._rate_hz
        return count

    def _play(self, repeat: bool) -> Iterator[Piece]:
        yield from self._capture.pieces()
        while repeat:
            yield from self._capture.pieces()

    def _tag(self, tuning: Tuning) -> None:
        self._rate_hz = tuning.sample_rate_hz
        # Like a radio whose clock was never set, a recording without a time counts from 0.
        clock = tuning.utc - _EPOCH if tuning.utc else timedelta(seconds=self._played_s)
        seconds, fraction = divmod(max(clock, timedelta()), timedelta(seconds=1))
        tags = {
            SEGMENT: pmt.PMT_T,
            "rx_time": pmt.make_tuple(
                pmt.from_uint64(seconds), pmt.from_double(fraction.total_seconds())
            ),
            "rx_rate": pmt.from_double(tuning.sample_rate_hz),
        }
        if tuning.centre_hz is not None:
            tags["rx_freq"] = pmt.from_double(tuning.centre_hz)
        for key, value in tags.items():
            self.add_item_tag(0, self.nitems_written(0), pmt.intern(key), value)
