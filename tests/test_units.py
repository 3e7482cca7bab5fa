import pytest

from dycocl.units import format_hz, parse_hz


@pytest.mark.parametrize(
    ("text", "hertz"),
    [
        ("2.4M", 2_400_000),
        ("433.92MHz", 433_920_000),
        ("2.4e6", 2_400_000),
        ("250k", 250_000),
        ("250K", 250_000),
        (" 1.09 GHz", 1_090_000_000),
        ("2.048Msps", 2_048_000),
        ("2.4 MS/s", 2_400_000),
        ("1.001M", 1_001_000),  # 1.001 * 1e6 is not a whole number
        ("0", 0),
    ],
)
def test_quantities_are_read_exactly(text, hertz):
    assert parse_hz(text) == hertz


@pytest.mark.parametrize("text", ["", "M", "fast", "2,4M", "2.4MM", "-1k", "nan", "inf", "1e999"])
def test_anything_else_is_refused_with_examples(text):
    with pytest.raises(ValueError, match="such as 250k"):
        parse_hz(text)


@pytest.mark.parametrize(
    ("hertz", "digits", "text"),
    [
        (433_920_000, 7, "433.92 MHz"),
        (2_412_345_678, 7, "2412.346 MHz"),
        (-12_500.2, 7, "-12.5 kHz"),
        (12_345, 3, "12.3 kHz"),
        (999_999, 3, "1 MHz"),
        (-0.2, 7, "0 Hz"),
    ],
)
def test_formatting(hertz, digits, text):
    assert format_hz(hertz, digits) == text
