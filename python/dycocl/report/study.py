"""A study's results in a terminal."""

from typing import TYPE_CHECKING

from rich import box
from rich.table import Column, Table
from rich.text import Text

if TYPE_CHECKING:
    from dycocl.experiments.results import Results, Spread

SHARES = ("accuracy", "f1", "ambiguous", "calibration_error", "share")  # shown in percent


def study_table(results: "Results") -> Table:
    """Valid Markdown, with the mean and deviation over the seeds in each cell."""
    is_compared = any(row.difference for row in results.rows)
    headings = ["", *filter(None, [results.swept]), *results.columns]
    headings += ["paired difference"] * is_compared
    table = Table(*(Column(Text(heading)) for heading in headings), box=box.MARKDOWN)
    for row in results.rows:
        cells = [row.marked_variant, *([str(row.value)] if results.swept else [])]
        cells += [_cell(row.summary[column], column) for column in results.columns]
        if is_compared:
            cells.append(_cell(row.difference, results.columns[0], "+") if row.difference else "")
        table.add_row(*map(Text, cells))
    return table


def _cell(spread: "Spread", column: str, sign: str = "") -> str:
    scale, unit = (100, "%") if any(word in column for word in SHARES) else (1, "")
    size = abs(scale * spread.mean)
    digits = 1 if unit else 0 if size >= 100 else 2
    deviation = "" if spread.deviation is None else f" ± {scale * spread.deviation:,.{digits}f}"
    return f"{scale * spread.mean:{sign},.{digits}f}{deviation}{unit}"
