"""An emission's record as a SigMF annotation."""

import json
import zlib
from collections.abc import Mapping
from typing import Any

from dycocl.classes import UNKNOWN
from dycocl.units import format_hz

Json = dict[str, Any]

GENERATOR = "gr-dycocl"
CHANNEL = "dycocl:channel"  # SigMF's annotations have no channel of their own
CHECKSUM = "dycocl:checksum"
EXTENSIONS = (
    {"name": "dycocl", "version": "1.0.0", "optional": True},
    {"name": "signal", "version": "1.0.0", "optional": True},
)


def _keyed(mod_class: str, order: int) -> Json:
    return {"type": "digital", "mod_class": mod_class, "order": order}


# Only what the class implies: 2FSK may be GMSK, and QPSK may be differential.
_SIGNAL_DETAILS: dict[str, Json] = {
    "OOK": _keyed("ook", 2),
    "4ASK": _keyed("ask", 4),
    "2FSK": _keyed("fsk", 2),
    "4FSK": _keyed("fsk", 4),
    "BPSK": _keyed("psk", 2),
    "QPSK": _keyed("psk", 4),
    "8PSK": _keyed("psk", 8),
    "OQPSK": _keyed("psk", 4) | {"symbol_variant": "offset"},
    "16QAM": _keyed("qam", 16),
    "64QAM": _keyed("qam", 64),
    "OFDM": {"type": "digital", "carrier_variant": "multi_carrier", "multiplexing": "ofdm"},
    "CSS": {"type": "digital", "spreading": "css"},
    "FM": {"type": "analog", "mod_class": "fm"},
    "AM": {"type": "analog", "mod_class": "am", "carrier_variant": "with_carrier"},
    "SSB": {"type": "analog", "mod_class": "ssb"},
}


def annotation(
    record: Mapping[str, Any],
    start: int,
    count: int,
    edges_hz: tuple[float, float],
    channel: int | None,
) -> Json:
    """The box is given in the metadata's own terms, which an option may have overridden."""
    detail = _SIGNAL_DETAILS.get(record["modulation"])
    entry = {
        "core:sample_start": start,
        "core:sample_count": count,
        "core:freq_lower_edge": round(edges_hz[0], 2),
        "core:freq_upper_edge": round(edges_hz[1], 2),
        "core:label": record["label"],
        "core:comment": _comment(record),
        "core:generator": GENERATOR,
        **({"signal:detail": detail} if detail else {}),
        **{f"dycocl:{name}": value for name, value in record.items() if name != "file"},
        **({} if channel is None else {CHANNEL: channel}),
    }
    return entry | {CHECKSUM: _checksum(entry)}


def is_own(entry: Mapping[str, Any]) -> bool:
    """Whether this product wrote it. One that the user has edited since is the user's."""
    return CHECKSUM in entry and entry[CHECKSUM] == _checksum(entry)


def _checksum(entry: Mapping[str, Any]) -> int:
    """It survives an editor that reorders the fields, or writes 5.0 as 5."""
    fields = {name: value for name, value in entry.items() if name != CHECKSUM}
    text = json.dumps(fields, default=float)
    plain = json.loads(text, parse_int=_plain_number, parse_float=_plain_number)
    return zlib.crc32(json.dumps(plain, sort_keys=True).encode())


def _plain_number(text: str) -> float:
    return float(text) or 0.0  # JavaScript drops the sign of a zero


def _comment(record: Mapping[str, Any]) -> str:
    """What a viewer shows on hovering."""
    parts = [record["modulation"], f"{format_hz(record['bandwidth_hz'], 3)} wide"]
    if record["modulation"] != UNKNOWN:
        parts[0] += f" ({min(record['confidence'], 0.99):.0%})"
    if record["snr_db"] is not None:
        parts.append(f"SNR {record['snr_db']:.0f} dB")
    if record["symbol_rate_hz"] is not None:
        parts.append(f"{record['symbol_rate_hz']:.0f} symbols/s")
    return ", ".join(parts)
