"""The `band_view` block."""

import time
from operator import index

import numpy as np
import pmt
from gnuradio import gr
from gnuradio.dycocl._lifetime import KeptAlive
from gnuradio.dycocl._messages import COMMANDS, EMISSIONS, to_dictionary
from gnuradio.dycocl._record_receiver import RecordReceiver
from gnuradio.dycocl._streams import LIVE_BUFFER_SAMPLES, forget_buffer_size, large_buffer
from gnuradio.dycocl._tuning_tags import TuningTags
from gnuradio.dycocl.view.history import History
from gnuradio.dycocl.view.widget import BandWidget
from numpy.typing import NDArray
from PyQt5.QtWidgets import QApplication

from dycocl.tuning import Tuning

_REST_S = 0.02


class band_view(gr.hier_block2):
    """A spectrum and a waterfall, with a labelled box over each emission.

    Give it the stream that feeds a monitor, and that monitor's `emissions`. Show its `widget`.
    Connect `commands` to the monitor's, and a click on a box teaches it that signal's name.

    Args:
        sample_rate: in Hz; 0 follows the stream's `rx_rate` tags
        centre_freq: in Hz; None follows the stream's `rx_freq` tags
        history: seconds from the top of the waterfall to its bottom
        fft_size: the number of frequency bins
    """

    def __init__(
        self,
        sample_rate: float = 0,
        centre_freq: float | None = None,
        history: float = 5,
        fft_size: int = 1024,
    ) -> None:
        if not 0 < history <= 600:
            raise ValueError(f"history must be above 0 and at most 600 seconds, not {history}")
        if not 64 <= index(fft_size) <= 4096:
            raise ValueError(f"fft_size must be from 64 to 4096, not {fft_size}")
        if QApplication.instance() is None:  # Qt would abort the process
            raise RuntimeError("band_view needs a QApplication: make one first")
        stream = gr.io_signature(1, 1, gr.sizeof_gr_complex)
        super().__init__("band_view", stream, gr.io_signature(0, 0, 0))

        shown = History(history, fft_size)
        self.widget = BandWidget(shown)
        self._tags = TuningTags(sample_rate, centre_freq, gr.logger("band_view").warn)
        sink = _SampleSink(shown, self._tags)
        # Two blocks, because one would stop with its stream, before the monitor's last records.
        self.connect(self, sink.buffer, sink)
        self.message_port_register_hier_in(EMISSIONS)
        receiver = RecordReceiver("band_view", shown.add_record)
        self.msg_connect(self, EMISSIONS, receiver, EMISSIONS)

        receiver.message_port_register_out(pmt.intern(COMMANDS))
        self.message_port_register_hier_out(COMMANDS)
        self.msg_connect(receiver, COMMANDS, self, COMMANDS)
        self.widget.named.connect(
            lambda name, record_id: receiver.message_port_pub(
                pmt.intern(COMMANDS), to_dictionary({"teach": name, "id": record_id})
            )
        )

    def set_sample_rate(self, sample_rate: float) -> None:
        self._tags.set_sample_rate(sample_rate)

    def set_centre_freq(self, centre_freq: float | None) -> None:
        self._tags.set_centre_freq(centre_freq)


class _SampleSink(KeptAlive, gr.sync_block):
    def __init__(self, shown: History, tags: TuningTags) -> None:
        super().__init__(name="band_view_samples", in_sig=[np.complex64], out_sig=None)
        # The usual buffer lasts milliseconds: any wait for Python's lock would hold up the radio.
        self.buffer = large_buffer(LIVE_BUFFER_SAMPLES)
        self._shown = shown
        self._tags = tags
        self.keep_alive()

    def work(self, input_items: list[NDArray[np.complex64]], output_items: list[NDArray]) -> int:
        [samples] = input_items
        start = self.nitems_read(0)
        tags = self.get_tags_in_range(0, start, start + len(samples))
        for part in self._tags.split(samples, start, tags):
            if isinstance(part, Tuning):
                self._shown.retune(part)
            else:
                self._shown.add_samples(part)
        if len(samples) < LIVE_BUFFER_SAMPLES // 8:
            time.sleep(_REST_S)  # a few long calls cost far less than many short ones
        return len(samples)

    def stop(self) -> bool:
        forget_buffer_size(self.buffer)
        return super().stop()
