"""Bytes in a file, an archive, a compressed stream or standard input, all read in one way.

Nothing is unpacked to disk, and reading only goes forwards, so memory stays flat.
"""

import bz2
import gzip
import io
import lzma
import re
import stat
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from dycocl.captures.signatures import BZIP2, GZIP, HEAD_BYTES, XZ
from dycocl.errors import CaptureError

STANDARD_INPUT = "-"
ENDLESS = 1 << 62  # a size in bytes that stands for "until the data ends"
BLOCK_BYTES = 1 << 22
# Noise hardly compresses, and gzip cannot pass 1032 to 1 even on silence.
MAX_UNPACKED_RATIO = 2000
ALWAYS_UNPACKED_BYTES = 256 << 20

_DECOMPRESSORS: dict[re.Pattern[bytes], Callable[[Any], Any]] = {
    GZIP: gzip.open,
    BZIP2: bz2.open,
    XZ: lzma.open,
}
_DAMAGE = (OSError, MemoryError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)


@dataclass(frozen=True)
class Source:
    """A row of bytes that can be opened again and again."""

    path: Path  # of the file that holds them
    name: str  # their own: a member's, or the file's without `.gz`
    open_stream: Callable[[ExitStack], io.BufferedIOBase]
    size: int | None  # None if only reading them all would tell
    start: int = 0  # in the stream
    can_seek: bool = True
    limit: int = ENDLESS  # how far the stream may go

    @classmethod
    def of_file(cls, path: Path) -> "Source":
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):  # opening a named pipe could wait for ever
            raise CaptureError("is a folder, pipe or device, not a file")
        return cls(
            path, path.name, lambda stack: stack.enter_context(path.open("rb")), status.st_size
        )

    @classmethod
    def of_standard_input(cls) -> "Source":
        if sys.stdin is None or sys.stdin.isatty():
            raise CaptureError("nothing is piped into standard input")
        tape = _Tape(sys.stdin.buffer)
        return cls(Path(STANDARD_INPUT), "", lambda _: tape.rewound(), None, can_seek=False)

    @contextmanager
    def open(self) -> Iterator["Reader"]:
        """Damage looks like the end, and is raised on leaving, so that what precedes it is used."""
        with ExitStack() as stack:
            reader = Reader(self.open_stream(stack), self)
            try:
                yield reader
            except Exception:  # a parser's complaint about the early end; the fault says more
                if not reader.fault:
                    raise
            if reader.fault:
                raise CaptureError(reader.fault)

    def head(self, size: int = HEAD_BYTES) -> bytes:
        with self.open() as reader:
            return reader.read(0, size)

    def unpacked(self) -> "Source":
        """What gzip, bzip2 or xz has compressed here; if none has, the same bytes."""
        head, name = self.head(), re.sub(r"(?i)\.(gz|bz2|xz)$", "", self.name)
        for signature, decompressor in _DECOMPRESSORS.items():
            if signature.match(head):
                return self.through(decompressor, name, None)
        return replace(self, name=name)

    def through(self, unpack: Callable[[Any], Any], name: str, size: int | None) -> "Source":
        """The bytes of the stream that `unpack` makes from this whole one."""
        return Source(
            self.path,
            name,
            lambda stack: stack.enter_context(unpack(self.open_stream(stack))),
            size,
            can_seek=False,
            limit=max(ALWAYS_UNPACKED_BYTES, MAX_UNPACKED_RATIO * (self.size or ENDLESS)),
        )


class Reader:
    """An open source. A read may overlap the one before, but not start before it."""

    def __init__(self, stream: io.BufferedIOBase, source: Source) -> None:
        self.source = source
        self.fault = ""  # why the bytes ended too soon, if they did
        self._stream = stream
        self._kept = b""  # the latest bytes taken from the stream
        self._taken = 0  # where they end

    def read(self, start: int, size: int) -> bytes:
        """Fewer than `size` bytes come only at the end."""
        source = self.source
        if source.size is not None:
            size = min(size, source.size - start)
        if size <= 0:
            return b""
        start += source.start
        behind = self._taken - start
        if behind > len(self._kept):
            raise CaptureError("is damaged: its parts overlap")
        if start + size > source.limit:
            self.fault = f"unpacks to over {MAX_UNPACKED_RATIO} times its size, which is the limit"
        self._kept = self._kept[-behind:] if behind > 0 else b""
        if behind < 0 and source.can_seek:
            self._taken = self._stream.seek(start)
        for _ in self._take_until(start):
            pass
        if self._taken >= start:
            self._kept += b"".join(self._take_until(start + size))
        if len(self._kept) < size and source.size is not None:
            self.fault = self.fault or "was cut short, or shrank while it was being read"
        return self._kept[:size]

    def _take_until(self, end: int) -> Iterator[bytes]:
        try:
            while self._taken < end and not self.fault:
                if not (block := self._stream.read1(min(end - self._taken, BLOCK_BYTES))):
                    return
                self._taken += len(block)
                yield block
        except EOFError:
            self.fault = "was cut short: its compressed data ends too soon"
        except _DAMAGE as error:
            self.fault = f"is damaged: {error}"


class _Tape(io.BufferedIOBase):
    """Remembers the start of a pipe, so that its header can be studied before it is read."""

    def __init__(self, pipe: Any) -> None:
        self._pipe = pipe
        self._start = io.BytesIO()
        self._has_forgotten = False

    def rewound(self) -> "_Tape":
        if self._has_forgotten:
            raise CaptureError("standard input can be read only once; save it to a file")
        self._start.seek(0)
        return self

    def read1(self, size: int = -1) -> bytes:
        if block := self._start.read(size):
            return block
        block = self._pipe.read1(size)  # see `read_fully`
        if self._start.tell() < BLOCK_BYTES:
            self._start.write(block)
        else:
            self._has_forgotten = True
        return block

    def read(self, size: int | None = -1) -> bytes:
        """Short only at the end, as decompressors expect."""
        return read_fully(self, size or 0)


def read_fully(pipe: Any, size: int) -> bytes:
    """Like `pipe.read`, which would put off a signal's handler until all the bytes had come."""
    blocks = []
    while size > 0 and (block := pipe.read1(size)):
        blocks.append(block)
        size -= len(block)
    return b"".join(blocks)
