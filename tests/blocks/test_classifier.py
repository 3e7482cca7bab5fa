import gc
import subprocess
import sys
import time

import numpy as np
import pytest

from dycocl.captures import open_capture
from dycocl.errors import ModelError
from dycocl.model.config import compact
from dycocl.model.file import Description, Model, save_model
from dycocl.recognition.band_monitor import BandMonitor
from dycocl.recognition.engine import Engine
from dycocl.tuning import Tuning

gr = pytest.importorskip("gnuradio.gr")
import pmt  # noqa: E402
from gnuradio import blocks, digital, dycocl  # noqa: E402
from gnuradio.dycocl.scenes import waveform  # noqa: E402


@pytest.fixture
def run(finish):
    """Returns the samples that came out, their tags by key and offset, and the messages."""

    def through(block, *chain):
        if isinstance(chain[0], np.ndarray):
            chain = [blocks.vector_source_c(chain[0])]
        flowgraph, sink, store = gr.top_block(), blocks.vector_sink_c(), blocks.message_debug()
        flowgraph.connect(*chain, block, sink)
        flowgraph.msg_connect(block, "changes", store, "store")
        finish(flowgraph)
        tags = {"modulation": {}, "confidence": {}}
        for tag in sink.tags():
            assert tag.offset not in tags.setdefault(str(tag.key), {})
            tags[str(tag.key)][tag.offset] = pmt.to_python(tag.value)
        messages = [pmt.to_python(store.get_message(n)) for n in range(store.num_messages())]
        return np.array(sink.data(), np.complex64), tags, messages

    return through


def share(tags, name):
    return np.mean([value == name for value in tags["modulation"].values()])


@pytest.mark.parametrize("count", [1, 1023, 1024, 10_007, 300_001])
def test_every_sample_and_tag_passes_and_every_frame_is_tagged(run, signals, make_tag, count):
    samples = signals.noise(count)
    upstream = {offset: offset for offset in (0, count // 2, count - 1)}
    marks = [make_tag(offset, "mark", offset) for offset in upstream]
    output, tags, _ = run(dycocl.classifier(), blocks.vector_source_c(samples, tags=marks))
    np.testing.assert_array_equal(output, samples)
    assert tags["mark"] == upstream
    assert list(tags["modulation"]) == list(tags["confidence"]) == [*range(0, count - 1023, 1024)]
    assert all(isinstance(value, float) for value in tags["confidence"].values())


@pytest.mark.parametrize("hop", [48, 1000])
def test_a_pause_in_mid_frame_loses_no_tag(run, signals, stuttering_source, hop):
    samples = signals.psk(2, 3000)
    source = stuttering_source(np.split(samples, [70, 1050]), pause_s=0.4)
    output, tags, _ = run(dycocl.classifier(128, hop=float(hop)), source)
    np.testing.assert_array_equal(output, samples)
    assert list(tags["modulation"]) == list(range(0, 3000 - 127, hop))


def test_frames_far_longer_than_the_usual_buffer_work(run, signals, tmp_path):
    description = Description(network=compact(65_536), classes=("zz", "aa"))
    save_model(Model.untrained(description), tmp_path / "model")
    samples = signals.noise(140_000)
    output, tags, _ = run(dycocl.classifier(65_536, tmp_path / "model"), samples)
    np.testing.assert_array_equal(output, samples)
    assert list(tags["modulation"]) == [0, 65_536]


def test_changes_are_announced_and_can_be_the_only_tags(run, signals):
    parts = [signals.psk(2, 4096), signals.noise(2048), signals.psk(4, 4096)]
    _, tags, messages = run(dycocl.classifier(tag_on_change=True), np.concatenate(parts))
    assert tags["modulation"] == {0: "BPSK", 4096: "noise", 6144: "QPSK"}
    assert {m["sample_start"]: m["modulation"] for m in messages} == tags["modulation"]
    assert {m["sample_start"]: m["confidence"] for m in messages} == tags["confidence"]


def test_zeros_nan_and_inf_pass_without_a_modulation(run, signals):
    samples = signals.psk(4, 4096)
    samples[:1024], samples[1024:2048], samples[2050] = 0, np.nan, np.inf
    output, tags, _ = run(dycocl.classifier(), samples)
    assert output.tobytes() == samples.tobytes()
    assert list(tags["modulation"].values()) == ["unknown"] * 3 + ["QPSK"]


def modulator(name, samples_per_symbol):
    if name == "GFSK":
        return digital.gfsk_mod(samples_per_symbol)
    if name == "GMSK":
        return digital.gmsk_mod(samples_per_symbol)
    constellation = {"BPSK": digital.constellation_bpsk, "QPSK": digital.constellation_qpsk}[name]
    return digital.generic_mod(constellation(), True, samples_per_symbol)


@pytest.mark.parametrize(("frame_length", "least"), [(1024, 0.95), (128, 0.75)])
@pytest.mark.parametrize("samples_per_symbol", [4, 8])
@pytest.mark.parametrize(
    ("name", "expected"), [("BPSK", "BPSK"), ("QPSK", "QPSK"), ("GFSK", "2FSK"), ("GMSK", "2FSK")]
)
def test_gnu_radios_modulators(run, name, expected, samples_per_symbol, frame_length, least):
    data = blocks.vector_source_b(np.random.default_rng(0).integers(256, size=4000).tolist())
    chain = data, modulator(name, samples_per_symbol)
    assert share(run(dycocl.classifier(frame_length), *chain)[1], expected) >= least


@pytest.mark.parametrize("samples_per_symbol", [2, 4, 8, 20])
@pytest.mark.parametrize(("name", "expected"), [("QPSK", "QPSK"), ("GFSK", "2FSK")])
def test_a_cheap_receiver_gives_the_right_name_or_none(
    run, signals, name, expected, samples_per_symbol
):
    count, data = 50_000, np.random.default_rng(0).integers(256, size=8000).tolist()
    clean = waveform.run(blocks.vector_source_b(data), modulator(name, samples_per_symbol))
    clean = clean[-count:]  # a modulator is silent while its filter fills
    offset = np.exp(2j * np.pi * 0.1 / samples_per_symbol * np.arange(count))
    received = signals.noise(3 * count, 4e-4) + (0.02 + 0.01j)
    received[count : 2 * count] += 0.3 * clean / clean.std() * offset
    received = np.round(127 * received).astype(np.complex64) / 127

    tags = run(dycocl.classifier(), received[count : 2 * count])[1]
    assert set(tags["modulation"].values()) <= {expected, "unknown"}
    monitor = BandMonitor(Tuning(1e6))
    assert [r.modulation for r in monitor.process(received) + monitor.flush()] == [expected]


@pytest.mark.parametrize(("name", "expected"), [("pw-sat2-1", "BPSK"), ("meteor-m2-3", "QPSK")])
def test_real_satellites_where_the_signal_is_present(run, offair, name, expected):
    samples = np.concatenate([piece.samples for piece in open_capture(offair / name).pieces()])
    names = run(dycocl.classifier(), samples)[1]["modulation"]
    power = {start: np.var(samples[start : start + 1024]) for start in names}
    present = [start for start in names if power[start] > max(power.values()) / 30]
    assert len(present) > 20
    assert np.mean([names[start] == expected for start in present]) > 0.8


def test_drop_sheds_frames_but_no_samples(finish, signals, monkeypatch):
    probabilities = Engine.probabilities
    monkeypatch.setattr(Engine, "probabilities", lambda *a: time.sleep(0.3) or probabilities(*a))
    block, count = dycocl.classifier(overload="drop"), 1 << 23
    flowgraph, sink = gr.top_block(), blocks.tag_debug(8, "", "modulation")
    sink.set_display(False)
    sink.set_save_all(True)
    source = blocks.vector_source_c(signals.psk(4, 4096), True)
    flowgraph.connect(source, blocks.head(8, count), block, sink)
    finish(flowgraph)
    offsets = [tag.offset for tag in sink.current_tags()]
    assert sink.nitems_read(0) == count and all(offset % 1024 == 0 for offset in offsets)
    assert 0 < block.shed_frames == count // 1024 - len(offsets)


def test_the_flowgraph_ends_when_a_block_downstream_is_done(finish, signals):
    flowgraph, sink = gr.top_block(), blocks.vector_sink_c()
    source = blocks.vector_source_c(signals.noise(4096), True)
    flowgraph.connect(source, dycocl.classifier(), blocks.head(8, 5000), sink)
    gc.collect()  # nothing but the flowgraph refers to the classifier
    finish(flowgraph)
    assert len(sink.data()) == 5000


def test_drop_still_sheds_after_a_restart(signals, monkeypatch):
    probabilities = Engine.probabilities
    monkeypatch.setattr(Engine, "probabilities", lambda *a: time.sleep(0.1) or probabilities(*a))
    flowgraph, block = gr.top_block(), dycocl.classifier(overload="drop")
    flowgraph.connect(blocks.vector_source_c(signals.noise(4096), True), block, blocks.null_sink(8))
    for _ in range(2):
        before, deadline = block.shed_frames, time.monotonic() + 20
        flowgraph.start()
        while block.shed_frames == before and time.monotonic() < deadline:
            time.sleep(0.05)
        flowgraph.stop()
        flowgraph.wait()
        assert block.shed_frames > before


def test_tags_stay_on_their_samples_across_a_lock(signals):
    pattern = np.concatenate([signals.psk(2, 8192), signals.psk(4, 8192) * 10])
    flowgraph, sink, block = gr.top_block(), blocks.vector_sink_c(), dycocl.classifier()
    flowgraph.connect(blocks.vector_source_c(pattern, True), blocks.throttle(8, 2e5), block, sink)
    flowgraph.start()
    while len(sink.tags()) < 64:
        time.sleep(0.05)
    flowgraph.lock()
    sink.reset()
    flowgraph.unlock()
    while len(sink.tags()) < 128:
        time.sleep(0.05)
    flowgraph.stop()
    flowgraph.wait()
    names = [tag for tag in sink.tags() if str(tag.key) == "modulation"][-50:-1]
    output, first = np.array(sink.data()), sink.nitems_read(0) - len(sink.data())
    is_loud = [np.abs(output[tag.offset - first :][:1024]).mean() > 5 for tag in names]
    assert np.mean([str(tag.value) == "QPSK" for tag in names] == np.array(is_loud)) > 0.85


def test_a_failure_ends_the_flowgraph_instead_of_hanging_it(run, signals, monkeypatch):
    monkeypatch.setattr(Engine, "probabilities", lambda *_: 1 / 0)
    assert len(run(dycocl.classifier(), signals.noise(5000))[0]) == 0


def test_bad_arguments_are_refused_at_construction(tmp_path):
    (tmp_path / "damaged").write_bytes(b"\0" * 100)
    for model in ("missing", "damaged"):
        with pytest.raises(ModelError, match=model):
            dycocl.classifier(model=tmp_path / model)
    with pytest.raises(ModelError, match="128 and 1024"):
        dycocl.classifier(256)
    for name, value in (("hop", -1), ("hop", 0.5), ("smoothing", 0), ("overload", "skip")):
        with pytest.raises(ValueError, match=name):
            dycocl.classifier(**{name: value})


def test_importing_the_blocks_does_not_load_torch():
    check = "import sys; from gnuradio.dycocl import classifier, monitor, priors"
    code = f"{check}; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
