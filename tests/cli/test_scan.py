import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from dycocl.cli import app
from dycocl.recognition.record import FIELDS


def scan(*arguments):
    return CliRunner().invoke(app, ["scan", *map(str, arguments)])


@pytest.fixture
def capture(signals, tmp_path):
    path = tmp_path / "[red]g001_868M_1000k.cf32"
    signals.band().tofile(path)
    return path


def test_json_has_one_whole_record_a_line(capture):
    records = list(map(json.loads, scan("--json", capture).stdout.splitlines()))
    assert [tuple(record) for record in records] == [FIELDS] * 2
    assert [(r["file"], r["modulation"]) for r in records] == [
        (str(capture), "QPSK"),
        (str(capture), "BPSK"),
    ]
    assert [r["freq_hz"] for r in records] == pytest.approx([868.2e6, 867.7e6], abs=2e3)


def test_options_override_the_name(capture):
    first = json.loads(scan("--json", "--rate=2M", "--freq=100MHz", capture).stdout.split("\n")[0])
    assert first["freq_hz"] == pytest.approx(100.4e6, abs=4e3)


def test_the_table_names_the_file_as_it_is(capture):
    output = scan(capture).stdout
    assert "[red]g001_868M_1000k.cf32: 1 MS/s, 2 emissions" in output
    assert output.index("QPSK") < output.index("BPSK")


def test_a_bad_file_gets_one_line_and_the_rest_go_on(capture, tmp_path):
    result = scan("--json", tmp_path / "missing.cu8", capture, capture)
    assert result.exit_code == 1
    assert result.stderr.count("\n") == 1 and "missing.cu8" in result.stderr
    lines = result.stdout.splitlines()
    assert len(lines) == 4 and lines[:2] == lines[2:]


def test_help_does_not_load_torch():
    check = "import sys, dycocl.cli; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
