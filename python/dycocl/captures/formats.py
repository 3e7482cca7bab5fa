"""Sample formats, and the one conversion from stored bytes to complex64."""

import io
import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dycocl.errors import CaptureError

# The names that tools give to SigMF's datatypes, as extensions and in options.
# URH's names count the bits of the I/Q pair; all others count one component's.
ALIASES = {
    alias: datatype
    for datatype, aliases in {
        "cu8": "cu8 uc8 complex16u",
        "ci8": "ci8 cs8 sc8 c8 complex16s",
        "cu16_le": "cu16 complex32u",
        "ci16_le": "ci16 cs16 sc16 c16 complex32s",
        "cu32_le": "cu32",
        "ci32_le": "ci32 cs32 sc32",
        "cf32_le": "cf32 fc32 cfile complex",
        "cf64_le": "cf64 fc64",
    }.items()
    for alias in aliases.split()
}
_DATATYPE = re.compile(r"([cr])(f32|f64|[iu](?:8|16|32)|i24)(?:_([lb]e))?")  # i24 is WAV's
LEAST_RATE_HZ, GREATEST_RATE_HZ = 1.0, 1e12


@dataclass(frozen=True)
class SampleFormat:
    """Interleaved I and Q, I first."""

    datatype: str  # as SigMF names it, such as `ci16_le`

    @classmethod
    def named(cls, name: str) -> "SampleFormat":
        """The format with this SigMF datatype or alias."""
        match = _DATATYPE.fullmatch(ALIASES.get(name.lower(), name.lower()))
        if not match:
            raise CaptureError(
                f"{name!r} is not a sample format; give --format cu8, cs8, cs16, cf32"
                " or a SigMF datatype such as ci16_be"
            )
        if match[1] == "r":
            raise CaptureError(f"{name} samples are real, and I/Q samples are needed")
        is_one_byte = match[2][1:] == "8"
        return cls(f"c{match[2]}" if is_one_byte else f"c{match[2]}_{match[3] or 'le'}")

    @property
    def is_in_sigmf(self) -> bool:
        """SigMF has no 24-bit samples."""
        return self._bits != 24

    @property
    def bytes_per_sample(self) -> int:
        return self._bits // 4

    @property
    def _component(self) -> np.dtype:
        """Of I or Q as stored."""
        order = ">" if self.datatype.endswith("_be") else "<"
        return np.dtype(f"{order}{self.datatype[1]}{self._bits // 8}")

    @property
    def _bits(self) -> int:
        return int(self.datatype[2:].partition("_")[0])

    def decode(self, data: bytes) -> NDArray[np.complex64]:
        """The whole samples in `data`. Integers span [-1, 1), scaled as sigmf-python does."""
        count = len(data) // self.bytes_per_sample * 2
        kind, is_big = self.datatype[1], self.datatype.endswith("_be")
        if not self.is_in_sigmf:
            return _decode_24_bits(data, is_big)[:count].view(np.complex64)
        stored = np.frombuffer(data, self._component, count)
        with np.errstate(over="ignore", invalid="ignore"):  # beyond float32's range lies Inf
            values = stored.astype(np.float32)
        if kind != "f":
            values *= np.float32(2.0 ** (1 - self._bits))
        if kind == "u":
            values -= np.float32(1)
        return values.view(np.complex64)


def _decode_24_bits(data: bytes, is_big_endian: bool) -> NDArray[np.float32]:
    """NumPy has no such type."""
    import soundfile

    values, _ = soundfile.read(
        io.BytesIO(data),
        dtype="float32",
        format="RAW",
        subtype="PCM_24",
        endian="BIG" if is_big_endian else "LITTLE",
        channels=1,
        samplerate=1,
    )
    return values


def is_sample_rate(rate_hz: float) -> bool:
    return LEAST_RATE_HZ <= rate_hz <= GREATEST_RATE_HZ


def require_format_and_rate(
    sample_format: str | None, sample_rate_hz: float | None
) -> tuple[SampleFormat, float]:
    """Check the two things without which bytes are not samples, and ask for those missing."""
    if sample_format is None and sample_rate_hz is None:
        raise CaptureError(
            "the sample format and rate are not known; give --format (cu8, cs8, cs16, cf32)"
            " and --rate"
        )
    if sample_format is None:
        raise CaptureError("the sample format is not known; give --format (cu8, cs8, cs16, cf32)")
    if sample_rate_hz is None:
        raise CaptureError("the sample rate is not known; give --rate")
    if not is_sample_rate(sample_rate_hz):
        raise CaptureError(
            f"{sample_rate_hz:g} is not a sample rate; give a positive --rate,"
            f" from {LEAST_RATE_HZ:g} to {GREATEST_RATE_HZ:g}"
        )
    return SampleFormat.named(sample_format), float(sample_rate_hz)
