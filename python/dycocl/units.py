"""Frequencies and rates as people write them."""

import math
import re
from decimal import Decimal

_EXPONENTS = {"": 0, "k": 3, "m": 6, "g": 9}  # nobody tunes in millihertz
_QUANTITY = re.compile(r"((?:\d+\.?\d*|\.\d+)(?:e[+-]?\d{1,3})?) ?([kmg]?)(?:hz|sps|s/s)?")


def parse_hz(text: str) -> float:
    """Read a frequency or rate such as `2.4M`, `433.92MHz`, `250k` or `2.4e6`, in any case."""
    if match := _QUANTITY.fullmatch(text.strip().lower()):
        value = float(Decimal(match[1]).scaleb(_EXPONENTS[match[2]]))
        if math.isfinite(value):
            return value
    raise ValueError(f"{text!r} is not a frequency or rate such as 250k, 433.92MHz or 2.4e6")


def format_hz(value: float, digits: int = 7) -> str:
    """Write `433.92 MHz`, to at most `digits` significant digits and no finer than 1 Hz."""
    rounded = round(float(f"{value:.{digits}g}"))
    for unit, size in (("MHz", 1e6), ("kHz", 1e3)):
        if abs(rounded) >= size:
            return f"{rounded / size:.12g} {unit}"
    return f"{rounded} Hz"
