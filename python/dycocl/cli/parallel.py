"""Work shared among processes, whose results come out as if one had done it all."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, suppress
from multiprocessing.connection import Connection
from queue import Queue
from typing import Any, TypeVar

from dycocl.errors import DycoclError

Item = TypeVar("Item")
Result = TypeVar("Result")
Advance = Callable[[float], None]  # takes the share of an item that was done since the last call
Work = Callable[[Item, Advance], Iterator[Result]]

RUN_AHEAD = 10_000  # results that a process may have waiting, before it waits too
_PROCESSES = multiprocessing.get_context("spawn")  # a fork would inherit threads and CUDA's state


def results_in_order(
    work: Work[Item, Result], items: Sequence[Item], jobs: int, advance: Advance
) -> Generator[Result, None, None]:
    """All that `work` yields for each item in turn. Closing the generator ends the processes.

    `work` is pickled. A DycoclError that it raises is raised here, in its turn.
    """
    jobs = min(jobs, len(items))
    if jobs <= 1:
        for item in items:
            yield from work(item, advance)
        return
    with ExitStack() as stack:
        inboxes = [_start(stack, work, items[job::jobs], jobs, advance) for job in range(jobs)]
        for index in range(len(items)):
            for kind, content in iter(inboxes[index % jobs].get, ("done", None)):
                if kind == "error":
                    raise content
                yield content


def _start(
    stack: ExitStack, work: Work, items: Sequence, jobs: int, advance: Advance
) -> Queue[tuple[str, Any]]:
    receiver, sender = _PROCESSES.Pipe(duplex=False)
    process = _PROCESSES.Process(target=_serve, args=(work, items, jobs, sender), daemon=True)
    # The process inherits this, so Ctrl-C reaches only its parent, even while it starts.
    on_interrupt = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        process.start()
        stack.callback(process.join)
        stack.callback(process.terminate)
    finally:
        signal.signal(signal.SIGINT, on_interrupt)
        sender.close()
    inbox: Queue[tuple[str, Any]] = Queue(RUN_AHEAD)
    threading.Thread(target=_collect, args=(receiver, inbox, advance), daemon=True).start()
    return inbox


def _collect(receiver: Connection, inbox: Queue[tuple[str, Any]], advance: Advance) -> None:
    """Progress does not wait for its turn."""
    with receiver, suppress(EOFError, OSError):
        while True:
            kind, content = receiver.recv()
            if kind == "progress":
                advance(content)
            else:
                inbox.put((kind, content))
    # Read only if results are still due.
    inbox.put(("error", DycoclError("a job ended early; if memory ran out, lower --jobs")))


def _serve(work: Work, items: Sequence, jobs: int, sender: Connection) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # which removes a half-written file
    os.environ.setdefault("OMP_NUM_THREADS", str(max(1, (os.cpu_count() or 1) // jobs)))
    with suppress(BrokenPipeError):  # the parent was killed
        try:
            for item in items:
                for result in work(item, lambda share: sender.send(("progress", share))):
                    sender.send(("result", result))
                sender.send(("done", None))
        except DycoclError as error:
            sender.send(("error", error))
