"""Writing emissions into a recording's SigMF metadata.

The metadata is edited as plain JSON, so that every field that is not ours stays as it was.
sigmf-python's writer is not used because it rewrites some fields, and not atomically.
"""

import json
import re
import uuid
from bisect import bisect_right
from collections.abc import Mapping
from decimal import Decimal, InvalidOperation
from operator import attrgetter, itemgetter
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, FiniteFloat, ValidationError

from dycocl.captures.annotation import CHANNEL, EXTENSIONS, Json, annotation, is_own
from dycocl.captures.capture import Capture
from dycocl.captures.layout import Container
from dycocl.captures.opening import open_capture
from dycocl.captures.sidecar import sidecar_path
from dycocl.captures.sigmf_pair import MAX_METADATA_BYTES, index_origin, leaves_folder
from dycocl.captures.source import Source
from dycocl.errors import CaptureError
from dycocl.files import check_writable, write_atomically, writing
from dycocl.tuning import format_utc

SIGMF_VERSION = "1.2.0"
_NUMBER_MARK = uuid.uuid4().hex  # in no user's text


class _Entry(BaseModel):
    sample_start: FiniteFloat = Field(alias="core:sample_start")
    frequency: FiniteFloat | None = Field(None, alias="core:frequency")


class _Extension(BaseModel):
    name: str


class _Global(BaseModel):
    offset: FiniteFloat = Field(0, alias="core:offset")
    sample_rate: FiniteFloat | None = Field(None, alias="core:sample_rate", gt=0)
    extensions: list[_Extension] = Field([], alias="core:extensions")


class _Document(BaseModel):
    """What annotating relies on, which is more than reading does."""

    recording: _Global = Field(alias="global")
    captures: list[_Entry] = []
    annotations: list[_Entry] = []


class Annotator:
    """Collects a recording's records, then writes them in place of its own earlier ones.

    Making one raises DycoclError if the recording cannot be annotated.
    """

    def __init__(self, capture: Capture) -> None:
        self._capture = capture
        self.path = _metadata_path(capture)
        self._channel = capture.channel if capture.channel_count > 1 else None
        with writing(self.path):
            check_writable(self.path)
        document = self._users_document()
        if capture.container is not Container.SIGMF and self.path.exists():
            _check_agreement(capture, self.path)
        self._captures: list[Json] = document["captures"]
        offset = int(document["global"].get("core:offset", 0))
        self._origin = index_origin(_start(self._captures[0]), offset)
        self._rate_ratio = float(document["global"]["core:sample_rate"]) / capture.sample_rate_hz
        self._sample_count = capture.sample_count
        self._lines: list[tuple[int, bytes]] = []  # by starting sample; text is far smaller
        self._size = 0

    def add(self, record: Mapping[str, Any]) -> None:
        """Take a finished emission's fields. What lies past the recording's end is left out."""
        room = self._sample_count - record["sample_start"]
        if room <= 0 or self._size > MAX_METADATA_BYTES:  # `save` will refuse the latter
            return
        start = self._origin + record["sample_start"]
        index = bisect_right(self._captures, start, key=_start) - 1
        centre_hz = float(self._captures[index].get("core:frequency") or 0) if index >= 0 else 0
        low_hz, high_hz = (
            centre_hz + (record["offset_hz"] + side * record["bandwidth_hz"]) * self._rate_ratio
            for side in (-0.5, 0.5)
        )
        count = min(record["sample_count"], room)
        entry = annotation(record, start, count, (low_hz, high_hz), self._channel)
        self._lines.append((start, _encoded(entry)))
        self._size += len(self._lines[-1][1])

    def save(self) -> None:
        """The file is read again, so that what the user wrote in it meanwhile is kept."""
        document = self._users_document()
        users = [(_start(entry), _encoded(entry)) for entry in document.pop("annotations")]
        lines = b",".join(
            b"\n    " + line for _, line in sorted(users + self._lines, key=itemgetter(0))
        )
        # One annotation a line: indented, they would take half as much room again.
        head = _encoded(document, indent=2).removesuffix(b"\n}")
        content = b'%s,\n  "annotations": [%s\n  ]\n}\n' % (head, lines)
        if len(content) > MAX_METADATA_BYTES:
            raise CaptureError(
                f"{self.path}: left as it was, since the annotations would take it over the limit"
                f" of {MAX_METADATA_BYTES >> 20} MiB"
            )
        with writing(self.path):
            write_atomically(self.path, content)

    def _users_document(self) -> Json:
        """The metadata as it is now, without our annotations and with what viewers need."""
        if leaves_folder(self.path):
            raise CaptureError(f"{self.path}: cannot be annotated; it is a link to another folder")
        dataset = self._capture.data_path.name
        is_raw = self.path == sidecar_path(self._capture.data_path)
        document: Json = {"global": {"core:dataset": dataset}}
        if self.path.exists():
            document = _read(self.path)
        if is_raw and document["global"].get("core:dataset") != dataset:
            raise CaptureError(f"{self.path}: describes another recording than {dataset}")
        document["annotations"] = [
            entry
            for entry in document.get("annotations", ())
            if not (is_own(entry) and entry.get(CHANNEL) == self._channel)
        ]
        # Until the user has drawn on it, a raw file's metadata follows the latest options.
        self._describe(document, may_correct=is_raw and not document["annotations"])
        return document

    def _describe(self, document: Json, may_correct: bool) -> None:
        """Add what the metadata does not say, but the file's name or an option does."""

        def complete(section: Json, name: str, value: object, option: object = None) -> None:
            is_corrected = may_correct and option is not None
            if value is not None and (is_corrected or section.get(name) is None):
                section[name] = value

        recording, tuning, options = document["global"], self._capture.tuning, self._capture.options
        recording.setdefault("core:version", SIGMF_VERSION)
        datatype = self._capture.sample_format.datatype
        complete(recording, "core:datatype", datatype, options.sample_format)
        complete(recording, "core:sample_rate", tuning.sample_rate_hz, options.sample_rate_hz)
        extensions = recording.setdefault("core:extensions", [])
        declared = {each["name"] for each in extensions}
        extensions += [each for each in EXTENSIONS if each["name"] not in declared]

        document["captures"] = document.get("captures") or [{"core:sample_start": 0}]
        if self._capture.container is not Container.SIGMF and (margins := self._capture.margins):
            complete(document["captures"][0], "core:header_bytes", margins.header_bytes or None)
            complete(recording, "core:trailing_bytes", margins.trailing_bytes or None)
            complete(recording, "core:num_channels", self._capture.channel_count)
        # A new centre would move the boxes that the user has drawn without one.
        has_boxes = any("core:freq_lower_edge" in entry for entry in document["annotations"])
        if len(document["captures"]) == 1 and not has_boxes:
            [capture] = document["captures"]
            complete(capture, "core:frequency", tuning.centre_hz, options.centre_hz)
            if tuning.utc:
                capture.setdefault("core:datetime", format_utc(tuning.utc))


def _metadata_path(capture: Capture) -> Path:
    if capture.container is Container.SIGMF:
        if capture.meta_path:
            return capture.meta_path
    elif capture.margins and capture.sample_format.is_in_sigmf:
        return sidecar_path(capture.data_path)
    raise CaptureError(
        f"{capture.name}: cannot be annotated; that takes a SigMF pair, or an unpacked file whose"
        " samples lie in one row, in a format that SigMF has"
    )


def _check_agreement(capture: Capture, sidecar: Path) -> None:
    """Saving makes an outdated sidecar the newer file, which every later scan would believe."""
    description = attrgetter("sample_format", "tuning", "margins", "channel_count")
    if description(open_capture(sidecar)) != description(capture):
        raise CaptureError(
            f"{sidecar}: may describe an earlier recording, since it disagrees with"
            f" {capture.name}; delete it, or scan it by its own name if it is right"
        )


def _read(path: Path) -> Json:
    """Fractions are read as decimals, since a float would round the user's longer numbers."""
    try:
        document = json.loads(Source.of_file(path).head(MAX_METADATA_BYTES), parse_float=Decimal)
        _Document.model_validate(document, strict=True)
    except ValidationError as error:
        fault = error.errors()[0]
        field = "/".join(map(str, fault["loc"]))
        raise CaptureError(f"{path}: cannot be annotated; /{field}: {fault['msg']}") from error
    except (CaptureError, OSError, ValueError, RecursionError, InvalidOperation) as error:
        raise CaptureError(f"{path}: cannot be annotated; {error}") from error
    return document


def _start(entry: Json) -> int:
    return int(entry["core:sample_start"])


def _encoded(value: Json, indent: int | None = None) -> bytes:
    """A file name that is not UTF-8 comes out as a JSON escape, and reads back the same."""
    # json cannot write a Decimal, so each goes as a marked string, which then loses its quotes.
    text = json.dumps(
        value, indent=indent, ensure_ascii=False, default=lambda number: f"{_NUMBER_MARK}{number}"
    )
    return re.sub(f'"{_NUMBER_MARK}(.*?)"', r"\1", text).encode(errors="backslashreplace")
