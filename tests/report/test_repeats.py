from dataclasses import replace

from dycocl.report.repeats import EmitterIndex


def test_repeats_share_a_number_and_neighbours_do_not(record):
    index = EmitterIndex(most=4)
    heard = [
        ({}, 0),
        ({"freq_hz": record.freq_hz + 30e3}, 1),
        ({"freq_hz": record.freq_hz + 5e3}, 0),
        ({"freq_hz": record.freq_hz + 20e3}, 1),  # within reach of both, and nearer to this
        ({"label": "door"}, 2),
        ({"freq_hz": record.freq_hz - 5e3, "bandwidth_hz": 2e3}, 3),
        ({"label": "one too many"}, None),
        ({}, 0),
    ]
    for change, number in heard:
        assert index.number_of(replace(record, **change)) == number
