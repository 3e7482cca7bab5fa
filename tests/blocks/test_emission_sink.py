import gc
import json
import time
from dataclasses import replace

import pytest
import sigmf

pytest.importorskip("gnuradio.gr")
import pmt
from gnuradio import blocks, dycocl, gr
from gnuradio.dycocl._messages import to_message

from dycocl.errors import DycoclError


@pytest.fixture
def logged(announce):
    def run(path, messages, **options):
        flowgraph = gr.top_block()
        announce(flowgraph, messages, dycocl.emission_sink(path, **options))
        gc.collect()
        flowgraph.run()
        return [json.loads(line) for line in path.read_text().splitlines()]

    return run


def test_every_record_of_a_finite_flowgraph_is_logged(logged, tmp_path, record):
    records = [replace(record, id=number) for number in range(100)]
    lines = logged(tmp_path / "log.jsonl", [to_message(each) for each in records])
    assert lines == [each.as_dict() for each in records]


@pytest.mark.parametrize(
    ("options", "states"), [({}, ["end"]), ({"finished_only": False}, ["start", "update", "end"])]
)
def test_unfinished_emissions_are_logged_only_on_request(logged, tmp_path, record, options, states):
    messages = [to_message(replace(record, state=state)) for state in ("start", "update", "end")]
    assert [line["state"] for line in logged(tmp_path / "log.jsonl", messages, **options)] == states


def test_malformed_messages_are_passed_over(logged, tmp_path, record):
    malformed = [
        pmt.PMT_NIL,
        pmt.intern("hello"),
        pmt.cons(pmt.PMT_NIL, pmt.make_u8vector(3, 0)),
        to_message(replace(record, offset_hz="high")),
        to_message(replace(record, confidence=float("nan"))),
    ]
    assert logged(tmp_path / "log.jsonl", [*malformed, to_message(record)]) == [record.as_dict()]


def test_an_emission_still_open_when_the_flowgraph_is_stopped_is_logged(signals, tmp_path):
    samples = signals.band()[:80_000]
    flowgraph, heard = gr.top_block(), blocks.null_sink(8)
    monitor, sink = dycocl.monitor(1e6), dycocl.emission_sink(tmp_path / "log.jsonl")
    endless = blocks.stream_mux(8, (len(samples), 1 << 30))
    flowgraph.connect(blocks.vector_source_c(samples, True), (endless, 0))
    flowgraph.connect(blocks.null_source(8), blocks.throttle(8, 1e4), (endless, 1))
    flowgraph.connect(endless, monitor)
    flowgraph.connect(endless, heard)
    flowgraph.msg_connect(monitor, "emissions", sink, "emissions")
    flowgraph.start()
    while heard.nitems_read(0) < len(samples) + 5000:
        time.sleep(0.05)
    flowgraph.stop()
    flowgraph.wait()
    lines = (tmp_path / "log.jsonl").read_text().splitlines()
    assert "QPSK" in [json.loads(line)["modulation"] for line in lines]


@pytest.mark.parametrize("repeats", [1, 2])
def test_a_replayed_recording_is_annotated_once(signals, finish, tmp_path, repeats):
    path = tmp_path / "g001_868M_1000k.cf32"
    signals.band(400_000)[:350_000].tofile(path)
    flowgraph, monitor = gr.top_block(), dycocl.monitor(1e6, 868e6)
    sink = dycocl.emission_sink(tmp_path / "log.jsonl", annotate=path)
    source = blocks.file_source(8, str(path), repeat=True)
    flowgraph.connect(source, blocks.head(8, repeats * 350_000), monitor)
    flowgraph.msg_connect(monitor, "emissions", sink, "emissions")
    finish(flowgraph)
    assert len((tmp_path / "log.jsonl").read_text().splitlines()) == repeats
    recording = sigmf.sigmffile.fromfile(f"{path}.sigmf-meta")
    recording.validate()
    [box] = recording.get_annotations()
    assert box["core:label"] == "QPSK"
    assert box["core:sample_start"] == pytest.approx(50_000, abs=500)
    assert box["core:freq_lower_edge"] < 868.2e6 < box["core:freq_upper_edge"]


def test_a_sink_with_nowhere_to_write_is_refused(tmp_path):
    for options in ({}, {"annotate": tmp_path / "absent.sigmf-meta"}):
        with pytest.raises(DycoclError):
            dycocl.emission_sink(**options)
