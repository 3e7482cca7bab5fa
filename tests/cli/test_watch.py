import json
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager

import numpy as np
import pytest
from typer.testing import CliRunner

from dycocl.cli import app
from dycocl.errors import DycoclError
from dycocl.recognition import worker
from dycocl.recognition.band_monitor import BandMonitor
from dycocl.units import parse_hz
from rtl_tcp_server import RtlTcpServer, to_cu8

RATE_HZ = 1_000_000
STATIONS_HZ = (433_100_000, 434_300_000)  # one in each step of the range below
RANGE = "433M:434.5M"
PROGRAM = [sys.executable, "-c", "from dycocl.cli import main; main()", "watch"]


def air(centre_hz, start, count):
    """Each station sends 20 ms of FSK four times a second."""
    index = np.arange(start, start + count)
    samples = np.random.default_rng(start).normal(0, 0.03, 2 * count).view(complex)
    is_on = index % 250_000 >= 230_000
    phase_turns = np.random.default_rng(0).choice([-0.005, 0.005], 200).repeat(100).cumsum()
    for station_hz in STATIONS_HZ:
        if abs(station_hz - centre_hz) < RATE_HZ / 2:
            turns = index[is_on] * (station_hz - centre_hz) / RATE_HZ
            samples[is_on] += 0.1 * np.exp(
                2j * np.pi * (turns + phase_turns[index[is_on] % 20_000])
            )
    return to_cu8(samples)


def station_of(record):
    (station_hz,) = (hz for hz in STATIONS_HZ if abs(record["freq_hz"] - hz) < 20e3)
    return station_hz


@contextmanager
def watching(*arguments):
    pipe = subprocess.PIPE
    with subprocess.Popen([*PROGRAM, *arguments], stdout=pipe, stderr=pipe, text=True) as process:
        deadline = threading.Timer(30, process.kill)
        deadline.start()
        try:
            yield process
        finally:
            deadline.cancel()
            process.kill()


@pytest.fixture
def watch(monkeypatch):
    """Runs the command in this process, on a given standard input."""
    monkeypatch.setattr(signal, "signal", lambda *arguments: None)

    def run(stdin, *arguments):
        monkeypatch.setattr(sys, "stdin", stdin)
        app(["watch", "-", "--format=cu8", "--rate=1M", *arguments], standalone_mode=False)

    return run


@pytest.fixture
def recording(tmp_path):
    path = tmp_path / "bursts.cu8"
    path.write_bytes(air(433_000_000, 0, RATE_HZ))  # ends in the fourth burst's last sample
    return path


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_stepping_puts_each_station_at_its_frequency_and_a_signal_ends_all(number):
    with (
        RtlTcpServer(air) as server,
        watching(server.url, "--json", "--rate=1M", f"--range={RANGE}", "--dwell=0.5") as process,
    ):
        records = []
        while {station_of(record) for record in records} != set(STATIONS_HZ):
            records.append(json.loads(process.stdout.readline()))
        process.send_signal(number)
        records += map(json.loads, process.stdout)
        assert process.wait() == 0
        assert "Traceback" not in process.stderr.read()
    assert all(station_of(record) and record["utc"] for record in records)
    assert set({record["id"]: record["state"] for record in records}.values()) == {"end"}


def test_a_closed_output_pipe_ends_it_quietly():
    with RtlTcpServer(air) as server, watching(server.url, "--rate=1M", "--freq=433M") as process:
        frequency = process.stdout.readline().split("\t")[1]
        assert parse_hz(frequency) == pytest.approx(STATIONS_HZ[0], abs=20e3)
        process.stdout.close()
        assert process.wait() == 0
        assert "Error" not in process.stderr.read()


def test_a_redirected_file_loses_nothing(watch, recording, capsys, monkeypatch):
    monkeypatch.setattr(worker, "QUEUE_SAMPLES", 1)
    with recording.open() as stdin:
        watch(stdin, "--json", "--freq=433M")
    output = capsys.readouterr()
    ends = [
        record for record in map(json.loads, output.out.splitlines()) if record["state"] == "end"
    ]
    starts = [record["sample_start"] for record in ends if station_of(record)]
    assert starts == pytest.approx(range(230_000, RATE_HZ, 250_000), abs=2000)
    assert not output.err


def test_shed_samples_are_counted(watch, recording, capsys, monkeypatch):
    looked_at, input_has_ended = [], threading.Event()
    close = worker.MonitorWorker.close

    def process(self, samples, wait):
        input_has_ended.wait()
        looked_at.append(len(samples))
        return []

    monkeypatch.setattr(BandMonitor, "process", process)
    monkeypatch.setattr(worker.MonitorWorker, "close", lambda w: (input_has_ended.set(), close(w)))
    monkeypatch.setattr(worker, "QUEUE_SAMPLES", 100_000)
    monkeypatch.setattr("dycocl.captures.pipe.Pipe.can_wait", False)
    with recording.open() as stdin:
        watch(stdin)
    assert f" {RATE_HZ - sum(looked_at):,} samples shed" in capsys.readouterr().err.splitlines()[-1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-", "--range", RANGE], "cannot be tuned"),
        (["rtl_tcp://", "--range", "440M:430M"], "LOW:HIGH"),
        (["rtl_tcp://", "--range", "440M"], "LOW:HIGH"),
        (["rtl_tcp://", "--range", RANGE, "--freq", "1M"], "not both"),
        (["rtl_tcp://", "--range", "1M:1e30"], "steps"),
        (["rtl_tcp://", "--gain", "nan"], "finite"),
        (["rtl_tcp://", "--rate", "0"], "positive"),
        (["rtl_tcp://", "--format", "cs16"], "does not apply"),
        (["serial=1"], "not a SoapySDR driver"),
        ([__file__], "use `scan`"),
    ],
)
def test_bad_arguments_get_one_line(arguments, message):
    with pytest.raises(DycoclError, match=message):
        CliRunner().invoke(app, ["watch", *arguments], catch_exceptions=False)
