"""`gr-dycocl scan`: list the emissions in recordings."""

from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dycocl.cli.listing import Listing
from dycocl.cli.messages import complain
from dycocl.cli.options import (
    Channel,
    Device,
    Format,
    Freq,
    Json,
    Model,
    Overwrite,
    Rate,
    capture_opener,
)
from dycocl.cli.parallel import results_in_order
from dycocl.cli.scanner import Began, Ended, Event, Failed, Scanner, Warned, is_folder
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
    *,
    rate: Rate = None,
    freq: Freq = None,
    sample_format: Format = None,
    channel: Channel = None,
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
    page = None
    if report:
        from dycocl.report.html import HtmlReport

        page = HtmlReport(report, overwrite)
    paths = [path for argument in captures for path in _expand(argument)]
    read = capture_opener(rate, freq, sample_format, channel)
    scanner = Scanner(read, model, device, annotate, chapter_count=len(paths) if page else 0)
    jobs = 1 if "-" in paths else jobs  # only this process has standard input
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
    """The recordings of a folder or an archive of several. Anything else stays as it was given."""
    from dycocl.captures import list_captures, list_recordings

    path = Path(argument)
    found = list_captures(path) if is_folder(argument) else list_recordings(path)
    return [argument] if found in ([], [path]) else [*map(str, found)]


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
