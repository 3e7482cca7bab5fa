"""SigMF recordings: a metadata file and, beside it, a data file.

Only the fields that locate and describe samples are checked, so that a slip in another field
does not lock the user out. sigmf-python's reader is not used because it maps the whole data
file into memory and follows `core:dataset` out of the folder.
"""

import json
from datetime import datetime, timezone
from pathlib import Path
from typing import TypeVar

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    FiniteFloat,
    NonNegativeInt,
    TypeAdapter,
    ValidationError,
)

from dycocl.captures.layout import Layout, Segment
from dycocl.captures.signatures import HEAD_BYTES, read_head, require_bare_samples
from dycocl.errors import CaptureError
from dycocl.tuning import LATEST_UTC

META, DATA = ".sigmf-meta", ".sigmf-data"
MAX_METADATA_BYTES = 64 << 20  # room for some 200,000 annotations
_DATETIME = TypeAdapter(datetime)


class _Core(BaseModel):
    model_config = ConfigDict(alias_generator=lambda name: f"core:{name}")


class _Global(_Core):
    datatype: str | None = None
    sample_rate: float | None = None
    num_channels: NonNegativeInt = 1
    offset: NonNegativeInt = 0
    dataset: str | None = None
    trailing_bytes: NonNegativeInt = 0


class _Capture(_Core):
    sample_start: NonNegativeInt = 0
    header_bytes: NonNegativeInt = 0
    frequency: FiniteFloat | None = None
    datetime: object = None


class _Metadata(BaseModel):
    recording: _Global = Field(alias="global")
    captures: list[_Capture] = []


class Annotation(_Core):
    """`sample_start` counts from the data file's start. The edges are in Hz."""

    sample_start: NonNegativeInt
    sample_count: NonNegativeInt | None = None
    freq_lower_edge: FiniteFloat | None = None
    freq_upper_edge: FiniteFloat | None = None
    label: str = ""


class _AnnotatedMetadata(_Metadata):
    annotations: list[Annotation] = []


_Schema = TypeVar("_Schema", bound=_Metadata)


def find_metadata(path: Path) -> Path | None:
    """The metadata file of the pair that `path` names, by either file or by their stem."""
    if path.suffix == META:
        return path
    is_data = path.suffix == DATA
    meta_path = path.with_suffix(META) if is_data else Path(f"{path}{META}")
    return meta_path if (is_data or not path.is_file()) and meta_path.exists() else None


def read_layout(meta_path: Path) -> Layout:
    metadata = _read_metadata(meta_path, _Metadata)
    recording = metadata.recording
    if recording.num_channels > 1:
        raise CaptureError(f"has {recording.num_channels} channels, and only one is supported yet")
    data_path = _find_data(meta_path, recording.dataset)
    segments = _segments(metadata.captures, recording.offset)
    if not segments[0].header_bytes:
        require_bare_samples(read_head(data_path))
    return Layout(
        data_path, recording.datatype, recording.sample_rate, segments, recording.trailing_bytes
    )


def read_labels(meta_path: Path) -> list[Annotation]:
    """The annotations that have a label."""
    metadata = _read_metadata(meta_path, _AnnotatedMetadata)
    origin = _origin(metadata.captures, metadata.recording.offset)
    return [
        each.model_copy(update={"sample_start": each.sample_start - origin})
        for each in metadata.annotations
        if each.label.strip()
    ]


def _read_metadata(meta_path: Path, schema: type[_Schema]) -> _Schema:
    text = read_head(meta_path, MAX_METADATA_BYTES + 1)
    if len(text) > MAX_METADATA_BYTES:
        raise CaptureError(f"the metadata is over the limit of {MAX_METADATA_BYTES >> 20} MiB")
    try:
        # Given bytes, json.loads also reads the byte-order marks and UTF-16 of Windows editors.
        return schema.model_validate(json.loads(text))
    except ValidationError as error:
        fault = error.errors()[0]
        field = "/".join(map(str, fault["loc"]))
        problem = "must be a JSON object" if fault["type"] == "model_type" else fault["msg"]
        raise CaptureError(f"SigMF metadata at /{field}: {problem}") from error
    except (ValueError, RecursionError) as error:
        require_bare_samples(text[:HEAD_BYTES])  # names a web page or a pointer as such
        raise CaptureError(f"the metadata is not JSON: {error}") from error


def _find_data(meta_path: Path, dataset: str | None) -> Path:
    if dataset and (Path(dataset).name != dataset or "\0" in dataset):
        raise CaptureError(f"core:dataset must name a file in the same folder, not {dataset!r}")
    data_path = meta_path.parent / dataset if dataset else meta_path.with_suffix(DATA)
    if not data_path.is_file():
        raise CaptureError(f"its data file {data_path.name!r} is missing")
    if dataset and data_path.resolve().parent != meta_path.parent.resolve():
        raise CaptureError(f"core:dataset {dataset!r} is a link that leaves the folder")
    return data_path


def _segments(captures: list[_Capture], offset: int) -> tuple[Segment, ...]:
    starts = [capture.sample_start for capture in captures]
    if starts != sorted(starts):
        raise CaptureError("the SigMF captures are not in order of core:sample_start")
    origin = _origin(captures, offset)
    segments = tuple(
        Segment(each.sample_start - origin, each.header_bytes, each.frequency, _utc(each.datetime))
        for each in captures
    )
    return segments if starts[:1] == [origin] else (Segment(), *segments)


def _origin(captures: list[_Capture], offset: int) -> int:
    """Indices should count from core:offset, but many writers count from the file's start."""
    return offset if captures and captures[0].sample_start >= offset else 0


def _utc(stamp: object) -> datetime | None:
    """A time that cannot be read is unknown: the samples are still good."""
    try:
        moment = _DATETIME.validate_python(stamp)
        moment = moment.replace(tzinfo=moment.tzinfo or timezone.utc).astimezone(timezone.utc)
        return moment if moment < LATEST_UTC else None
    except (ValidationError, OverflowError):
        return None
