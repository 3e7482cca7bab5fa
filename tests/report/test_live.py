import io
from dataclasses import replace

from rich.console import Console

from dycocl.recognition.record import Record
from dycocl.report.live import MAX_EMITTERS, LiveTable, plain_line

BURST = Record(
    id=0,
    state="end",
    sample_start=0,
    sample_count=30_000,
    time_s=0.0,
    duration_s=0.0125,
    utc=None,
    offset_hz=20e3,
    freq_hz=433.92e6,
    bandwidth_hz=40e3,
    power_dbfs=-20.0,
    snr_db=18.2,
    symbol_rate_hz=9600.0,
    modulation="2FSK",
    confidence=0.97,
    label="2FSK",
)


def rows(table, height=24):
    console = Console(file=io.StringIO(), width=90, height=height)
    console.print(table)
    return [" ".join(line.split()) for line in console.file.getvalue().splitlines()[1:-1]]


def test_repeats_share_a_row_and_rows_go_by_frequency():
    table = LiveTable()
    table.add([BURST, replace(BURST, id=1, freq_hz=433e6), replace(BURST, id=2, freq_hz=433.93e6)])
    table.add([replace(BURST, id=3, label="OOK", snr_db=None, symbol_rate_hz=None)])
    assert [row.rsplit(" ", 3)[0] for row in rows(table)] == [
        "433 MHz 40 kHz 2FSK 97% 18 dB 9,600 12.5 ms 1",
        "433.92 MHz 40 kHz OOK 97% 12.5 ms 1",
        "433.93 MHz 40 kHz 2FSK 97% 18 dB 9,600 12.5 ms 2",
    ]


def test_an_emission_counts_once_however_often_it_is_refreshed():
    table = LiveTable()
    table.add([replace(BURST, state="start", label="unknown"), replace(BURST, state="update")])
    (row,) = rows(table)
    assert row.endswith("2FSK 97% 18 dB 9,600 12.5 ms 1 on air")
    table.add([BURST])
    (row,) = rows(table)
    assert "12.5 ms 1 " in row
    assert row.endswith("ago")


def test_the_latest_emitters_fill_the_screen_and_memory_is_bounded():
    table = LiveTable()
    table.add([replace(BURST, id=index, freq_hz=index * 1e6) for index in range(300)])
    *shown, more = rows(table, height=7)
    assert [row.split()[0] for row in shown] == ["297", "298", "299"]
    assert more.startswith(f"and {MAX_EMITTERS - 3} more")


def test_a_taught_name_stays_text():
    record = replace(BURST, label="[red]\x1b[2J", freq_hz=None)
    table = LiveTable()
    table.add([record])
    assert rows(table)[0].startswith("+20 kHz 40 kHz [red]?[2J")
    assert plain_line(record).split("\t")[:4] == ["0.000 s", "+20 kHz", "40 kHz", "[red]?[2J"]
