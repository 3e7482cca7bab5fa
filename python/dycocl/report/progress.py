"""Progress on standard error: a bar in a terminal, and for training some lines in a log."""

import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from statistics import fmean
from typing import TYPE_CHECKING

from rich.console import Console
from rich.progress import Progress, TaskID, TextColumn

if TYPE_CHECKING:
    from dycocl.training.loop import Step

LOG_LINES = 50  # in each stage
SMOOTHING_STEPS = 200


@contextmanager
def scan_progress(file_count: int) -> Iterator[Callable[[float], None]]:
    """Gives the function to call, from any thread, with each further share of a file."""
    progress = Progress(
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),  # or the bar would draw over the results
        disable=not sys.stderr.isatty(),
    )
    task = progress.add_task(
        f"Scanning {file_count:,} file{'s' * (file_count > 1)}", total=file_count
    )
    with nullcontext() if progress.disable else progress:
        yield partial(progress.advance, task)


@contextmanager
def training_progress() -> Iterator[Callable[[str, "Step"], None]]:
    """Gives the function to call with a stage's name after each of its steps."""
    console = Console(stderr=True, highlight=False)
    tasks: dict[str, TaskID] = {}
    recent: deque[Step] = deque(maxlen=SMOOTHING_STEPS)
    columns = (*Progress.get_default_columns(), TextColumn("{task.fields[figures]}"))

    with Progress(*columns, console=console, disable=not console.is_terminal) as progress:

        def report(stage: str, step: "Step") -> None:
            if stage not in tasks:
                tasks[stage] = progress.add_task(
                    stage, total=step.total, completed=step.done, figures=""
                )
                recent.clear()
            recent.append(step)
            loss = fmean(each.loss for each in recent)
            figures = f"loss {loss:.3f}, right {fmean(each.accuracy for each in recent):.1%}"
            progress.update(tasks[stage], completed=step.done, figures=figures)
            if progress.disable and (
                len(recent) == 1 or step.done % -(-step.total // LOG_LINES) == 0
            ):
                console.print(f"{stage}: step {step.done} of {step.total}, {figures}")

        yield report


@contextmanager
def study_progress(
    is_shown: bool,
) -> Iterator[tuple[Callable[[str], None], Callable[[str, "Step"], None]]]:
    """Gives a function to call with each trial's name, and one for each of its steps."""
    console = Console(stderr=True, highlight=False, markup=False, quiet=not is_shown)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task("", total=None)

        def report(stage: str, step: "Step") -> None:
            progress.update(task, description=stage, completed=step.done, total=step.total)

        yield console.print, report
