import json

import numpy as np
import pytest

gr = pytest.importorskip("gnuradio.gr")

import pmt  # noqa: E402
from gnuradio import blocks, dycocl  # noqa: E402

from dycocl.captures import open_capture  # noqa: E402

RAMP = np.arange(10_007).astype(np.complex64)
APART = (
    {"core:frequency": 1e8, "core:datetime": "2024-01-02T03:04:05.25Z"},
    {"core:frequency": 2e8, "core:datetime": "2024-01-02T03:04:06.5Z"},
)


def two_segments(folder, samples, second_start, first, second):
    samples.tofile(folder / "x.sigmf-data")
    captures = [first | {"core:sample_start": 0}, second | {"core:sample_start": second_start}]
    recording = {"core:datatype": "cf32_le", "core:sample_rate": 1e6}
    (folder / "x.sigmf-meta").write_text(json.dumps({"global": recording, "captures": captures}))
    return folder / "x.sigmf-meta"


@pytest.mark.parametrize("pace", [False, True])
def test_every_sample_passes_and_each_segment_and_repeat_is_tagged(tmp_path, finish, pace):
    source = dycocl.capture_source(
        two_segments(tmp_path, RAMP, 7, *APART), 2e6, repeat=True, pace=pace
    )
    flowgraph, sink = gr.top_block(), blocks.vector_sink_c()
    flowgraph.connect(source, blocks.head(8, 2 * len(RAMP)), sink)
    finish(flowgraph)
    np.testing.assert_array_equal(sink.data(), np.tile(RAMP, 2))
    tags = {(tag.offset, str(tag.key)): pmt.to_python(tag.value) for tag in sink.tags()}
    for start in (0, len(RAMP)):
        assert [tags[start + at, "rx_freq"] for at in (0, 7)] == [1e8, 2e8]
        assert (tags[start, "rx_rate"], tags[start, "rx_time"]) == (2e6, (1704164645, 0.25))


@pytest.mark.parametrize(
    ("first", "second", "freqs_hz"),
    [
        (*APART, [100.2e6, 200.2e6, 199.7e6]),
        ({"core:frequency": 1e8}, {"core:frequency": 1e8}, [100.2e6, 100.2e6, 99.7e6]),
        (APART[0], {}, [100.2e6, None, None]),
        ({}, {}, [None, None, None]),
    ],
    ids=["retuned", "same tuning", "frequency lost", "no frequency"],
)
def test_a_monitor_behind_it_gives_the_records_of_scan(
    tmp_path, finish, signals, first, second, freqs_hz
):
    from dycocl.recognition.band_monitor import BandMonitor
    from dycocl.recognition.scanning import scan_capture

    path = two_segments(tmp_path, signals.band(), 80_000, first, second)  # within the first burst
    flowgraph, monitor = gr.top_block(), dycocl.monitor()
    sink = dycocl.emission_sink(tmp_path / "found.jsonl")
    flowgraph.connect(dycocl.capture_source(path), monitor)
    flowgraph.msg_connect(monitor, "emissions", sink, "emissions")
    finish(flowgraph)
    found = [json.loads(line) for line in (tmp_path / "found.jsonl").read_text().splitlines()]
    assert [record["freq_hz"] for record in found] == pytest.approx(freqs_hz, abs=5e3)
    assert found == [record.as_dict() for record in scan_capture(open_capture(path), BandMonitor())]
