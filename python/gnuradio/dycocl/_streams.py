"""The blocks' streams of samples, and buffers larger than GNU Radio's own."""

import numpy as np
from gnuradio import blocks, gr
from numpy.typing import NDArray

Samples = NDArray[np.complex64]
LIVE_BUFFER_SAMPLES = 1 << 21  # rides out a slow batch without holding up a radio
OUTPUT_SAMPLES = 1 << 17
WORK_DONE = -1
NO_LIMIT = -1
SEGMENT = "capture_segment"  # the tag that marks a break, even where the tuning stays the same


def large_buffer(sample_count: int) -> blocks.copy:
    """A block that passes complex samples on, and holds this many for those after it."""
    buffer = blocks.copy(gr.sizeof_gr_complex)
    buffer.set_min_output_buffer(0, sample_count)  # without the port, a copy ignores it
    return buffer


def forget_buffer_size(block: gr.basic_block) -> None:
    """For `stop`: GNU Radio notes the size as a maximum, and at a restart ignores the minimum."""
    block.set_max_output_buffer(0, NO_LIMIT)
