import json
import time

import numpy as np
import pytest
from typer.testing import CliRunner

from dycocl.cli import app
from dycocl.errors import TeachingError
from dycocl.model.shipped import shipped_model
from dycocl.recognition.band_monitor import BandMonitor
from dycocl.tuning import Tuning
from rtl_tcp_server import to_cu8

gr = pytest.importorskip("gnuradio.gr")
import pmt  # noqa: E402
from gnuradio import blocks, dycocl  # noqa: E402
from gnuradio.dycocl._messages import from_message, to_message  # noqa: E402
from gnuradio.dycocl.scenes import transmit  # noqa: E402


@pytest.fixture
def run(finish):
    def messages(block, *chain, port="emissions"):
        flowgraph, store = gr.top_block(), blocks.message_debug()
        flowgraph.connect(*chain, block)
        flowgraph.msg_connect(block, port, store, "store")
        finish(flowgraph)
        found = [store.get_message(index) for index in range(store.num_messages())]
        return list(map(from_message, found)) if port == "emissions" else found

    return messages


def clock(seconds, fraction):
    return pmt.make_tuple(pmt.from_uint64(seconds), pmt.from_double(fraction))


def test_it_agrees_with_the_library_through_pauses_and_to_the_end(run, signals, stuttering_source):
    band, library = signals.band(), BandMonitor(Tuning(1e6, 868e6))
    source = stuttering_source(np.split(band, [80_000, 280_001]), pause_s=0.4)
    records = run(dycocl.monitor(1e6, 868e6), source)
    assert records == library.process(band) + library.flush()
    assert [record.modulation for record in records] == ["QPSK", "BPSK"]


@pytest.mark.parametrize("piece", [257, 4096, 8191])
def test_a_flowgraph_gives_what_scan_reads_from_the_name(run, signals, tmp_path, piece):
    path = tmp_path / "g001_868M_1000k.cu8"
    path.write_bytes(to_cu8(8 * signals.band()))
    lines = CliRunner().invoke(app, ["scan", "--json", str(path)]).stdout.splitlines()
    source = blocks.vector_source_c((np.fromfile(path, np.uint8) / 127.5 - 1).view(complex))
    source.set_max_noutput_items(piece)
    records = run(dycocl.monitor(1e6, 868e6), source)
    assert [r.freq_hz for r in records] == pytest.approx([868.2e6, 867.7e6], abs=2e3)
    for record, scanned in zip(records, map(json.loads, lines), strict=True):
        for name in ("label", "sample_start", "sample_count", "time_s", "freq_hz"):
            assert getattr(record, name) == scanned[name]


def test_tags_set_rate_frequency_and_time_and_a_retune_splits(run, signals, make_tag):
    tags = [
        make_tag(0, "rx_rate", 1e6),
        make_tag(0, "rx_freq", 100e6),
        make_tag(0, "rx_time", clock(1_704_164_645, 0.5)),
        make_tag(80_000, "rx_freq", 200e6),
        make_tag(270_000, "rx_freq", 200e6),  # a repeat is no retune
        make_tag(275_000, "rx_time", clock(1_704_164_645, 0.775)),
        make_tag(280_000, "rx_rate", "fast"),
        make_tag(285_000, "rx_freq", float("nan")),
        make_tag(290_000, "rx_time", 5.0),
    ]
    records = run(dycocl.monitor(), blocks.vector_source_c(signals.band(), tags=tags))
    assert [r.freq_hz for r in records] == pytest.approx([100.2e6, 200.2e6, 199.7e6], abs=3e3)
    assert records[0].sample_start + records[0].sample_count == 80_000 == records[1].sample_start
    assert records[1].utc == "2024-01-02T03:04:05.580000Z"


def test_settings_override_tags_and_a_device_clock_is_not_utc(run, signals, make_tag):
    tags = [make_tag(0, "rx_rate", 8e6), make_tag(0, "rx_freq", 1e9)]
    tags.append(make_tag(0, "rx_time", clock(12, 0.0)))
    first = run(dycocl.monitor(1e6, 0), blocks.vector_source_c(signals.band(), tags=tags))[0]
    assert first.freq_hz == pytest.approx(200e3, abs=2e3) and first.utc is None


def test_a_setter_retunes(run, signals, stuttering_source):
    block = dycocl.monitor(1e6, 100e6)
    pieces = np.split(signals.band(), [200_000])
    source = stuttering_source(pieces, 1.0, lambda: block.set_centre_freq(200e6))
    assert [r.freq_hz for r in run(block, source)] == pytest.approx([100.2e6, 199.7e6], abs=2e3)


def test_after_a_decimator_the_stale_rate_is_overridden_and_retunes_follow(run, signals, make_tag):
    tags = [make_tag(0, "rx_rate", 4e6), make_tag(0, "rx_freq", 100e6)]
    tags.append(make_tag(320_000, "rx_freq", 200e6))
    source = blocks.vector_source_c(signals.band().repeat(4), tags=tags)
    records = run(dycocl.monitor(1e6), source, blocks.integrate_cc(4))
    assert [r.freq_hz for r in records] == pytest.approx([100.2e6, 200.2e6, 199.7e6], abs=3e3)
    assert records[0].sample_start + records[0].sample_count == 80_000 == records[1].sample_start


def test_it_recovers_from_bad_samples_tags_and_messages(run, signals, make_tag):
    bad = signals.noise(100_000, 1e-4, seed=1)
    bad[:30_000:7], bad[30_000:40_000] = np.nan, np.inf
    tags = [make_tag(0, "rx_rate", 1e6), make_tag(0, "rx_time", clock(1_704_164_645, 0.0))]
    tags += [make_tag(5, "rx_rate", value) for value in ("1e6", True, 1e-300, 1e308)]
    tags.append(make_tag(6, b"\xff", 0))
    block = dycocl.monitor()
    tell(block, pmt.PMT_EOF, pmt.cons(pmt.PMT_NIL, pmt.make_u8vector(3, 0)), pmt.intern("teach"))
    records = run(block, blocks.vector_source_c(np.append(bad, signals.band()), tags=tags))
    named = [(r.modulation, round(r.time_s, 2)) for r in records if r.modulation != "unknown"]
    assert named == [("QPSK", 0.15), ("BPSK", 0.36)]


def test_a_burst_at_the_end_of_a_short_stream_is_reported(run, signals):
    (record,) = run(dycocl.monitor(1e6), blocks.vector_source_c(signals.band()[44_000:54_007]))
    assert record.sample_start == pytest.approx(6000, abs=100)
    assert (record.sample_start + record.sample_count, record.modulation) == (10_007, "QPSK")


def test_samples_before_the_first_rate_are_counted_but_not_read(run, signals, make_tag):
    source = blocks.vector_source_c(signals.band(), tags=[make_tag(150_000, "rx_rate", 1e6)])
    (record,) = run(dycocl.monitor(), source)
    assert (record.sample_start / 1e6, record.time_s) == pytest.approx((0.26, 0.26), abs=1e-3)


@pytest.mark.parametrize("seed", range(3))
def test_speech_is_ssb_and_noise_of_its_width_is_not(run, signals, seed):
    count, rate = 72_000, 24e3
    rng = np.random.default_rng(seed)
    speech = transmit("SSB", count, rng, bandwidth_hz=2700, sample_rate_hz=rate).samples
    is_inside = np.abs(np.fft.fftfreq(count, 1 / rate)) < 1350
    hiss = 3 * np.fft.ifft(signals.noise(count, count, seed + 10) * is_inside)

    def names(sent):
        band = np.pad(sent * 1j ** np.arange(count), count) + signals.noise(3 * count, 0.1, seed)
        return {r.modulation for r in run(dycocl.monitor(rate), blocks.vector_source_c(band))}

    assert names(speech) - {"unknown"} == {"SSB"}
    assert "SSB" not in names(hiss)
    assert not names(0 * hiss)


def test_pdus_carry_the_baseband_of_the_chosen_modulations(run, signals):
    block = dycocl.monitor(1e6, baseband="BPSK, OOK")
    (pdu,) = run(block, blocks.vector_source_c(signals.band()), port="pdus")
    metadata, samples = pmt.to_python(pmt.car(pdu)), np.array(pmt.c32vector_elements(pmt.cdr(pdu)))
    assert pmt.is_pdu(pdu) and metadata["modulation"] == "BPSK"
    assert 0.04 <= len(samples) / metadata["sample_rate"] < 0.06
    squared = np.abs(np.fft.fft(samples**2))
    assert squared.max() > 0.6 * np.sum(np.abs(samples) ** 2)  # BPSK's square is a tone


def test_drop_sheds_samples_and_counts_them(run, monkeypatch):
    monkeypatch.setattr(BandMonitor, "process", lambda *_, wait: time.sleep(0.05) or [])
    block = dycocl.monitor(1e6, overload="drop")
    assert run(block, blocks.null_source(8), blocks.head(8, 1 << 25)) == []
    assert 0 < block.shed_samples < 1 << 25


def test_bad_arguments_are_refused_at_construction():
    for name, value in (("sample_rate", -1), ("overload", "no"), ("baseband", ["GMSK"])):
        with pytest.raises(ValueError, match=name):
            dycocl.monitor(**{name: value})


def test_one_sink_logs_two_monitors_to_the_end(finish, signals, stuttering_source, tmp_path):
    flowgraph, sink = gr.top_block(), dycocl.emission_sink(tmp_path / "log.jsonl")
    slow = stuttering_source(np.split(signals.band(), [1000]), pause_s=1.0)
    for source in (blocks.vector_source_c(signals.band()), slow):
        block = dycocl.monitor(1e6)
        flowgraph.connect(source, block)
        flowgraph.msg_connect(block, "emissions", sink, "emissions")
    finish(flowgraph)
    assert len((tmp_path / "log.jsonl").read_text().splitlines()) == 4


def tell(block, *messages):
    for message in messages:
        block._work.to_basic_block()._post(pmt.intern("commands"), message)


def test_a_message_names_the_current_signal_and_the_name_is_kept(run, signals, tmp_path):
    saved, band = tmp_path / "names.safetensors", signals.band()
    block = dycocl.monitor(1e6, save_to=saved)
    assert [r.label for r in run(block, blocks.vector_source_c(band))] == ["QPSK", "BPSK"]
    junk = [pmt.PMT_T, pmt.to_pmt({"teach": 5}), pmt.to_pmt({"teach": "x", "id": 99})]
    junk += [pmt.to_pmt({"model": "missing"}), pmt.to_pmt({"save": str(tmp_path)})]
    latest = pmt.cons(pmt.intern("teach"), pmt.intern("beacon"))
    tell(block, *junk, latest, pmt.to_pmt({"teach": "link", "id": 0}))
    assert [r.label for r in run(block, blocks.vector_source_c(band))] == ["link", "beacon"]

    later = dycocl.monitor(1e6, model=shipped_model(1024), save_to=saved)
    later.forget("link")
    assert [r.label for r in run(later, blocks.vector_source_c(band))] == ["QPSK", "beacon"]


def test_the_model_can_be_swapped_and_no_other_file_is_overwritten(run, signals, tmp_path):
    saved, band = tmp_path / "names.safetensors", signals.band()
    teacher = dycocl.monitor(1e6)
    run(teacher, blocks.vector_source_c(band))
    teacher.teach("beacon")
    teacher.save(saved)

    block = dycocl.monitor(1e6)
    with pytest.raises(TeachingError, match="exists"):
        block.save(saved)
    block.set_model(saved)
    block.set_model(tmp_path / "missing")
    tell(block, pmt.to_pmt({"model": None}), pmt.to_pmt({"model": 0}))
    assert [r.label for r in run(block, blocks.vector_source_c(band))] == ["QPSK", "beacon"]


def test_a_record_survives_as_a_message(record):
    assert from_message(to_message(record)) == record
