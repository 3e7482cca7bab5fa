"""A frame for Python blocks that need to see far ahead in their input, and to see where it ends.

GNU Radio offers neither: buffers hold a few thousand samples, and a block is stopped without
notice once its input is done. So such a block runs inside a hierarchical one, behind a copy block
with a large buffer and beside a null sink, whose own finishing shows that the stream has ended.
"""

import time
import traceback
from collections.abc import Sequence

import numpy as np
import pmt
from gnuradio import blocks, gr
from numpy.typing import NDArray

Samples = NDArray[np.complex64]

BUFFER_SAMPLES = 1 << 21
POLL_S = 0.002
WORK_DONE = -1

# GNU Radio crashes if Python collects a block that is in a flowgraph, and does not prevent it.
_in_use: set["LookaheadWork"] = set()


class LookaheadWork(gr.basic_block):
    """The Python part. Unconsumed input is shown again, at the next call, with what came since."""

    def __init__(self, name: str, *, has_output: bool, message_ports: Sequence[str]) -> None:
        super().__init__(name, [np.complex64], [np.complex64] if has_output else None)
        self.has_output = has_output
        self.message_ports = message_ports
        self.end_marker = blocks.null_sink(gr.sizeof_gr_complex)
        self.log = gr.logger(name)
        self.has_stopped = False
        for port in message_ports:
            self.message_port_register_out(pmt.intern(port))
        _in_use.difference_update([block for block in _in_use if block.has_stopped])
        _in_use.add(self)

    def advance(self, samples: Samples, output: Samples | None, has_ended: bool) -> int:
        """Return how many of `samples` to consume; as many must have been written to `output`.

        `has_ended` says that no samples will follow these.
        """
        raise NotImplementedError

    def forecast(self, noutput_items: int, ninputs: int) -> list[int]:
        return [1]

    def general_work(self, input_items: list[Samples], output_items: list[Samples]) -> int:
        samples = input_items[0]
        marker = self.end_marker.detail()
        has_ended = marker.done() and marker.nitems_read(0) <= self.nitems_read(0) + len(samples)
        try:
            count = self.advance(samples, output_items[0] if output_items else None, has_ended)
        except Exception:  # Left alone, it would end this thread and hang the flowgraph.
            self.log.error(traceback.format_exc())
            return WORK_DONE
        if count == 0:
            time.sleep(POLL_S)
        self.consume(0, count)
        return count

    def start(self) -> bool:
        self.has_stopped = False
        _in_use.add(self)
        return True

    def stop(self) -> bool:
        self.has_stopped = True
        return True


class LookaheadBlock(gr.hier_block2):
    """What users connect: one complex input, and the outputs of `work`."""

    def __init__(self, work: LookaheadWork) -> None:
        stream = gr.io_signature(1, 1, gr.sizeof_gr_complex)
        super().__init__(
            work.name(), stream, stream if work.has_output else gr.io_signature(0, 0, 0)
        )
        buffer = blocks.copy(gr.sizeof_gr_complex)
        buffer.set_min_output_buffer(0, BUFFER_SAMPLES)
        self.connect(self, buffer, work)
        self.connect(buffer, work.end_marker)
        if work.has_output:
            work.set_min_output_buffer(0, BUFFER_SAMPLES // 4)
            self.connect(work, self)
        for port in work.message_ports:
            self.message_port_register_hier_out(port)
            self.msg_connect(work, port, self, port)
