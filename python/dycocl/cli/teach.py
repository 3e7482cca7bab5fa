"""`gr-dycocl teach`: learn named signals from recordings."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

import typer

from dycocl.classes import UNKNOWN
from dycocl.cli.messages import complain
from dycocl.cli.options import (
    Channel,
    Device,
    Format,
    Freq,
    Model,
    OpenCapture,
    Overwrite,
    Rate,
    capture_opener,
    check_output,
    parse_interval,
)
from dycocl.errors import TeachingError
from dycocl.files import user_path
from dycocl.recognition.record import Record
from dycocl.report.terminal import cells
from dycocl.report.text import printable
from dycocl.units import parse_hz

if TYPE_CHECKING:
    from dycocl.captures import Capture
    from dycocl.captures.region import Region
    from dycocl.recognition.band_monitor import BandMonitor


class _Lesson(NamedTuple):
    path: Path
    is_annotated: bool
    capture: "Capture"
    signals: list[tuple[str, "Region"]]  # each name, and where to look for it


def teach(
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="MODEL", help="The model file to write.")
    ],
    lessons: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="NAME=CAPTURE...",
            help="A name and a recording of it; or a SigMF recording with labelled annotations.",
        ),
    ] = None,
    model: Model = "",
    forget: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Drop a name that --model knows.")
    ] = None,
    time: Annotated[
        str | None, typer.Option(metavar="START:END", help="Look only here, in seconds.")
    ] = None,
    band: Annotated[
        str | None,
        typer.Option(metavar="LOW:HIGH", help="Look only here: 433.8M:434M, or offsets, -50k:0."),
    ] = None,
    rate: Rate = None,
    freq: Freq = None,
    sample_format: Format = None,
    channel: Channel = None,
    device: Device = "auto",
    overwrite: Overwrite = False,
) -> None:
    """Learn named signals from one or more recordings each. --model extends a model."""
    if not lessons and not forget:
        raise TeachingError("give NAME=CAPTURE to learn a signal, or --forget NAME")
    is_extended = bool(model) and user_path(model).resolve() == output.resolve()
    check_output(output, overwrite or is_extended)
    region = _region(time, band)
    read = capture_opener(rate, freq, sample_format, channel)
    readings = [_read_lesson(lesson, region, read) for lesson in lessons or ()]
    for reading in readings:
        inputs = (reading.capture.data_path, reading.capture.meta_path or reading.path)
        if output.resolve() in {path.resolve() for path in inputs}:
            raise TeachingError(f"{output} is one of the recordings; choose another --output")

    from dycocl.recognition.band_monitor import BandMonitor

    monitor = BandMonitor(model=model, device=device)
    recogniser = monitor.recogniser
    for name in forget or ():
        recogniser.forget(name)
    learnt = {name for reading in readings for name in _learn(reading, monitor)}
    pairs = {tuple(sorted((a, b))) for a in learnt for b in recogniser.confusable_with(a)}
    for one, other in sorted(pairs):
        complain(f"warning: {one} and {other} are too alike to be told apart reliably")
    recogniser.save(output, overwrite)
    print(printable(f"Wrote {output}, which knows: {', '.join(recogniser.taught) or 'no names'}"))


def _region(time: str | None, band: str | None) -> "Region":
    from dycocl.captures.region import EVERYTHING, Region

    return Region(
        EVERYTHING if time is None else parse_interval("--time", time, float),
        EVERYTHING if band is None else parse_interval("--band", band, _signed_hz),
    )


def _read_lesson(lesson: str, region: "Region", read: OpenCapture) -> _Lesson:
    from dycocl.captures.region import Region, labelled_regions
    from dycocl.captures.sigmf_pair import find_metadata

    path = user_path(lesson)
    if "=" in lesson and not path.exists():
        name, _, rest = lesson.partition("=")
        return _Lesson(user_path(rest), False, read(user_path(rest)), [(name, region)])
    if not (path.exists() or find_metadata(path) or any(map(Path.is_file, path.parents))):
        raise TeachingError(f"{lesson!r} is neither NAME=CAPTURE nor a file")
    if region != Region():
        raise TeachingError(f"--time and --band go with NAME=CAPTURE, not with {lesson}")
    capture = read(path)
    return _Lesson(path, True, capture, labelled_regions(capture))


def _learn(lesson: _Lesson, monitor: "BandMonitor") -> set[str]:
    from dycocl.recognition.lessons import find_examples

    # Annotations often label modulations too, which the model needs no teaching in.
    known = (*monitor.recogniser.classes, UNKNOWN) if lesson.is_annotated else ()
    signals = [(name, region) for name, region in lesson.signals if name not in known]
    if not signals:
        raise TeachingError(
            f"{lesson.path} has no labelled SigMF annotations, other than modulations and"
            f" what --annotate wrote; give NAME={lesson.path}"
        )
    names, regions = zip(*signals, strict=True)
    learnt = set()
    print(printable(f"{lesson.path}: {lesson.capture.describe()}"))
    for name, choice in zip(names, find_examples(lesson.capture, regions, monitor), strict=True):
        if not choice.taken:
            continue
        monitor.recogniser.teach(name, [example.signature for example in choice.taken])
        learnt.add(name)
        repeats = f", and {len(choice.taken) - 1} more like it" * (len(choice.taken) > 1)
        taken = _describe(choice.taken[0].record)
        print(printable(f"{name}: took {taken}{repeats}, in {lesson.path}"))
        for record in choice.left[:1]:
            print(f"  left {_describe(record)}; --time and --band choose another signal")
    if missing := [name for name in names if name not in learnt]:
        raise TeachingError(
            f"{lesson.path}: found only noise or bare carriers where {missing[0]!r} should be;"
            " nothing was written"
        )
    return learnt


def _describe(record: Record) -> str:
    cell = cells(record)
    return (
        f"{record.modulation} at {cell['Frequency']}, {cell['Width']} wide,"
        f" {cell['Length']} from {record.time_s:.3f} s"
    )


def _signed_hz(text: str) -> float:
    return -parse_hz(text[1:]) if text.startswith("-") else parse_hz(text.removeprefix("+"))
