"""Any SoapySDR device as a Radio for `watch`, through GNU Radio's Soapy source."""

import queue
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pmt
from gnuradio import gr, soapy
from numpy.typing import NDArray

from dycocl.captures.piece import LIVE_PIECE_S, Piece, live_piece_samples
from dycocl.captures.receiver import SILENCE_LIMIT_S
from dycocl.errors import CaptureError
from dycocl.tuning import Tuning
from dycocl.units import format_hz

CHANNEL = 0
QUEUE_PIECES = 16
BUFFER_PIECES = 32  # lets the source run on while Python is busy


class SoapyRadio:
    """A device named by SoapySDR's arguments, such as `driver=rtlsdr,serial=1`.

    A gain of None is automatic, or the driver's default where the device has no such mode.
    """

    def __init__(self, device: str, sample_rate_hz: float, gain_db: float | None = None) -> None:
        self._device = device
        try:
            self._source = source = soapy.source(device, "fc32", 1, "", "", [""], [""])
        except (RuntimeError, ValueError) as error:
            raise CaptureError(
                f"{device}: cannot open the radio ({error}). Is it plugged in and free, and its"
                " SoapySDR module (such as soapysdr-module-rtlsdr) installed?"
            ) from error
        with self._faults_named():
            source.set_sample_rate(CHANNEL, sample_rate_hz)
            if source.has_gain_mode(CHANNEL):
                source.set_gain_mode(CHANNEL, gain_db is None)
            if gain_db is not None:
                self._set_gain(gain_db)
            self._tuning = Tuning(source.get_sample_rate(CHANNEL))
            piece_samples = live_piece_samples(sample_rate_hz)
            source.set_min_output_buffer(CHANNEL, BUFFER_PIECES * piece_samples)
            source.set_max_noutput_items(piece_samples)  # some drivers fill all that they are given
            self._sink = _QueueSink(piece_samples)
            self._flowgraph = gr.top_block()
            self._flowgraph.connect(source, self._sink)
            self._flowgraph.start()

    def tune(self, centre_hz: float | None) -> Tuning:
        if centre_hz is None:
            raise CaptureError(f"{self._device}: give --freq or --range")
        with self._faults_named():
            # Some drivers accept a frequency that they cannot reach, and stay where they were.
            spans = self._source.get_frequency_range(CHANNEL)
            if spans and not any(span.minimum() <= centre_hz <= span.maximum() for span in spans):
                reach = ", ".join(
                    f"{format_hz(span.minimum())} to {format_hz(span.maximum())}" for span in spans
                )
                raise ValueError(f"cannot tune to {format_hz(centre_hz)}; it covers {reach}")
            self._source.set_frequency(CHANNEL, centre_hz)
            self._tuning = Tuning(self._tuning.sample_rate_hz, self._source.get_frequency(CHANNEL))
        return self._tuning

    def read(self) -> Piece:
        try:
            samples, after_loss = self._sink.pieces.get(timeout=SILENCE_LIMIT_S)
        except queue.Empty:
            raise CaptureError(f"{self._device}: no samples for {SILENCE_LIMIT_S:g} s") from None
        return Piece(samples, self._tuning if after_loss else None)

    def close(self) -> None:
        self._flowgraph.stop()
        self._flowgraph.wait()
        # The device stays claimed, and cannot be opened anew, while anything holds its block.
        del self._flowgraph, self._source

    def _set_gain(self, gain_db: float) -> None:
        span = self._source.get_gain_range(CHANNEL)
        if not span.minimum() <= gain_db <= span.maximum():  # GNU Radio would only log it
            raise ValueError(f"--gain must be from {span.minimum():g} to {span.maximum():g} dB")
        self._source.set_gain(CHANNEL, gain_db)

    @contextmanager
    def _faults_named(self) -> Iterator[None]:
        try:
            yield
        except (RuntimeError, ValueError) as error:
            raise CaptureError(f"{self._device}: {' '.join(str(error).split())}") from error


class _QueueSink(gr.sync_block):
    """Hands samples to another thread, each piece with whether an overflow came before it."""

    def __init__(self, piece_samples: int) -> None:
        super().__init__("queue_sink", in_sig=[np.complex64], out_sig=None)
        self.set_output_multiple(piece_samples)
        self.pieces: queue.Queue[tuple[NDArray[np.complex64], bool]] = queue.Queue(QUEUE_PIECES)

    def work(self, input_items: list[NDArray[np.complex64]], output_items: object) -> int:
        samples = input_items[0]
        # The source repeats its tags after an overflow. What precedes them goes with the loss.
        tags = self.get_tags_in_window(0, 0, len(samples), pmt.intern("rx_rate"))
        start = max((tag.offset - self.nitems_read(0) for tag in tags), default=0)
        try:
            self.pieces.put((samples[start:].copy(), bool(tags)), timeout=LIVE_PIECE_S)
        except queue.Full:
            return 0  # lets the scheduler see a request to stop
        return len(samples)
