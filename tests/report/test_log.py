import csv
import json
from dataclasses import replace

import pytest

from dycocl.errors import DycoclError
from dycocl.report.log import EmissionLog


def csv_rows(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_json_lines_are_on_disk_as_soon_as_they_are_written(tmp_path, record):
    log = EmissionLog(tmp_path / "log.jsonl")
    log.write(record)
    assert json.loads((tmp_path / "log.jsonl").read_text()) == record.as_dict()


def test_a_second_run_adds_to_a_csv_under_one_header(tmp_path, record):
    for number in range(2):
        EmissionLog(tmp_path / "log.CSV").write(replace(record, id=number, snr_db=None))
    rows = csv_rows(tmp_path / "log.CSV")
    assert [(row["id"], row["snr_db"]) for row in rows] == [("0", ""), ("1", "")]


@pytest.mark.parametrize(
    ("label", "cell"),
    [
        ("=SUM(A1)", "'=SUM(A1)"),
        ("\t@cmd", "'\t@cmd"),
        ("-1+2", "'-1+2"),
        ("\x1b[2Jdoor", "?[2Jdoor"),
        ('Tür, "left"\nside', 'Tür, "left"\nside'),
    ],
)
def test_names_stay_text_and_numbers_stay_numbers(tmp_path, record, label, cell):
    EmissionLog(tmp_path / "log.csv").write(replace(record, label=label, offset_hz=-5.0))
    [row] = csv_rows(tmp_path / "log.csv")
    assert (row["label"], row["offset_hz"]) == (cell, "-5.0")


def test_a_cut_line_does_not_spoil_the_next(tmp_path, record):
    path = tmp_path / "log.jsonl"
    path.write_text('{"id": 1, "sta')
    EmissionLog(path).write(record)
    assert json.loads(path.read_text().splitlines()[1]) == record.as_dict()


def test_a_log_that_is_moved_away_starts_again(tmp_path, record):
    log = EmissionLog(tmp_path / "log.csv")
    (tmp_path / "log.csv").rename(tmp_path / "old.csv")
    log.write(record)
    assert len(csv_rows(tmp_path / "log.csv")) == 1


@pytest.mark.parametrize("name", ["accounts.csv", "capture.cf32"])
def test_other_files_are_refused_and_left_alone(tmp_path, name):
    (tmp_path / name).write_text("date,amount")
    with pytest.raises(DycoclError, match=name):
        EmissionLog(tmp_path / name)
    assert (tmp_path / name).read_text() == "date,amount"


def test_a_leading_tilde_that_names_nobody_is_part_of_the_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    EmissionLog("~nobody-at-all.jsonl")
    assert (tmp_path / "~nobody-at-all.jsonl").exists()


def test_a_missing_folder_is_refused_at_once(tmp_path):
    with pytest.raises(DycoclError, match="No such file"):
        EmissionLog(tmp_path / "absent" / "log.jsonl")
