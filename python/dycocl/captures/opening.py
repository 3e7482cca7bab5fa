"""From a path and the user's options to a Capture."""

import math
import os
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath

from dycocl.captures import archive, file_meta, raw, sidecar, sigmf_pair, signatures, wav
from dycocl.captures.capture import Capture, faults_of
from dycocl.captures.formats import require_format_and_rate
from dycocl.captures.layout import Container, Facts, Layout, first_known
from dycocl.captures.source import STANDARD_INPUT, Source
from dycocl.errors import CaptureError
from dycocl.tuning import Tuning

NOTES = {".txt", ".md", ".csv", ".yaml", ".png", ".jpg", ".pdf", ".db", ".ini"}
NOTES |= {".html", ".json", ".jsonl", ".sigmf-collection", file_meta.DETACHED}
MAX_CHANNELS = 1024
_ARCHIVE_NAME = re.compile(r"(?i)\.(sigmf|tar|tgz|zip)(\.(gz|bz2|xz))?$")
_URH_ARCHIVE = ".coco"
_PROMISES = {".wav": "a WAV file", ".sigmf": "a SigMF archive", _URH_ARCHIVE: "URH's archive"}


def open_capture(
    path: str | os.PathLike[str],
    *,
    sample_rate_hz: float | None = None,
    centre_hz: float | None = None,
    sample_format: str | None = None,
    channel: int | None = None,
) -> Capture:
    """Open a recording in any container, `ARCHIVE/NAME` for one of several, or `-` for a pipe.

    The arguments override what the file says. `channel` counts from 0, which is the default.
    A CaptureError's message starts with the path.
    """
    name, channel = os.fspath(path), channel or 0
    with faults_of(name):
        layout = _read_layout(name)
        options = Facts(sample_format or None, sample_rate_hz, centre_hz)
        facts = first_known(options, layout.stated, layout.named)
        promise = _PROMISES.get(PurePosixPath(layout.source.name).suffix.lower())
        if promise and layout.container is Container.RAW and not facts.sample_format:
            raise CaptureError(f"is not {promise}; if it holds bare samples, give --format")
        stored, rate_hz = require_format_and_rate(facts.sample_format, facts.sample_rate_hz)
        if not math.isfinite(facts.centre_hz or 0):
            raise CaptureError(f"{facts.centre_hz} is not a centre frequency")
        _check_channel(channel, layout.channel_count)
        tuning = Tuning(rate_hz, facts.centre_hz, facts.utc)
        capture = Capture(name, layout, options, stored, tuning, channel)
        if not capture.holds_samples():
            raise CaptureError("holds no samples")
    return capture


def list_captures(folder: Path) -> list[Path]:
    """The folder's own recordings in order of name, each once, without notes or hidden files."""
    files = sorted(path for path in folder.glob("[!.]*") if path.is_file() and not _is_note(path))
    doubles = set()
    for path in files:
        if path.suffix == sigmf_pair.META:
            with suppress(CaptureError, OSError):  # opening it will say what is wrong
                data_path = sigmf_pair.read_layout(path).data_path
                # What annotating left beside a raw file is no recording of its own.
                doubles.add(path if path.with_suffix("") == data_path else data_path)
    return [
        recording
        for path in files
        if path not in doubles and sigmf_pair.find_metadata(path) in (None, path)
        for recording in list_recordings(path)
    ]


def list_recordings(path: Path) -> list[Path]:
    """`ARCHIVE/NAME` for each recording in an archive of several; otherwise just `path`."""
    if _ARCHIVE_NAME.search(path.name):
        with suppress(CaptureError, OSError):  # opening it will say what is wrong
            recordings = _recordings(archive.read_members(Source.of_file(path).unpacked()) or {})
            if len(recordings) > 1:
                return [path / name for name in recordings]
    return [path]


def _is_note(path: Path | PurePosixPath) -> bool:
    return path.suffix.lower() in NOTES


def _check_channel(channel: int, count: int) -> None:
    if count > MAX_CHANNELS:
        raise CaptureError(f"has {count} channels, and the limit is {MAX_CHANNELS}")
    if not 0 <= channel < count:
        choice = f"from 0 to {count - 1}" if count > 1 else "0, or leave it out"
        raise CaptureError(f"has no channel {channel}; give --channel {choice}")


def _read_layout(name: str) -> Layout:
    if name == STANDARD_INPUT:
        return _read_source(Source.of_standard_input())
    path = Path(name)
    if holder := next((parent for parent in path.parents if parent.is_file()), None):
        if members := archive.read_members(Source.of_file(holder).unpacked()):
            return _read_archive(members, path.relative_to(holder).as_posix())
    elif meta_path := sigmf_pair.find_metadata(path):
        return sigmf_pair.read_layout(meta_path)
    elif layout := sidecar.read_layout(path):
        return layout
    data_path = path.with_suffix("") if path.suffix == file_meta.DETACHED else path
    if header := file_meta.find_header(data_path):
        if not data_path.exists():
            raise CaptureError(f"its data file {data_path.name!r} is missing")
        return file_meta.read_layout(Source.of_file(data_path), header)
    return _read_source(Source.of_file(path))


def _read_source(packed: Source) -> Layout:
    source = packed.unpacked()
    members = archive.read_members(source)
    return _read_samples(source) if members is None else _read_archive(members, None)


def _read_samples(source: Source) -> Layout:
    """The container is told by the first bytes, whatever the name says."""
    head = source.head()
    if not head:
        raise CaptureError("is empty, so it holds no samples")
    if signatures.WAV.match(head):
        return wav.read_layout(source)
    if signatures.FILE_META.match(head):
        return file_meta.read_layout(source)
    return raw.read_layout(source)


def _recordings(members: archive.Members) -> dict[str, PurePosixPath]:
    """By the names that users give them: an archive's SigMF recordings, or else all its files."""
    described = [path for path in members if path.suffix == sigmf_pair.META]
    paths = described or [path for path in members if not _is_note(path)]
    # A name goes after the archive's own, so it must not climb out of that.
    return {
        "/".join(part for part in path.parts if part.strip("/.")): path for path in sorted(paths)
    }


def _read_archive(members: archive.Members, wanted: str | None) -> Layout:
    recordings = _recordings(members)
    if not recordings:
        raise CaptureError("is an archive that holds no recording")
    first = next(iter(recordings))
    if wanted is None and len(recordings) == 1:
        wanted = first
    path = recordings.get(wanted or "") or recordings.get(f"{wanted}{sigmf_pair.META}")
    if not path:
        example = members[recordings[first]].path / first
        raise CaptureError(f"the archive holds {len(recordings)}; name one, such as {example}")
    member = members[path]
    if path.suffix == sigmf_pair.META:
        return sigmf_pair.layout_of(member, lambda name: members.get(path.parent / name))
    if member.path.suffix.lower() == _URH_ARCHIVE:  # its one file has a meaningless name
        member = replace(member, name=f"{member.path.stem}.complex")
    return _read_samples(member)
