"""A recording, read piece by piece."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dycocl.captures.formats import SampleFormat
from dycocl.captures.layout import Container, Facts, Layout, Run, first_known
from dycocl.captures.piece import PIECE_SAMPLES, Piece
from dycocl.captures.source import BLOCK_BYTES, STANDARD_INPUT, Reader
from dycocl.errors import CaptureError
from dycocl.tuning import Tuning
from dycocl.units import format_hz


@contextmanager
def faults_of(name: object) -> Iterator[None]:
    """Turn whatever goes wrong with a file into a CaptureError that starts with its name."""
    try:
        yield
    except CaptureError as error:
        raise CaptureError(f"{name}: {error}") from error
    except OSError as error:
        raise CaptureError(f"{name}: {error.strerror or error}") from error


class Margins(NamedTuple):
    """The bytes of a data file before and after its samples, as SigMF counts them."""

    header_bytes: int
    trailing_bytes: int


class _Extent(NamedTuple):
    sample_count: int | None = None
    margins: Margins | None = None
    is_cut_short: bool = False


@dataclass(frozen=True)
class Capture:
    """One channel of a recording of at least one sample. It keeps no file open between readings."""

    name: str  # the path as given
    layout: Layout
    options: Facts
    sample_format: SampleFormat
    tuning: Tuning  # of the first sample
    channel: int

    @property
    def container(self) -> Container:
        return self.layout.container

    @property
    def data_path(self) -> Path:
        """The file that holds the samples, packed or not; `-` for standard input."""
        return self.layout.data_path

    @property
    def meta_path(self) -> Path | None:
        """The file that describes them, if it is another: a SigMF pair's, or a detached header."""
        metadata = self.layout.metadata
        return metadata.path if metadata and metadata.path != self.data_path else None

    @property
    def is_standard_input(self) -> bool:
        """If so, `pieces` can be read only once."""
        return self.name == STANDARD_INPUT

    @property
    def channel_count(self) -> int:
        return self.layout.channel_count

    @property
    def sample_rate_hz(self) -> float:
        """Of the first sample. Only file-meta can change it later."""
        return self.tuning.sample_rate_hz

    @property
    def known_sample_count(self) -> int | None:
        """None where only reading would tell: for standard input and a compressed file."""
        return self._extent.sample_count

    @cached_property
    def sample_count(self) -> int:
        """Where `known_sample_count` is None, this costs one reading, which a pipe cannot spare."""
        if self.is_standard_input:
            raise CaptureError("the length of standard input is not known; save it to a file")
        return self.known_sample_count or sum(len(piece.samples) for piece in self.pieces())

    @property
    def margins(self) -> Margins | None:
        """None unless `data_path` holds the samples unpacked, in one row and at one tuning."""
        return self._extent.margins

    def describe(self) -> str:
        """The values in use and their origins, as `raw I/Q, cu8 (name), 1 MS/s (--rate), ...`."""
        centre_hz, utc = self.tuning.centre_hz, self.tuning.utc
        values = (
            self.sample_format.datatype,
            format_hz(self.sample_rate_hz).replace("Hz", "S/s"),
            "centre unknown" if centre_hz is None else format_hz(centre_hz, 10),
            utc and f"{utc:%Y-%m-%d %H:%M:%S} UTC",
        )
        parts = [self.container.value]
        header = "metadata" if self.layout.metadata else "header"
        for value, option, *facts in zip(
            values,
            ("--format", "--rate", "--freq", ""),
            self.options,
            self.layout.stated,
            self.layout.named,
            strict=True,
        ):
            origins = zip((option, header, "name"), facts, strict=True)
            origin = next((f" ({origin})" for origin, fact in origins if fact is not None), "")
            parts += [f"{value}{origin}"] if value else []
        if self.channel_count > 1:
            parts.append(f"channel {self.channel} of 0 to {self.channel_count - 1} (--channel)")
        if self._extent.is_cut_short:
            parts.append("unfinished, so read as far as it goes")
        return ", ".join(parts)

    def pieces(self) -> Iterator[Piece]:
        """Every sample in order, at most PIECE_SAMPLES at a time.

        Damage in mid-file is raised after the last good sample.
        """
        with faults_of(self.name), self.layout.source.open() as reader:
            # Runs can be as short as 512 samples, and are joined to spare their users the calls.
            blocks: list[bytes] = []
            room = full = min(PIECE_SAMPLES, BLOCK_BYTES // self._frame_bytes) * self._frame_bytes
            tuning, is_first = None, True
            for run in self._runs(reader):
                if run.facts:
                    if blocks:
                        yield self._piece(blocks, tuning)
                        blocks, room, is_first = [], full, False
                    tuning = self.tuning if is_first else self._retuned(run.facts)
                position, end = run.start, run.start + run.size
                while block := self._whole(reader.read(position, min(room, end - position))):
                    blocks.append(block)
                    position, room = position + len(block), room - len(block)
                    if not room:
                        yield self._piece(blocks, tuning)
                        blocks, room, tuning, is_first = [], full, None, False
            if blocks:
                yield self._piece(blocks, tuning)

    def holds_samples(self) -> bool:
        with self.layout.source.open() as reader:
            return any(
                self._whole(reader.read(run.start, min(run.size, self._frame_bytes)))
                for run in self._runs(reader)
            )

    @property
    def _frame_bytes(self) -> int:
        """Of one sample of every channel."""
        return self.sample_format.bytes_per_sample * self.channel_count

    def _runs(self, reader: Reader) -> Iterator[Run]:
        return self.layout.walk(reader, self._frame_bytes)

    def _whole(self, block: bytes) -> bytes:
        return block[: len(block) - len(block) % self._frame_bytes]

    def _piece(self, blocks: list[bytes], tuning: Tuning | None) -> Piece:
        samples = self.sample_format.decode(b"".join(blocks))
        return Piece(np.ascontiguousarray(samples[self.channel :: self.channel_count]), tuning)

    def _retuned(self, stated: Facts) -> Tuning:
        facts = first_known(self.options, stated, self.layout.named)
        return Tuning(facts.sample_rate_hz or self.sample_rate_hz, facts.centre_hz, stated.utc)

    @cached_property
    def _extent(self) -> _Extent:
        source = self.layout.source
        if source.size is None:
            return _Extent()
        count = tunings = first = end = 0
        is_cut_short = False
        # `pieces` reports damage, once it has given the samples that precede it.
        with suppress(CaptureError, OSError), source.open() as reader:
            for run in self._runs(reader):
                is_cut_short |= run.start + run.size > source.size
                if (held := min(run.size, source.size - run.start) // self._frame_bytes) > 0:
                    first = first if count else run.start
                    end = run.start + held * self._frame_bytes
                    count, tunings = count + held, tunings + bool(run.facts)
        is_whole_file = source.can_seek and not source.start
        is_one_row = is_whole_file and tunings <= 1 and end - first == count * self._frame_bytes
        margins = Margins(first, source.size - end) if is_one_row else None
        return _Extent(count, margins, is_cut_short)
