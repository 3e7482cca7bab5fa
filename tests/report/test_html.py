import json
import os
import re
import shutil
import subprocess
from dataclasses import replace
from html import unescape

import pytest

from dycocl.captures import Piece
from dycocl.errors import DycoclError
from dycocl.report.chapter import Chapter
from dycocl.report.html import HtmlReport
from dycocl.tuning import Tuning

MARKUP = '</script><img src=x onerror="document.body.remove()"><!--'


@pytest.fixture
def chapter(signals):
    def make(records, recording_count=1):
        chapter = Chapter(1024, recording_count)
        chapter.feed(Piece(signals.noise(20_000), Tuning(1e4, 433.92e6)))
        for record in records:
            chapter.add(record)
        return chapter.as_dict()

    return make


def write(path, chapter, name="band.cu8", **options):
    report = HtmlReport(path, **options)
    report.add(name, name, chapter)
    report.add_failure(name)
    report.save()
    return path.read_text()


def test_an_emitter_sums_its_repeats_and_shows_the_clearest(chapter, record):
    repeats = [
        replace(record, id=number, time_s=time_s, snr_db=snr_db, chances={"QPSK": snr_db / 100})
        for number, (time_s, snr_db) in enumerate([(1.0, 10), (0.5, 30), (1.5, 20)])
    ]
    [emitter] = chapter(repeats)["emitters"]
    assert (emitter["count"], emitter["first_s"], emitter["id"]) == (3, 0.5, 1)
    assert emitter["on_air_s"] == pytest.approx(0.3)
    assert emitter["chances"] == [("QPSK", 0.3)]


def test_a_full_page_stops_growing_and_keeps_count(chapter, record):
    crowd = (replace(record, freq_hz=1e5 * (number % 300)) for number in range(6000))
    made = chapter(crowd, recording_count=1000)
    assert (len(made["emitters"]), len(made["boxes"]), made["emission_count"]) == (200, 2000, 6000)


def test_names_stay_text_and_nothing_is_fetched(tmp_path, chapter, record):
    page = write(tmp_path / "r.html", chapter([replace(record, label=MARKUP)]), MARKUP + "\udcff")
    assert "<img" not in page and "<!--" not in page and "http:" not in page
    assert re.findall(r'(?:src|href)="(?!data:|#)', page) == []
    [data] = re.findall(r'<script type="application/json"[^>]*>(.*?)</script>', page)
    assert json.loads(data)["emitters"][0]["label"] == MARKUP


def test_only_an_earlier_report_is_replaced_unasked(tmp_path, chapter):
    path = tmp_path / "index.html"
    path.write_text("<h1>My site</h1>")
    with pytest.raises(DycoclError, match="--overwrite"):
        HtmlReport(path)
    assert path.read_text() == "<h1>My site</h1>"
    write(path, chapter([]), overwrite=True)
    assert "second.cu8" in write(path, chapter([]), "second.cu8")


@pytest.mark.parametrize(
    ("name", "message"), [("band.cu8", "must end in .html"), ("absent/r.html", "No such folder")]
)
def test_an_impossible_path_is_refused_at_once(tmp_path, name, message):
    with pytest.raises(DycoclError, match=message):
        HtmlReport(tmp_path / name, overwrite=True)


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_a_browser_shows_ten_thousand_emissions_a_page_at_a_time(tmp_path, chapter, record):
    crowd = [
        replace(
            record, label=MARKUP, freq_hz=1e5 * (number % 500), offset_hz=0, time_s=number / 5e3
        )
        for number in range(10_000)
    ]
    write(tmp_path / "r.html", chapter(crowd), MARKUP)
    options = "--headless --disable-gpu --no-first-run --disable-background-networking"
    options += " --disable-component-update --dump-dom" + " --no-sandbox" * (os.geteuid() == 0)
    command = ["chromium", *options.split(), f"--user-data-dir={tmp_path}", tmp_path / "r.html"]
    page = subprocess.run(command, capture_output=True, text=True, timeout=120).stdout
    rows = re.findall(r"<tr tabindex.*?</tr>", page)
    cells = [unescape(cell) for cell in re.findall(r">([^<]*)</td>", rows[1])]
    assert len(rows) == 100 and "100 of 500" in page
    assert cells == [MARKUP, "100 kHz", "50 kHz", "40 kBd", "18 dB", "97%", "20", "200 µs", "2 s"]
    assert "<figcaption>Class probabilities" in page  # the script ran to its end
