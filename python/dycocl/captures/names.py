"""What the names that recording tools give their files say about the samples."""

import re
from datetime import datetime, timezone
from pathlib import PurePath

from dycocl.captures.formats import ALIASES
from dycocl.captures.layout import Facts
from dycocl.tuning import LATEST_UTC
from dycocl.units import parse_hz

_EXTENSIONS = ALIASES | {"data": "cu8"}  # rtl_433's before it took to .cu8
_URH_NUMBER = r"\d+(?:_\d+)?[KMG]?"  # the underscore is a decimal point
_EXPONENT_NUMBER = r"\d\.\d+e\+\d\d"
_STAMP = r"\d{8}_\d{6}"

# Each tool's pattern for the stem, and the extensions that have a meaning only under it.
# A time is read only from tools that write it in UTC.
_WRITERS: dict[str, tuple[str, dict[str, str]]] = {
    "gqrx": (rf"gqrx_(?P<utc>{_STAMP})_(?P<centre>\d+)_(?P<rate>\d+)_fc", {"raw": "cf32"}),
    "SatDump": (
        r"(?P<utc>\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d(?:-\d{3})?)_(?P<rate>\d+)SPS_(?P<centre>\d+)Hz",
        {"f32": "cf32", "s16": "cs16", "s8": "cs8", "u8": "cu8"},
    ),
    "URH": (rf"(?:^|-)(?P<centre>{_URH_NUMBER})Hz-(?P<rate>{_URH_NUMBER})Sps", {}),
    "osmocom_fft": (rf"-f(?P<centre>{_EXPONENT_NUMBER})-s(?P<rate>{_EXPONENT_NUMBER})", {}),
    "SDR#, HDSDR, SDRuno": (
        rf"(?:SDRSharp|HDSDR|SDRuno)_(?:(?P<utc>{_STAMP})Z|{_STAMP})_(?P<centre>\d+k?)Hz",
        {},
    ),
    "hackrf_transfer": (rf"HackRF_{_STAMP}Z_(?P<centre>\d+k)Hz_IQ", {}),
    "SDR++": (r"baseband_(?P<centre>\d+)Hz_\d\d-\d\d-\d\d_\d\d-\d\d-\d{4}", {}),
    "kiwirecorder": (r"(?P<utc>\d{8}T\d{6})Z_(?P<centre>\d+)_(?:.*_)?iq\.", {}),
}
_AUDIO = re.compile(r"(?:SDRSharp|HDSDR)_.*Hz_AF\b|\baudio_\d+Hz_\d\d-")
# rtl_433's rule, in which a bare M is a frequency and a bare k a rate.
_CENTRE_UNITS = "m|[kmg]?hz"
_RATE_UNITS = "k|[kmg]?sps"
_LONGEST_NAME = 255  # of a file; an archive's member can have any length


def by_known_writer(name: str) -> Facts | None:
    name = name[-_LONGEST_NAME:]
    for pattern, own_extensions in _WRITERS.values():
        if match := re.search(pattern, name):
            found = match.groupdict()
            rate_hz, centre_hz = (_hertz(found.get(key)) for key in ("rate", "centre"))
            sample_format = (_EXTENSIONS | own_extensions).get(_extension(name))
            return Facts(sample_format, rate_hz, centre_hz, _utc(found.get("utc") or ""))
    return None


def by_any_rule(name: str) -> Facts:
    """A name that no known tool wrote is read by rtl_433's rule."""
    name = name[-_LONGEST_NAME:]
    return by_known_writer(name) or Facts(
        _EXTENSIONS.get(_extension(name)),
        _sole_quantity(name, _RATE_UNITS),
        _sole_quantity(name, _CENTRE_UNITS),
    )


def is_audio(name: str) -> bool:
    """Whether a tool has marked the file as what its demodulator put out."""
    return bool(_AUDIO.search(name[-_LONGEST_NAME:]))


def _extension(name: str) -> str:
    return PurePath(name).suffix[1:].lower()


def _hertz(number: str | None) -> float | None:
    try:
        return parse_hz((number or "").replace("_", "."))
    except ValueError:
        return None


def _sole_quantity(name: str, units: str) -> float | None:
    """The value in `name` that has one of these units. Two that differ leave it unknown."""
    words = re.findall(rf"(?<![a-z\d.,])\d+(?:\.\d+)?(?:{units})(?![a-z\d])", name.lower())
    values = {_hertz(word) for word in words}
    return values.pop() if len(values) == 1 else None


def _utc(stamp: str) -> datetime | None:
    """Read the digits from year to second, and milliseconds if they follow."""
    digits = re.sub(r"\D", "", stamp)
    try:
        moment = datetime.strptime(f"{digits[:14]}.{digits[14:]}0", "%Y%m%d%H%M%S.%f")
    except ValueError:
        return None
    moment = moment.replace(tzinfo=timezone.utc)
    return moment if moment < LATEST_UTC else None
