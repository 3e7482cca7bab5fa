"""SigMF recordings: a metadata file and, beside it, a data file.

Only the fields that locate and describe samples are checked, so that a slip in another field
does not lock the user out. sigmf-python's reader is not used because it maps the whole data
file into memory and follows `core:dataset` out of the folder.
"""

import json
import os
from collections.abc import Callable, Iterator
from datetime import datetime, timezone
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    FiniteFloat,
    NonNegativeInt,
    PositiveInt,
    TypeAdapter,
    ValidationError,
    field_validator,
)

from dycocl.captures.annotation import is_own
from dycocl.captures.layout import Container, Facts, Layout, Run
from dycocl.captures.signatures import HEAD_BYTES, require_bare_samples, require_no_signature
from dycocl.captures.source import ENDLESS, Reader, Source
from dycocl.errors import CaptureError
from dycocl.tuning import LATEST_UTC

META, DATA = ".sigmf-meta", ".sigmf-data"
_GZIP = ".gz"
MAX_METADATA_BYTES = 64 << 20
_DATETIME = TypeAdapter(datetime)


class _Core(BaseModel):
    model_config = ConfigDict(alias_generator=lambda name: f"core:{name}")


class _Global(_Core):
    datatype: str | None = None
    sample_rate: float | None = None
    num_channels: PositiveInt = 1
    offset: NonNegativeInt = 0
    dataset: str | None = None
    trailing_bytes: NonNegativeInt = 0
    metadata_only: object = False


class _Capture(_Core):
    sample_start: NonNegativeInt = 0
    header_bytes: NonNegativeInt = 0
    frequency: FiniteFloat | None = None
    datetime: object = None


class _Metadata(BaseModel):
    recording: _Global = Field(alias="global")
    captures: list[_Capture] = []

    @property
    def origin(self) -> int:
        first_start = self.captures[0].sample_start if self.captures else 0
        return index_origin(first_start, self.recording.offset)


class Annotation(_Core):
    """`sample_start` counts from the data file's start. The edges are in Hz."""

    sample_start: NonNegativeInt
    sample_count: NonNegativeInt | None = None
    freq_lower_edge: FiniteFloat | None = None
    freq_upper_edge: FiniteFloat | None = None
    label: str = ""


class _AnnotatedMetadata(_Metadata):
    annotations: list[Annotation] = []

    @field_validator("annotations", mode="before")
    @classmethod
    def _users_only(cls, entries: object) -> object:
        if not isinstance(entries, list):
            return entries
        return [entry for entry in entries if not (isinstance(entry, dict) and is_own(entry))]


class _Segment(NamedTuple):
    """Samples at one tuning, which last until the next segment starts."""

    sample_start: int
    header_bytes: int  # stored just before its first sample
    facts: Facts


_Schema = TypeVar("_Schema", bound=_Metadata)


def find_metadata(path: Path) -> Path | None:
    """The metadata file of the pair that `path` names, by either file or by their stem."""
    if path.suffix == META:
        return path
    data_path = path.with_suffix("") if path.suffix == _GZIP else path
    is_data = data_path.suffix == DATA
    meta_path = data_path.with_suffix(META) if is_data else Path(f"{path}{META}")
    return meta_path if (is_data or not path.is_file()) and meta_path.exists() else None


def read_layout(meta_path: Path) -> Layout:
    return layout_of(Source.of_file(meta_path), partial(_file_beside, meta_path))


def layout_of(meta: Source, find_beside: Callable[[str], Source | None]) -> Layout:
    """`find_beside` gives the file of a name in the metadata's folder, on disk or in an archive."""
    metadata = _read_metadata(meta, _Metadata)
    recording = metadata.recording
    name = recording.dataset or meta.name.removesuffix(META) + DATA
    if Path(name).name != name or "\0" in name:
        raise CaptureError(f"core:dataset must name a file in the same folder, not {name!r}")
    if not (source := find_beside(name)):
        if recording.metadata_only is True:
            raise CaptureError("is metadata only, and comes without samples")
        raise CaptureError(f"its data file {name!r} is missing")
    if recording.trailing_bytes and source.size is None:
        raise CaptureError("its data is compressed and has trailing bytes; unpack it first")
    segments = _segments(metadata)
    if not segments[0].header_bytes:
        require_bare_samples(source.head())
    # Of captures that start together, the last is the one that holds samples.
    stated = [segment.facts for segment in segments if not segment.sample_start][-1]
    walk = partial(_walk, segments, recording.trailing_bytes)
    return Layout(Container.SIGMF, source, walk, stated, Facts(), recording.num_channels, meta)


def read_labels(meta: Source) -> list[Annotation]:
    """The annotations that have a label, other than those that this product wrote."""
    metadata = _read_metadata(meta, _AnnotatedMetadata)
    return [
        each.model_copy(update={"sample_start": each.sample_start - metadata.origin})
        for each in metadata.annotations
        if each.label.strip()
    ]


def index_origin(first_capture_start: int, offset: int) -> int:
    """Indices should count from core:offset, but many writers count from the file's start."""
    return offset if first_capture_start >= offset else 0


def leaves_folder(path: Path) -> bool:
    """Whether it is a link to a place in another folder."""
    return Path(os.path.realpath(path)).parent != path.parent.resolve()  # pathlib's raises on loops


def too_much_metadata() -> CaptureError:
    return CaptureError(f"the metadata is over the limit of {MAX_METADATA_BYTES >> 20} MiB")


def _read_metadata(meta: Source, schema: type[_Schema]) -> _Schema:
    if (meta.size or 0) > MAX_METADATA_BYTES:
        raise too_much_metadata()
    text = meta.head(MAX_METADATA_BYTES)
    try:
        # Given bytes, json.loads also reads the byte-order marks and UTF-16 of Windows editors.
        return schema.model_validate(json.loads(text))
    except ValidationError as error:
        fault = error.errors()[0]
        field = "/".join(map(str, fault["loc"]))
        problem = "must be a JSON object" if fault["type"] == "model_type" else fault["msg"]
        raise CaptureError(f"SigMF metadata at /{field}: {problem}") from error
    except UnicodeDecodeError as error:
        require_no_signature(text[:HEAD_BYTES])
        raise CaptureError(
            f"the metadata is not UTF-8 at byte {error.start}; save it so"
        ) from error
    except (ValueError, RecursionError) as error:
        require_no_signature(text[:HEAD_BYTES])  # names a web page or a pointer as such
        raise CaptureError(f"the metadata is not JSON: {error}") from error


def _file_beside(meta_path: Path, name: str) -> Source | None:
    for path in (meta_path.parent / name, meta_path.parent / f"{name}{_GZIP}"):
        if path.is_file():
            # The file that it is named after may be a link that its user made, as git-annex does.
            is_namesake = name in (meta_path.stem, meta_path.stem + DATA)
            if not is_namesake and leaves_folder(path):
                raise CaptureError(f"core:dataset {name!r} is a link that leaves the folder")
            source = Source.of_file(path)
            return source.unpacked() if path.suffix == _GZIP else source
    return None


def _segments(metadata: _Metadata) -> list[_Segment]:
    recording, captures = metadata.recording, metadata.captures
    starts = [capture.sample_start for capture in captures]
    if starts != sorted(starts):
        raise CaptureError("the SigMF captures are not in order of core:sample_start")
    origin = metadata.origin
    stated = partial(Facts, recording.datatype, recording.sample_rate)
    segments = [
        _Segment(
            each.sample_start - origin,
            each.header_bytes,
            stated(each.frequency, _utc(each.datetime)),
        )
        for each in captures
    ]
    return segments if starts[:1] == [origin] else [_Segment(0, 0, stated()), *segments]


def _walk(
    segments: list[_Segment], trailing_bytes: int, reader: Reader, frame_bytes: int
) -> Iterator[Run]:
    data_end = (reader.source.size or ENDLESS) - trailing_bytes
    header_bytes = 0
    for segment, following in zip(segments, (*segments[1:], None), strict=True):
        header_bytes += segment.header_bytes
        start = header_bytes + segment.sample_start * frame_bytes
        end = header_bytes + following.sample_start * frame_bytes if following else data_end
        if start < data_end:
            yield Run(start, min(end, data_end) - start, segment.facts)


def _utc(stamp: object) -> datetime | None:
    """A time that cannot be read is unknown: the samples are still good."""
    try:
        moment = _DATETIME.validate_python(stamp)
        moment = moment.replace(tzinfo=moment.tzinfo or timezone.utc).astimezone(timezone.utc)
        return moment if moment < LATEST_UTC else None
    except (ValidationError, OverflowError):
        return None
