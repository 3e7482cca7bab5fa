import io
from dataclasses import replace

import pytest
from rich.console import Console

from dycocl.report.live import MAX_EMITTERS, LiveTable, plain_line


@pytest.fixture
def burst(record):
    return replace(record, id=0, freq_hz=433.92e6)


def rows(table, height=24):
    console = Console(file=io.StringIO(), width=90, height=height)
    console.print(table)
    return [" ".join(line.split()) for line in console.file.getvalue().splitlines()[1:-1]]


def test_repeats_share_a_row_and_rows_go_by_frequency(burst):
    table = LiveTable()
    table.add([burst, replace(burst, id=1, freq_hz=433e6), replace(burst, id=2, freq_hz=433.93e6)])
    table.add([replace(burst, id=3, label="OOK", snr_db=None, symbol_rate_hz=None)])
    assert [row.rsplit(" ", 3)[0] for row in rows(table)] == [
        "433 MHz 50 kHz QPSK 97% 18 dB 40,000 100 ms 1",
        "433.92 MHz 50 kHz OOK 97% 100 ms 1",
        "433.93 MHz 50 kHz QPSK 97% 18 dB 40,000 100 ms 2",
    ]


def test_an_emission_counts_once_however_often_it_is_refreshed(burst):
    table = LiveTable()
    table.add([replace(burst, state="start", label="unknown"), replace(burst, state="update")])
    (row,) = rows(table)
    assert row.endswith("QPSK 97% 18 dB 40,000 100 ms 1 on air")
    table.add([burst])
    (row,) = rows(table)
    assert "100 ms 1 " in row
    assert row.endswith("ago")


def test_the_latest_emitters_fill_the_screen_and_memory_is_bounded(burst):
    table = LiveTable()
    table.add([replace(burst, id=index, freq_hz=index * 1e6) for index in range(300)])
    *shown, more = rows(table, height=7)
    assert [row.split()[0] for row in shown] == ["297", "298", "299"]
    assert more.startswith(f"and {MAX_EMITTERS - 3} more")


def test_a_taught_name_stays_text(burst):
    record = replace(burst, label="[red]\x1b[2J", freq_hz=None)
    table = LiveTable()
    table.add([record])
    assert rows(table)[0].startswith("+250 kHz 50 kHz [red]?[2J")
    assert plain_line(record).split("\t")[:4] == [record.utc, "+250 kHz", "50 kHz", "[red]?[2J"]
