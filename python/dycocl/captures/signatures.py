"""Tell by its first bytes what a file holds."""

import re

from dycocl.errors import CaptureError

HEAD_BYTES = 512  # reaches a tar header's magic

WAV = re.compile(rb"(?s)(RIFF|RF64|BW64)....WAVE")
FILE_META = re.compile(rb"(?s).{0,149}\x02\x00\x07rx_rate")
GZIP = re.compile(rb"\x1f\x8b\x08[\x00-\x1f]")
BZIP2 = re.compile(rb"BZh[1-9](1AY&SY|\x17rE8P\x90)")
XZ = re.compile(rb"\xfd7zXZ\x00")
ZIP = re.compile(rb"PK(\x03\x04|\x05\x06)")
TAR = re.compile(rb"(?s).{257}ustar")

_UNPACK = "unpack it first"
_EXPORT = "save its samples as SigMF, WAV or raw I/Q"
_DOWNLOAD = "download the recording itself"
_SCAN = "give it to `scan`"
_NOT_SAMPLES: tuple[tuple[re.Pattern[bytes] | bytes, str, str], ...] = (
    (WAV, "a WAV file, not bare samples", _SCAN),
    (FILE_META, "GNU Radio file-meta, not bare samples", _SCAN),
    (rb"\x93NUMPY", "a NumPy array file", _EXPORT),
    (rb"\x89HDF\r\n", "an HDF5 file", _EXPORT),
    (rb"MATLAB \d", "a MATLAB file", _EXPORT),
    (rb"fLaC[\0\x80]|OggS\0|riff\x2e\x91|RIFX", "a sound file of another kind than WAV", _EXPORT),
    (rb"ZIQ_", "in SatDump's ZIQ format", _EXPORT),
    (GZIP, "gzip-compressed", _UNPACK),
    (BZIP2, "bzip2-compressed", _UNPACK),
    (XZ, "xz-compressed", _UNPACK),
    (rb"\x28\xb5\x2f\xfd", "zstd-compressed", _UNPACK),
    (rb"7z\xbc\xaf\x27\x1c|Rar!\x1a\x07", "a 7z or RAR archive", _UNPACK),
    (ZIP, "a zip archive", _UNPACK),
    (TAR, "a tar archive", _UNPACK),
    (rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|!--|html|head|\?xml)", "a web page", _DOWNLOAD),
    (rb"version https://git-lfs", "a Git LFS pointer", _DOWNLOAD),
)
# Quiet 8-bit samples can all be printable, but do not also spell a word beside a space or quote.
_TEXT = re.compile(rb'(?s)(?=.*[a-z]{3})(?=.*[ "])[ -~\t\r\n]+')


def require_bare_samples(head: bytes) -> None:
    """Refuse data whose first HEAD_BYTES bytes show it to be a container or text."""
    require_no_signature(head)
    if _TEXT.fullmatch(head):
        raise CaptureError(f"is text, not samples: it starts {head[:40].decode()!r}")


def require_no_signature(head: bytes) -> None:
    for signature, kind, cure in _NOT_SAMPLES:
        if re.match(signature, head):
            raise CaptureError(f"is {kind}; {cure}")
