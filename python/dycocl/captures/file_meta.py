"""What GNU Radio's File Meta Sink writes, with its headers among the samples or in `NAME.hdr`.

A header is a serialised PMT dict and a second one of extras. The few entries that matter are
picked out by their keys, so GNU Radio need not be installed and no other value is parsed.
"""

import math
import re
import struct
from collections.abc import Iterator
from datetime import datetime, timezone
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from dycocl.captures import names
from dycocl.captures.formats import is_sample_rate
from dycocl.captures.layout import Container, Facts, Layout, Run
from dycocl.captures.signatures import FILE_META
from dycocl.captures.source import ENDLESS, Reader, Source
from dycocl.errors import CaptureError
from dycocl.tuning import EARLIEST_UTC, LATEST_UTC

DETACHED = ".hdr"
MAX_HEADER_BYTES = 1 << 20
_BAD_HEADER = f"is damaged, cut short or over the limit of {MAX_HEADER_BYTES >> 20} MiB"
_FIXED_BYTES = 149
_UNSET_RATE_HZ = 1.0  # the sink's default
_CLOCK_TOLERANCE_S = 1e-3
_COMPONENTS = {0: "i8", 1: "i16_le", 2: "i32_le", 3: "i32_le", 5: "f32_le", 6: "f64_le"}
_NUMBERS = {b"\x03": ">i", b"\x04": ">d", b"\x0b": ">Q", b"\x0d": ">q"}  # by PMT's type byte
_TRUE = b"\x00"
_TIME = re.compile(rb"\x0c\0\0\0\x02\x0b(.{8})\x04(.{8})", re.DOTALL)


class _Header(NamedTuple):
    size: int
    data_size: int
    facts: Facts
    clock_s: float  # the device's


def find_header(path: Path) -> Source | None:
    """The detached header of the samples at `path`."""
    header_path = Path(f"{path}{DETACHED}")
    header = Source.of_file(header_path) if header_path.is_file() else None
    return header if header and FILE_META.match(header.head()) else None


def read_layout(source: Source, detached: Source | None = None) -> Layout:
    with (detached or source).open() as reader:
        headers = _headers(reader, is_inline=not detached)
        first = next(headers, None)
        if not first:
            raise CaptureError(f"its file-meta header {_BAD_HEADER}")
        # Tags on the first sample can leave empty segments before it.
        while not first.data_size:
            if not (following := next(headers, None)):
                break
            first = following
    walk = partial(_walk_detached, detached) if detached else _walk_inline
    named = names.by_any_rule(source.name)
    return Layout(Container.FILE_META, source, walk, first.facts, named, metadata=detached)


def _walk_inline(reader: Reader, frame_bytes: int) -> Iterator[Run]:
    return _runs(_headers(reader, is_inline=True), reader, frame_bytes, is_inline=True)


def _walk_detached(detached: Source, reader: Reader, frame_bytes: int) -> Iterator[Run]:
    with detached.open() as headers:
        yield from _runs(_headers(headers, is_inline=False), reader, frame_bytes, is_inline=False)


def _runs(
    headers: Iterator[_Header], reader: Reader, frame_bytes: int, *, is_inline: bool
) -> Iterator[Run]:
    """The sink starts a segment at every tag and every million samples; most mark no change."""
    position, last, lag_s = 0, None, 0.0
    for header in headers:
        position += header.size * is_inline
        facts, continues = header.facts, False
        if last:
            length_s = last.data_size / frame_bytes / (last.facts.sample_rate_hz or _UNSET_RATE_HZ)
            step_s = header.clock_s - last.clock_s
            if not step_s:  # the sink's clock leaves out a segment that a tag ended
                lag_s, step_s = lag_s + length_s, length_s
            elif not abs(step_s - length_s) <= _CLOCK_TOLERANCE_S:  # an rx_time tag has set it
                lag_s, step_s = 0.0, step_s - lag_s
            is_on_time = abs(step_s - length_s) <= _CLOCK_TOLERANCE_S
            continues = is_on_time and facts._replace(utc=None) == last.facts._replace(utc=None)
            facts = facts._replace(utc=_utc(header.clock_s + lag_s) if lag_s else facts.utc)
        yield Run(position, header.data_size, None if continues else facts)
        position, last = position + header.data_size, header
    # A segment's size is written when it ends, so a killed flowgraph leaves the last one at 0.
    if rest := reader.read(position, _FIXED_BYTES):
        if not is_inline or (last and not last.data_size and not FILE_META.match(rest)):
            yield Run(position, ENDLESS)
        elif len(rest) == _FIXED_BYTES:
            reader.fault = f"its file-meta header at byte {position} {_BAD_HEADER}"


def _headers(reader: Reader, *, is_inline: bool) -> Iterator[_Header]:
    position = 0
    while header := _read_header(reader, position):
        yield header
        position += header.size + header.data_size * is_inline


def _read_header(reader: Reader, position: int) -> _Header | None:
    """None unless a whole header is there."""
    fixed = reader.read(position, _FIXED_BYTES)
    size, data_size, kind = (_number(fixed, key) for key in ("strt", "bytes", "type"))
    if not all(isinstance(count, int) and count >= 0 for count in (size, data_size, kind)):
        return None
    if not _FIXED_BYTES <= size <= MAX_HEADER_BYTES:
        return None
    if len(whole := reader.read(position, size)) < size:
        return None
    is_complex = _value(fixed, "cplx").startswith(_TRUE)
    datatype = f"{'c' if is_complex else 'r'}{_COMPONENTS[kind]}" if kind in _COMPONENTS else None
    rate_hz = _number(fixed, "rx_rate") or _UNSET_RATE_HZ
    clock_s = _clock_s(fixed)
    facts = Facts(
        datatype,
        rate_hz if rate_hz != _UNSET_RATE_HZ and is_sample_rate(rate_hz) else None,
        _number(whole[_FIXED_BYTES:], "rx_freq"),
        _utc(clock_s),
    )
    return _Header(size, data_size, facts, clock_s)


def _value(entries: bytes, key: str) -> bytes:
    """What follows a key, which is stored as a symbol: its type byte, its length and its text."""
    return entries.partition(struct.pack(">BH", 2, len(key)) + key.encode())[2]


def _number(entries: bytes, key: str) -> Any:
    """A finite int or float, or None."""
    value = _value(entries, key)
    try:
        (number,) = struct.unpack_from(_NUMBERS[value[:1]], value, 1)
    except (KeyError, struct.error):
        return None
    return number if math.isfinite(number) else None


def _clock_s(entries: bytes) -> float:
    match = _TIME.match(_value(entries, "rx_time"))
    return sum(struct.unpack(">Qd", match[1] + match[2])) if match else 0.0


def _utc(clock_s: float) -> datetime | None:
    is_set = EARLIEST_UTC.timestamp() <= clock_s < LATEST_UTC.timestamp()
    return datetime.fromtimestamp(clock_s, timezone.utc) if is_set else None
