import gc

import numpy as np
import pytest

gr = pytest.importorskip("gnuradio.gr")
from gnuradio import blocks, dycocl  # noqa: E402


@pytest.mark.parametrize("length", [128, 65536])
def test_each_frame_gives_its_cycle_spectrum_and_envelope(finish, length):
    ramp = np.linspace(1, 2, length)
    frame = 1e-3 * ramp * np.exp(2j * np.pi * 3 * np.arange(length) / length)
    flowgraph, block = gr.top_block(), dycocl.priors(length)
    sinks = [blocks.vector_sink_f(length) for _ in range(2)]
    flowgraph.connect(blocks.vector_source_c(np.concatenate([frame, frame * np.nan])), block)
    for port, sink in enumerate(sinks):
        flowgraph.connect((block, port), sink)
    del block
    gc.collect()  # nothing but the flowgraph refers to it now
    finish(flowgraph)
    cycle, envelope = (np.reshape(sink.data(), (2, length)) for sink in sinks)
    assert cycle[0].argmax() == length // 2 + 12
    np.testing.assert_allclose(envelope[0], ramp - 1, atol=1e-4)
    assert not cycle[1].any() and not envelope[1].any()
