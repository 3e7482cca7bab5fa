import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from typer.testing import CliRunner

from dycocl.cli import app
from dycocl.cli.listing import TABLE_ROWS, Listing
from dycocl.recognition.record import FIELDS


def scan(*arguments, stdin=None):
    return CliRunner().invoke(app, ["scan", *map(str, arguments)], stdin)


@pytest.fixture(autouse=True)
def signals_stay_with_pytest(monkeypatch):
    monkeypatch.setattr("signal.signal", lambda *arguments: None)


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
    assert "[red]g001_868M_1000k.cf32: 2 emissions" in output and "1 MS/s (name)" in output
    assert output.index("QPSK") < output.index("BPSK")


def test_a_bad_file_gets_one_line_and_the_rest_go_on(capture, tmp_path):
    result = scan("--json", tmp_path / "missing.cu8", capture, capture)
    assert result.exit_code == 1
    assert result.stderr.count("\n") == 1 and "missing.cu8" in result.stderr
    lines = result.stdout.splitlines()
    assert len(lines) == 4 and lines[:2] == lines[2:]


def test_help_loads_no_heavy_library():
    heavy = {"torch", "scipy", "numpy", "pydantic"}
    check = f"import sys, dycocl.cli; sys.exit(' '.join({heavy} & set(sys.modules)) or 0)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


def test_jobs_change_neither_the_results_nor_their_order(signals, tmp_path):
    for name, count in (("a", 1_500_000), ("b", 0), ("c", 200_000), ("d", 300_000)):
        signals.band(count or 200_000)[:count].tofile(tmp_path / f"{name}_868M_1000k.cf32")
    alone, together = (scan("--json", tmp_path, "--jobs", jobs) for jobs in (1, 2))
    assert (together.stdout, together.stderr) == (alone.stdout, alone.stderr)
    assert together.exit_code == 1 and together.stderr.count("\n") == 1
    names = [Path(json.loads(line)["file"]).name[0] for line in together.stdout.splitlines()]
    assert names == list("aaccdd")


def test_a_folder_without_recordings_is_a_failure(tmp_path):
    result = scan(tmp_path)
    assert result.exit_code == 1 and "holds no recordings" in result.stderr


def test_annotating_and_reporting_change_no_later_scan(capture):
    first = scan("--json", capture.parent, "--annotate", "--report", capture.parent / "r.html")
    again = scan("--json", capture.parent)
    assert (first.exit_code, again.exit_code) == (0, 0)
    records = [json.loads(line) | {"file": ""} for line in first.stdout.splitlines()]
    for result in (again, scan("--json", capture), scan("--json", f"{capture}.sigmf-meta")):
        assert [json.loads(line) | {"file": ""} for line in result.stdout.splitlines()] == records
    entries = json.loads(Path(f"{capture}.sigmf-meta").read_text())["annotations"]
    assert [entry["core:label"] for entry in entries] == ["QPSK", "BPSK"]
    assert (capture.parent / "r.html").read_text().count('"constellation":{') == 2


def test_a_raw_file_needs_its_options_only_until_it_is_annotated(capture):
    path = capture.rename(capture.with_name("dump.bin"))
    first = scan("--json", path, "--annotate", "--format=cf32", "--rate=1M", "--freq=868M")
    assert first.stdout.count("\n") == 2
    assert scan("--json", path).stdout == scan("--json", path.parent).stdout == first.stdout


def test_standard_input_gives_the_files_records(capture):
    expected = scan("--json", capture).stdout.replace(json.dumps(str(capture)), '"-"')
    options = ["--json", "--format=cf32", "--rate=1M", "--freq=868M"]
    assert scan("-", *options, stdin=capture.read_bytes()).stdout == expected
    refused = scan("-", *options, "--annotate", stdin=bytes(800))
    assert refused.exit_code == 1 and "cannot be annotated" in refused.stderr


def test_a_failed_scan_keeps_the_earlier_report(tmp_path):
    (report := tmp_path / "r.html").write_text("earlier")
    assert scan(tmp_path / "missing.cu8", "--report", report, "--overwrite").exit_code == 1
    assert report.read_text() == "earlier"


def test_escape_characters_in_names_do_not_reach_the_terminal(capture):
    path = capture.rename(capture.with_name(f"\x1b[2J\n{capture.name}"))
    result = scan(path, f"{path}.missing")
    assert "\x1b" not in result.stdout + result.stderr and result.stderr.count("\n") == 1
    assert "?[2J?[red]g001" in result.stdout


def test_a_long_listing_is_printed_as_it_goes(record, capsys):
    listing = Listing(as_json=False, has_other_work=False)
    listing.begin("band", "1 MS/s")
    for _ in range(TABLE_ROWS + 2):
        listing.add(replace(record, label="[red]" + "long name " * 4))
    assert capsys.readouterr().out.count("434.17 MHz  50 kHz  [red]long") == TABLE_ROWS
    listing.end()
    assert "band: emissions 1,001 to 1,002" in capsys.readouterr().out
