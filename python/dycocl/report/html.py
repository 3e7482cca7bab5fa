"""The HTML report: one page that needs no other file and no network."""

from importlib.metadata import version
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from jinja2.utils import htmlsafe_json_dumps

from dycocl.errors import DycoclError
from dycocl.files import check_writable, write_atomically, writing
from dycocl.report.text import printable

MARK = b'<meta name="generator" content="gr-dycocl'  # tells an earlier report from other pages
HEAD_BYTES = 256


class HtmlReport:
    """Refuses at once a path that cannot be written, or that holds anything but a report."""

    def __init__(self, path: Path, overwrite: bool = False) -> None:
        if path.suffix.lower() != ".html":
            raise DycoclError(f"a report's name must end in .html, unlike {str(path)!r}")
        with writing(path):
            check_writable(path)
            if path.exists() and not overwrite and not _is_report(path):
                raise DycoclError(
                    f"{path} exists and is not a report; choose another name, or give --overwrite"
                )
        self.path = path
        self._recordings: list[dict[str, Any]] = []
        self._failures: list[str] = []

    def add(self, name: str, description: str, chapter: dict[str, Any]) -> None:
        """`chapter` comes from a Chapter. It is kept as text, which is far smaller."""
        self._recordings.append(
            {
                "name": printable(name),
                "description": printable(description),
                "emission_count": chapter["emission_count"],
                "json": htmlsafe_json_dumps(chapter, separators=(",", ":"), allow_nan=False),
            }
        )

    def add_failure(self, message: str) -> None:
        self._failures.append(printable(message))

    def save(self) -> None:
        """Writes nothing without a recording, so that a mistyped name costs no earlier report."""
        if not self._recordings:
            return
        templates = Environment(
            loader=PackageLoader("dycocl.report", "page"),
            autoescape=True,
            undefined=StrictUndefined,
        )
        page = templates.get_template("report.html").render(
            version=version("gr-dycocl"), recordings=self._recordings, failures=self._failures
        )
        with writing(self.path):
            write_atomically(self.path, page.encode())


def _is_report(path: Path) -> bool:
    with path.open("rb") as file:
        return MARK in file.read(HEAD_BYTES)
