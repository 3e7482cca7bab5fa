"""What every modulator returns, and the flowgraph that runs one."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from gnuradio import blocks, gr
from numpy.typing import NDArray


@dataclass(frozen=True)
class Waveform:
    """Baseband at whatever sample rate suits its modulator."""

    samples: NDArray[np.complex64]  # [n]
    samples_per_symbol: float | None = None


# Gives at least so many samples, and never fewer than it takes to name the signal fairly.
# It draws its settings before its data, so that one seed gives one transmitter at any length.
Modulator = Callable[[int, np.random.Generator], Waveform]


def run(source: gr.basic_block, *chain: gr.basic_block) -> NDArray[np.complex64]:
    """All that a chain of blocks puts out, given a finite source."""
    flowgraph, sink = gr.top_block(), blocks.vector_sink_c()
    flowgraph.connect(source, *chain, sink)
    flowgraph.start()
    flowgraph.wait()
    return np.array(sink.data(), dtype=np.complex64)


def byte_source(values: NDArray) -> gr.basic_block:
    return blocks.vector_source_b(values.astype(np.uint8).tolist())


def float_source(values: NDArray) -> gr.basic_block:
    return blocks.vector_source_f(values.tolist())
