from datetime import datetime, timezone

import numpy as np
import pytest

from dycocl.captures import open_capture
from dycocl.tuning import Tuning

RAMP = np.arange(1000).astype(np.complex64)


def record(path, is_detached):
    """By GNU Radio's own sink, in segments of 300 samples, with a retune at sample 700."""
    gr = pytest.importorskip("gnuradio.gr")
    import pmt
    from gnuradio import blocks

    clock = pmt.make_tuple(pmt.from_uint64(1704164645), pmt.from_double(0.25))
    tags = [
        gr.tag_utils.python_to_tag((offset, pmt.intern(key), value, pmt.PMT_F))
        for offset, key, value in [
            (0, "rx_time", clock),
            (0, "rx_freq", pmt.from_double(1e8)),
            (700, "rx_freq", pmt.from_double(2e8)),
        ]
    ]
    sink = blocks.file_meta_sink(
        8, str(path), 1e4, 1, blocks.GR_FILE_FLOAT, True, 300, pmt.make_dict(), is_detached
    )
    flowgraph = gr.top_block()
    flowgraph.connect(blocks.vector_source_c(RAMP, tags=tags), sink)
    flowgraph.run()
    sink.close()
    return path


@pytest.mark.parametrize("is_detached", [False, True])
@pytest.mark.parametrize("was_killed", [False, True])
def test_segments_break_only_where_the_tuning_does(tmp_path, is_detached, was_killed):
    path = record(tmp_path / "x.dat", is_detached)
    if was_killed:  # the last segment's size was never written
        headers = tmp_path / "x.dat.hdr" if is_detached else path
        before, key, after = headers.read_bytes().rpartition(b"bytes\x0b")
        headers.write_bytes(before + key + bytes(8) + after[8:])
    first, second = open_capture(path).pieces()
    np.testing.assert_array_equal(first.samples, RAMP[:700])
    np.testing.assert_array_equal(second.samples, RAMP[700:])
    utc = datetime(2024, 1, 2, 3, 4, 5, 250_000, timezone.utc)
    assert first.tuning == Tuning(1e4, 1e8, utc)
    assert second.tuning == Tuning(1e4, 2e8, utc.replace(microsecond=320_000))
