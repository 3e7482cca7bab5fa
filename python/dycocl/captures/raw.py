"""Files of bare samples, described only by the names that recording tools give them."""

import re
from datetime import datetime, timezone
from pathlib import Path

from dycocl.captures.formats import ALIASES
from dycocl.captures.layout import Layout, Segment
from dycocl.captures.signatures import read_head, require_bare_samples
from dycocl.units import parse_hz

_EXTENSIONS = ALIASES | {"data": "cu8"}  # rtl_433's before it took to .cu8
_URH_NUMBER = r"\d+(?:_\d+)?[KMG]?"  # the underscore is a decimal point
_EXPONENT_NUMBER = r"\d\.\d+e\+\d\d"

# Each tool's pattern for the stem, and the extensions that have a meaning only under it.
_WRITERS: dict[str, tuple[str, dict[str, str]]] = {
    "gqrx": (r"gqrx_(?P<utc>\d{8}_\d{6})_(?P<centre>\d+)_(?P<rate>\d+)_fc", {"raw": "cf32"}),
    "SatDump": (
        r"(?P<utc>\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d(?:-\d{3})?)_(?P<rate>\d+)SPS_(?P<centre>\d+)Hz",
        {"f32": "cf32", "s16": "cs16", "s8": "cs8", "u8": "cu8"},
    ),
    "URH": (rf"(?:^|-)(?P<centre>{_URH_NUMBER})Hz-(?P<rate>{_URH_NUMBER})Sps", {}),
    "osmocom_fft": (rf"-f(?P<centre>{_EXPONENT_NUMBER})-s(?P<rate>{_EXPONENT_NUMBER})", {}),
}
# Any other name is read by rtl_433's rule, in which a bare M is a frequency and a bare k a rate.
_CENTRE_UNITS = "m|[kmg]?hz"
_RATE_UNITS = "k|[kmg]?sps"


def read_layout(path: Path) -> Layout:
    require_bare_samples(read_head(path))
    extension = path.suffix[1:].lower()
    for pattern, own_extensions in _WRITERS.values():
        if match := re.search(pattern, path.name):
            centre_hz, rate_hz = (
                parse_hz(number.replace("_", ".")) for number in match.group("centre", "rate")
            )
            segment = Segment(centre_hz=centre_hz, utc=_utc(match.groupdict().get("utc", "")))
            return Layout(path, (_EXTENSIONS | own_extensions).get(extension), rate_hz, (segment,))
    segment = Segment(centre_hz=_sole_quantity(path.name, _CENTRE_UNITS))
    rate_hz_or_none = _sole_quantity(path.name, _RATE_UNITS)
    return Layout(path, _EXTENSIONS.get(extension), rate_hz_or_none, (segment,))


def _sole_quantity(name: str, units: str) -> float | None:
    """The value in `name` that has one of these units. Two that differ leave it unknown."""
    words = re.findall(rf"(?<![a-z\d.,])\d+(?:\.\d+)?(?:{units})(?![a-z\d])", name.lower())
    values = {parse_hz(word) for word in words}
    return values.pop() if len(values) == 1 else None


def _utc(stamp: str) -> datetime | None:
    """Read the digits from year to second, and milliseconds if they follow."""
    digits = re.sub(r"\D", "", stamp)
    try:
        moment = datetime.strptime(f"{digits[:14]}.{digits[14:]}0", "%Y%m%d%H%M%S.%f")
    except ValueError:
        return None
    return moment.replace(tzinfo=timezone.utc)
