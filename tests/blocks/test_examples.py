"""The flowgraphs in examples/, as grcc makes them. Those with a window run off screen."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from importlib import import_module
from itertools import pairwise
from pathlib import Path

import pytest
import yaml

pytest.importorskip("gnuradio.gr")
pytest.importorskip("PyQt5")
import pmt
from gnuradio import blocks
from gnuradio.dycocl.scenes import random_scene
from PyQt5.QtWidgets import QApplication

ROOT = Path(__file__).parents[2]
EXAMPLES = sorted(ROOT.glob("examples/*.grc"))
PATIENCE_S = 60


@pytest.fixture(scope="module")
def scripts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    subprocess.run(
        [sys.executable, shutil.which("grcc"), "-o", folder, *EXAMPLES],
        env=os.environ | {"GRC_BLOCKS_PATH": str(ROOT / "grc"), "HOME": str(folder)},
        check=True,
    )
    return folder


@pytest.fixture(scope="module", autouse=True)
def application():
    return QApplication.instance() or QApplication(["test", "-platform", "offscreen"])


@pytest.fixture
def example(scripts, tmp_path, monkeypatch):
    """Makes an example's flowgraph, in an empty home folder."""
    monkeypatch.syspath_prepend(scripts)
    monkeypatch.setenv("HOME", str(tmp_path))
    return lambda name, **parameters: getattr(import_module(name), name)(**parameters)


@contextmanager
def running(flowgraph):
    flowgraph.start()
    try:
        yield
    finally:
        flowgraph.stop()
        flowgraph.wait()


class Listener:
    """The messages from one port of a flowgraph, one at a time."""

    def __init__(self, flowgraph, block, port):
        self._store, self._taken = blocks.message_debug(), 0
        flowgraph.msg_connect(block, port, self._store, "store")

    def next_with(self, **fields):
        deadline = time.monotonic() + PATIENCE_S
        while time.monotonic() < deadline:
            while self._taken < self._store.num_messages():
                message = pmt.to_python(self._store.get_message(self._taken))
                self._taken += 1
                if fields.items() <= message.items():
                    return message
            time.sleep(0.02)
        pytest.fail(f"no message came with {fields}")


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_each_compiles_has_a_note_and_is_in_the_manual(scripts, path):
    compile((scripts / f"{path.stem}.py").read_text(), path.stem, "exec")
    assert yaml.safe_load(path.read_text())["options"]["parameters"]["comment"]
    assert path.name in (ROOT / "docs/examples.md").read_text()


def test_the_tags_follow_the_chosen_modulator(example):
    flowgraph = example("tag_a_channel")
    changes = Listener(flowgraph, flowgraph.classifier, "changes")
    with running(flowgraph):
        for choice, modulation in ((1, "QPSK"), (0, "BPSK"), (2, "2FSK")):
            flowgraph.set_modulator(choice)
            changes.next_with(modulation=modulation)


def test_the_demo_band_has_its_three_signals_named(example):
    flowgraph = example("monitor_a_demo_band")
    sent = {"QPSK": -120e3, "2FSK": 40e3, "carrier": 160e3}
    listeners = {name: Listener(flowgraph, flowgraph.monitor, "emissions") for name in sent}
    with running(flowgraph):
        found = {name: listeners[name].next_with(modulation=name)["offset_hz"] for name in sent}
    assert found == pytest.approx(sent, abs=3e3)


def test_with_no_recording_a_simulated_one_is_annotated(example, tmp_path, finish):
    finish(example("annotate_a_recording"))
    [metadata] = tmp_path.glob(".cache/gr-dycocl/*.sigmf-meta")
    annotations = json.loads(metadata.read_text())["annotations"]
    for sent in random_scene(0, signal_count=8, sample_rate_hz=250e3).signals:
        assert any(
            box["core:label"] == sent.modulation
            and box["core:freq_lower_edge"]
            < 433.92e6 + sent.offset_hz
            < box["core:freq_upper_edge"]
            for box in annotations
        ), sent


def test_a_users_recording_is_annotated_and_nothing_is_simulated(
    example, tmp_path, finish, signals
):
    recording = tmp_path / "mine_100M_1000k.cf32"
    signals.band().tofile(recording)
    finish(example("annotate_a_recording", recording=str(recording)))
    annotations = json.loads(Path(f"{recording}.sigmf-meta").read_text())["annotations"]
    assert [box["core:label"] for box in annotations] == ["QPSK", "BPSK"]
    assert recording.read_bytes() == signals.band().tobytes()
    assert not (tmp_path / ".cache/gr-dycocl").exists()


def test_the_buttons_teach_and_forget_only_the_latest_device(example):
    flowgraph = example("teach_a_signal")
    flowgraph.throttle.set_sample_rate(3 * flowgraph.samp_rate)
    bursts = Listener(flowgraph, flowgraph.monitor, "emissions")
    with running(flowgraph):
        bursts.next_with(label="2FSK")
        flowgraph.teach.click()
        named = bursts.next_with(label="doorbell")
        other, again = bursts.next_with(), bursts.next_with()
        flowgraph.forget.click()
        labels = (bursts.next_with()["label"] for _ in range(20))  # some were on their way
        assert ("2FSK", "2FSK") in pairwise(labels)
    assert (other["label"], again["label"]) == ("2FSK", "doorbell")
    assert again["bandwidth_hz"] == pytest.approx(named["bandwidth_hz"], rel=0.2)


def test_the_demodulator_prints_the_bits_that_were_sent(example, capfd):
    flowgraph = example("demodulate_one_modulation")
    flowgraph.throttle.set_sample_rate(10 * flowgraph.samp_rate)
    sent = "".join(f"Packet {n}: found, named and demodulated\n" for n in range(10))
    capfd.readouterr()  # what GNU Radio logs as it makes the blocks
    printed, deadline = "", time.monotonic() + PATIENCE_S
    with running(flowgraph):
        while len(printed) < len(sent) and time.monotonic() < deadline:
            time.sleep(0.1)
            printed += capfd.readouterr().out
    assert printed[: len(sent)] == sent


def test_the_remote_sensors_signal_is_named(example):
    sensor = example("serve_a_remote_sensor", address="tcp://127.0.0.1:*")  # any free port
    flowgraph = example("monitor_a_remote_sensor", address=sensor.network.last_endpoint())
    emissions = Listener(flowgraph, flowgraph.monitor, "emissions")
    with running(sensor), running(flowgraph):
        found = emissions.next_with(modulation="QPSK")
    assert found["freq_hz"] == pytest.approx(433.92e6 + 50e3, abs=2e3)


def test_both_halves_of_the_sensor_default_to_one_loopback_address():
    [address] = {
        block["parameters"]["value"]
        for path in ROOT.glob("examples/*_a_remote_sensor.grc")
        for block in yaml.safe_load(path.read_text())["blocks"]
        if block["name"] == "address"
    }
    assert address.startswith("tcp://127.0.0.1:")
