"""I/Q in WAV and RF64 files.

The chunks are walked here because libsndfile refuses KiwiSDR's many data chunks, passes over
`auxi`, and stops at a stated size that a crash or the 4 GiB limit has made wrong.
"""

import re
import struct
from collections.abc import Iterator
from datetime import datetime, timezone
from functools import partial
from typing import NamedTuple

from dycocl.captures import names
from dycocl.captures.layout import Container, Facts, Layout, Run
from dycocl.captures.source import ENDLESS, Reader, Source
from dycocl.errors import CaptureError
from dycocl.tuning import LATEST_UTC

_CHUNK = struct.Struct("<4sI")  # name, size
_FMT = struct.Struct("<HHI4xH10xH")  # encoding, channels, rate, frame bytes, extended encoding
_AUXI = struct.Struct("<HH2xHHHHH16xI")  # year, month, day to millisecond; centre in Hz
_DS64 = struct.Struct("<QQ")  # the sizes of the whole and of the data
_PCM, _FLOAT, _EXTENSIBLE = 1, 3, 0xFFFE
_DATATYPES = {  # by encoding and the bytes of I or Q
    (_PCM, 1): "cu8",
    (_PCM, 2): "ci16_le",
    (_PCM, 3): "ci24_le",
    (_PCM, 4): "ci32_le",
    (_FLOAT, 4): "cf32_le",
    (_FLOAT, 8): "cf64_le",
}
_WRAP = 1 << 32
_MOST_HEADER_CHUNKS = 1000


class _Header(NamedTuple):
    chunks: dict[bytes, bytes]  # the start of each one before the samples, padded with zeros
    data_start: int
    data_size: int
    riff_end: int


def read_layout(source: Source) -> Layout:
    with source.open() as reader:
        header = _read_header(reader)
    if b"fmt " not in header.chunks:
        raise CaptureError("is a damaged WAV file: it has no fmt chunk before its samples")
    encoding, tracks, rate_hz, frame_bytes, extended = _FMT.unpack_from(header.chunks[b"fmt "])
    if tracks % 2 or not tracks:
        kind = "is mono" if tracks == 1 else f"has {tracks} tracks"
        raise CaptureError(f"{kind}, so it is audio and not I/Q; record the baseband instead")
    if names.is_audio(source.name):
        raise CaptureError("is named as demodulated audio, not I/Q; record the baseband instead")
    encoding = extended if encoding == _EXTENSIBLE else encoding
    if not (datatype := _DATATYPES.get((encoding, frame_bytes / tracks))):
        raise CaptureError("is a WAV file of compressed or unusual samples, not PCM or float")
    stated = Facts(datatype, rate_hz or None, *_read_auxi(header.chunks.get(b"auxi")))
    walk = partial(_walk, header, stated)
    return Layout(Container.WAV, source, walk, stated, named(source), tracks // 2)


def named(source: Source) -> Facts:
    """Not rtl_433's rule: in other WAV files' names, 48kHz is as often the rate as the centre."""
    return names.by_known_writer(source.name) or Facts()


def _read_header(reader: Reader) -> _Header:
    _, riff_size = _CHUNK.unpack(reader.read(0, _CHUNK.size))
    chunks: dict[bytes, bytes] = {}
    position = 12
    for _ in range(_MOST_HEADER_CHUNKS):
        if not (chunk := _chunk_at(reader, position)):
            break
        name, size = chunk
        position += _CHUNK.size
        if name == b"data":
            if b"ds64" in chunks:
                riff_size, size = _DS64.unpack_from(chunks[b"ds64"])
            elif size and (file_size := reader.source.size):  # sizes wrap around at 4 GiB
                size += max(0, file_size - position - size) // _WRAP * _WRAP
                riff_size += max(0, file_size - riff_size) // _WRAP * _WRAP
            return _Header(chunks, position, size, _CHUNK.size + riff_size)
        chunks[name] = reader.read(position, min(size, _AUXI.size)).ljust(_AUXI.size, b"\0")
        position += size + size % 2
    raise CaptureError("is a WAV file that is damaged, or ends before its samples start")


def _read_auxi(chunk: bytes | None) -> tuple[float | None, datetime | None]:
    """The centre and the start. SDR Console's chunk of this name is XML, and gives no date."""
    if chunk is None:
        return None, None
    year, month, day, hour, minute, second, millisecond, centre_hz = _AUXI.unpack(chunk)
    try:
        utc = datetime(year, month, day, hour, minute, second, 1000 * millisecond, timezone.utc)
    except ValueError:
        is_blank = not any((year, month, day))
        return (float(centre_hz) or None) if is_blank else None, None
    return float(centre_hz) or None, utc if utc < LATEST_UTC else None


def _walk(header: _Header, stated: Facts, reader: Reader, frame_bytes: int) -> Iterator[Run]:
    # A writer to a pipe states a size that is too large, and need not be whole samples.
    size = header.data_size + -header.data_size % frame_bytes
    yield Run(header.data_start, size, stated)
    position = header.data_start + size
    follows_samples = True
    while chunk := _chunk_at(reader, position):
        name, size = chunk
        start, end = position + _CHUNK.size, position + _CHUNK.size + size
        is_in_place = end <= header.riff_end or reader.source.size in (end, end + size % 2)
        if name not in (b"kiwi", b"data") and not (is_in_place and re.match(rb"[\w ]{4}", name)):
            if follows_samples:  # the recorder stopped before it wrote the true size
                yield Run(position, ENDLESS)
            return
        if follows_samples := name == b"data":
            yield Run(start, size)
        position = end + size % 2


def _chunk_at(reader: Reader, position: int) -> tuple[bytes, int] | None:
    head = reader.read(position, _CHUNK.size)
    return _CHUNK.unpack(head) if len(head) == _CHUNK.size else None
