"""`gr-dycocl scan`: list the emissions in recordings."""

import os
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dycocl.cli.listing import Listing
from dycocl.cli.messages import complain
from dycocl.cli.options import Device, Format, Freq, Json, Model, Overwrite, Rate
from dycocl.cli.parallel import results_in_order
from dycocl.cli.scanner import STANDARD_INPUT, Began, Ended, Event, Failed, Scanner, Warned
from dycocl.cli.stopping import interrupt_on_signal
from dycocl.recognition.record import Record
from dycocl.report.progress import scan_progress

if TYPE_CHECKING:
    from dycocl.report.html import HtmlReport

Captures = Annotated[
    list[str],
    typer.Argument(metavar="CAPTURE...", help="Recordings, folders of them, or - for a pipe."),
]
Annotate = Annotated[
    bool, typer.Option("--annotate", help="Write the emissions into the SigMF metadata.")
]
Report = Annotated[
    Path | None, typer.Option("--report", metavar="FILE.html", help="Write a page to look at.")
]
Jobs = Annotated[int, typer.Option("--jobs", metavar="N", min=1, help="Files to scan at once.")]


def scan(
    captures: Captures,
    rate: Rate = None,
    freq: Freq = None,
    sample_format: Format = None,
    as_json: Json = False,
    annotate: Annotate = False,
    report: Report = None,
    overwrite: Overwrite = False,
    jobs: Jobs = 1,
    model: Model = "",
    device: Device = "auto",
) -> None:
    """List the emissions in recordings. Options override what a file says."""
    interrupt_on_signal()
    from dycocl.report.html import HtmlReport

    page = HtmlReport(report, overwrite) if report else None
    paths = [path for argument in captures for path in _expand(argument)]
    chapter_count = len(paths) if page else 0
    scanner = Scanner(rate, freq, sample_format, model, device, annotate, chapter_count)
    jobs = 1 if STANDARD_INPUT in paths else jobs  # only this process has it
    listing = Listing(as_json, has_other_work=annotate or page is not None)
    with (
        scan_progress(len(paths)) as advance,
        closing(results_in_order(scanner, paths, jobs, advance)) as events,
    ):
        is_complete = _present(events, listing, page)
    if page:
        page.save()
    if not is_complete:
        raise typer.Exit(1)


def _expand(argument: str) -> list[str]:
    """A folder's recordings. One that has none stays as it is, and gets its line in its turn."""
    from dycocl.captures import list_captures
    from dycocl.captures.sidecar import best_description
    from dycocl.report.html import SUFFIXES

    if argument == STANDARD_INPUT or not os.path.isdir(argument):  # noqa: PTH112 - "" is no folder
        return [argument]
    found = [path for path in list_captures(Path(argument)) if path.suffix.lower() not in SUFFIXES]
    sidecars = {described for path in found if (described := best_description(path)) != path}
    return [str(path) for path in found if path not in sidecars] or [argument]


def _present(events: Iterable[Event], listing: Listing, page: "HtmlReport | None") -> bool:
    """Whether every file was done. Whatever ends it, the records found so far are printed."""
    is_complete = True
    try:
        for event in events:
            match event:
                case Began():
                    listing.begin(*event)
                case Record():
                    listing.add(event)
                case Ended(began, chapter):
                    listing.end()
                    if page and chapter:
                        page.add(*began, chapter)
                case Warned(line):
                    complain(line)
                case Failed(line):
                    is_complete = False
                    listing.flush()
                    complain(line)
                    if page:
                        page.add_failure(line)
    finally:
        listing.flush()
    return is_complete
