import json
import re

import pytest
import typer
from typer.testing import CliRunner

from dycocl.captures import open_capture
from dycocl.cli.demo import DISPLAY_VARIABLES, SIGNAL_COUNT, demo
from dycocl.errors import DycoclError

pytest.importorskip("gnuradio.gr")


def run(*arguments):
    app = typer.Typer()
    app.command()(demo)
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def test_the_score_agrees_with_the_table_and_the_saved_band_with_both(tmp_path):
    output = run("--save", tmp_path / "band")
    found, sent, right = map(
        int, re.search(r"Found (\d+) of (\d+) .* named (\d+)", output).groups()
    )
    assert (sent, right, sent - found) == (SIGNAL_COUNT, output.count("✓"), output.count("missed"))
    assert right > sent / 2

    assert len(json.loads((tmp_path / "band.sigmf-meta").read_text())["annotations"]) == sent
    capture = open_capture(tmp_path / "band.sigmf-meta")
    assert sum(len(piece.samples) for piece in capture.pieces()) == 2**20


def test_saving_overwrites_nothing(tmp_path):
    (tmp_path / "band.sigmf-data").write_text("precious")
    with pytest.raises(DycoclError, match="exists"):
        run("--save", tmp_path / "band.sigmf-meta")
    assert (tmp_path / "band.sigmf-data").read_text() == "precious"


def test_a_view_without_a_display_is_refused(monkeypatch):
    monkeypatch.setattr("sys.platform", "linux")
    for name in DISPLAY_VARIABLES:
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(DycoclError, match="display"):
        run("--view")
