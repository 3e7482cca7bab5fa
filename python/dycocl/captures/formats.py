"""Sample formats, and the one conversion from stored bytes to complex64."""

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
_DATATYPE = re.compile(r"([cr])(f32|f64|[iu](?:8|16|32))(?:_([lb]e))?")


@dataclass(frozen=True)
class SampleFormat:
    """Interleaved I and Q, I first."""

    component: np.dtype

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
        order = ">" if match[3] == "be" else "<"
        kind, bits = match[2][0], int(match[2][1:])
        return cls(np.dtype(f"{order}{kind}{bits // 8}"))

    @property
    def bytes_per_sample(self) -> int:
        return 2 * self.component.itemsize

    def decode(self, data: bytes) -> NDArray[np.complex64]:
        """The whole samples in `data`. Integers span [-1, 1), scaled as sigmf-python does."""
        stored = np.frombuffer(data, self.component, len(data) // self.bytes_per_sample * 2)
        with np.errstate(over="ignore"):  # a double beyond float32's range becomes Inf
            values = stored.astype(np.float32)
        if self.component.kind != "f":
            values *= np.float32(2.0 ** (1 - 8 * self.component.itemsize))
        if self.component.kind == "u":
            values -= np.float32(1)
        return values.view(np.complex64)
