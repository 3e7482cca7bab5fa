"""Tell by its first bytes that a file holds something other than bare samples."""

import re
import stat
from pathlib import Path

from dycocl.errors import CaptureError

HEAD_BYTES = 512  # reaches a tar header's magic
_UNPACK = "unpack it first"
_EXPORT = "save its samples as SigMF or raw I/Q"
_DOWNLOAD = "download the recording itself"
_SIGNATURES = (
    (rb"(RIFF|RF64)....WAVE", "a WAV file, which is not supported yet", _EXPORT),
    (rb".{0,149}\x02\x00\x07rx_rate", "GNU Radio file-meta, which is not supported yet", _EXPORT),
    (rb"\x93NUMPY", "a NumPy array file", _EXPORT),
    (rb"\x1f\x8b\x08[\x00-\x1f]", "gzip-compressed", _UNPACK),
    (rb"BZh[1-9]1AY&SY", "bzip2-compressed", _UNPACK),
    (rb"\xfd7zXZ\x00", "xz-compressed", _UNPACK),
    (rb"\x28\xb5\x2f\xfd", "zstd-compressed", _UNPACK),
    (rb"PK\x03\x04", "a zip archive", _UNPACK),
    (rb".{257}ustar", "a tar archive", _UNPACK),
    (rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|!--|html|head|\?xml)", "a web page", _DOWNLOAD),
    (rb"version https://git-lfs", "a Git LFS pointer", _DOWNLOAD),
)


def require_bare_samples(head: bytes) -> None:
    """Refuse data whose first HEAD_BYTES bytes show it to be a container or text."""
    for pattern, kind, cure in _SIGNATURES:
        if re.match(pattern, head, re.DOTALL):
            raise CaptureError(f"is {kind}; {cure}")


def read_head(path: Path, size: int = HEAD_BYTES) -> bytes:
    """The first bytes of a regular file. Opening a named pipe instead could wait for ever."""
    if not stat.S_ISREG(path.stat().st_mode):
        raise CaptureError("is a folder, pipe or device, not a file")
    with path.open("rb") as file:
        return file.read(size)
