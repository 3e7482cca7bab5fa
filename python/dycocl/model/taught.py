"""What a model file keeps of a taught signal: measurements and statistics, but no samples."""

from typing import Annotated

from pydantic import Field, PositiveFloat, PositiveInt

from dycocl.settings import Settings

EMBEDDING_WIDTH = 48
BINS_PER_OCTAVE = 24
LONGEST_NAME = 64

# The share of some values in each bin, round(BINS_PER_OCTAVE * log2(value)).
Histogram = dict[Annotated[int, Field(ge=-1000, le=1000)], Annotated[float, Field(ge=0, le=1)]]


class Packet(Settings):
    """What a keyed carrier sends from one long space to the next."""

    duration_s: PositiveFloat
    pulses: PositiveInt
    is_repeated: bool


class Rhythm(Settings):
    """How long a two-level signal's parts last, in seconds. Their order, the message, is lost."""

    marks: Histogram
    spaces: Histogram
    periods: Histogram  # a mark with the next space, which no slicing level can bias
    packet: Packet | None = None


class Signature(Settings):
    """One example of a kind of signal. No field depends on its frequency, gain or sample rate."""

    modulation: str
    # The mean of the projector's output, at unit length.
    embedding: tuple[Annotated[float, Field(ge=-1, le=1)], ...] = Field(
        min_length=EMBEDDING_WIDTH, max_length=EMBEDDING_WIDTH
    )
    bandwidth_hz: PositiveFloat
    symbol_rate_hz: PositiveFloat | None = None
    tone_shift_hz: PositiveFloat | None = None
    rhythm: Rhythm | None = None


Taught = dict[
    Annotated[str, Field(min_length=1, max_length=LONGEST_NAME)],
    Annotated[tuple[Signature, ...], Field(min_length=1)],
]
