"""The files in a tar or zip archive, read in place.

A member's name is only ever compared with other members' names, and links are passed over, so
an archive cannot lead anywhere outside itself. sigmf-python's reader is not used because it
holds a compressed archive's samples in memory.
"""

import io
import tarfile
import zipfile
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath
from typing import IO, Any

from dycocl.captures import sigmf_pair
from dycocl.captures.signatures import TAR, ZIP
from dycocl.captures.source import Reader, Source
from dycocl.errors import CaptureError

MAX_MEMBERS = 10_000
# Python unpacks zip's other methods with no bound on memory.
_ZIP_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_ZIP_ENCRYPTED = 1
# Both libraries let plain Python errors out when an index is malformed.
_DAMAGE = (
    tarfile.TarError,
    zipfile.BadZipFile,
    ValueError,
    IndexError,
    OverflowError,
    RecursionError,
    NotImplementedError,
)

Members = dict[PurePosixPath, Source]


def read_members(source: Source) -> Members | None:
    """The archive's files, other than hidden ones. None if `source` is not an archive."""
    head = source.head()
    is_tar, is_zip = TAR.match(head), ZIP.match(head)
    if not (is_tar or (is_zip and source.can_seek)):
        return None
    if not source.name:
        raise CaptureError("is an archive, which cannot be read from a pipe; give its file's name")
    try:
        members = _tar_members(source) if is_tar else _zip_members(source)
    except _DAMAGE as error:
        raise CaptureError(f"is an archive that is damaged or cut short ({error})") from error
    return {path: member for path, member in members.items() if not path.name.startswith(".")}


def _tar_members(source: Source) -> Members:
    members = {}
    with source.open() as reader:
        index: Any = _Index(reader)
        with tarfile.open(fileobj=index, mode="r:") as archive:
            for count, entry in enumerate(archive, 1):
                _check_count(count)
                if not entry.isreg() or entry.issparse():
                    continue
                path = PurePosixPath(entry.name)
                member = replace(source, name=path.name, start=entry.offset_data, size=entry.size)
                if path.suffix == sigmf_pair.META:  # now, to spare unpacking all before it again
                    index.seek(entry.offset_data)
                    text = index.read(entry.size)
                    member = Source(source.path, path.name, partial(_in_memory, text), len(text))
                members[path] = member
    return members


def _in_memory(content: bytes, _: object) -> io.BytesIO:
    return io.BytesIO(content)


class _Index:
    """The file that tarfile sees. It bounds what tarfile holds, which trusts any stated size."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._position = 0
        self._allowance = sigmf_pair.MAX_METADATA_BYTES

    def tell(self) -> int:
        return self._position

    def seek(self, position: int) -> None:
        self._position = position

    def read(self, size: int) -> bytes:
        self._allowance -= abs(size)
        if self._allowance < 0:
            raise sigmf_pair.too_much_metadata()
        content = self._reader.read(self._position, size)
        self._position += len(content)
        return content


def _zip_members(source: Source) -> Members:
    with zipfile.ZipFile(source.path) as archive:
        entries = archive.infolist()
    _check_count(len(entries))
    members = {}
    for entry in entries:
        if entry.flag_bits & _ZIP_ENCRYPTED or entry.compress_type not in _ZIP_METHODS:
            raise CaptureError("is a zip archive that is encrypted or not deflated; unpack it")
        if not entry.filename.endswith("/"):
            path = PurePosixPath(entry.filename)
            unpack = partial(_open_zipped, entry)
            members[path] = source.through(unpack, path.name, entry.file_size)
    return members


def _open_zipped(entry: zipfile.ZipInfo, file: IO[bytes]) -> IO[bytes]:
    try:
        return zipfile.ZipFile(file).open(entry)
    except _DAMAGE as error:
        raise CaptureError(f"is a damaged zip archive ({error})") from error


def _check_count(count: int) -> None:
    if count > MAX_MEMBERS:
        raise CaptureError(f"is an archive of more than {MAX_MEMBERS} files, which is the limit")
