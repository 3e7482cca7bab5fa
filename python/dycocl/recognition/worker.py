"""A band monitor on a thread of its own, so that a radio need not wait for it."""

import math
import threading
from collections import deque
from collections.abc import Callable
from typing import TYPE_CHECKING, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from dycocl.recognition.record import Record
from dycocl.tuning import Tuning

if TYPE_CHECKING:
    from dycocl.recognition.band_monitor import BandMonitor

Overload = Literal["wait", "drop"]
Job = NDArray[np.complex64] | Tuning | int  # samples, a retune, or a count of shed samples

QUEUE_SAMPLES = 1 << 22  # 32 MB
QUEUE_S = 2.0  # the limit at low rates, so that live reports never fall far behind


def check_overload(overload: str) -> None:
    if overload not in get_args(Overload):
        raise ValueError(f"overload must be 'wait' or 'drop', not {overload!r}")


class MonitorWorker:
    """Calls `on_records` from its thread. What that or the monitor raises, the next call raises.

    When the queue is full, "wait" blocks `feed`. "drop" sheds samples until the queue is empty,
    so that the monitor sees a few long stretches instead of many scraps.
    """

    def __init__(
        self,
        monitor: "BandMonitor",
        on_records: Callable[[list[Record]], None],
        overload: Overload = "wait",
    ) -> None:
        check_overload(overload)
        self.shed_samples = 0
        self._monitor = monitor
        self._on_records = on_records
        self._overload = overload
        self._capacity = QUEUE_SAMPLES
        self._changed = threading.Condition()  # guards the fields below
        self._jobs: deque[Job] = deque()
        self._queued_samples = 0
        self._is_shedding = self._is_busy = self._is_closing = False
        self._failure: BaseException | None = None
        self._thread = threading.Thread(target=self._run, name="band monitor", daemon=True)
        self._thread.start()

    def feed(self, samples: NDArray[np.complex64]) -> None:
        """Queue a copy of `samples` [n]."""
        with self._changed:
            if self._overload == "wait":
                self._wait_for(lambda: self._queued_samples < self._capacity)
            else:
                limit = 1 if self._is_shedding else self._capacity
                self._is_shedding = self._queued_samples >= limit
            if self._is_shedding:
                self.shed_samples += len(samples)
                self._put(len(samples))
            else:
                self._queued_samples += len(samples)
                self._put(np.array(samples, np.complex64))

    def retune(self, tuning: Tuning) -> None:
        self._capacity = min(QUEUE_SAMPLES, math.ceil(QUEUE_S * tuning.sample_rate_hz))
        self._put(tuning)

    def skip(self, count: int) -> None:
        """Say that `count` samples never arrived, or are not to be looked at."""
        self._put(count)

    def drain(self) -> None:
        """Wait until everything queued has been processed."""
        with self._changed:
            self._wait_for(lambda: not self._jobs and not self._is_busy)

    def close(self) -> None:
        """Finish the queue, end every open emission, and stop the thread."""
        with self._changed:
            self._is_closing = True
            self._changed.notify_all()
        self._thread.join()
        self._raise_failure()

    def _put(self, job: Job) -> None:
        with self._changed:
            self._raise_failure()
            if isinstance(job, int) and self._jobs and isinstance(last := self._jobs[-1], int):
                self._jobs[-1] = last + job  # however long it lasts, a gap is one job
            else:
                self._jobs.append(job)
            self._changed.notify_all()

    def _wait_for(self, condition: Callable[[], bool]) -> None:
        self._changed.wait_for(lambda: self._failure or condition())
        self._raise_failure()

    def _raise_failure(self) -> None:
        if self._failure:
            raise self._failure

    def _run(self) -> None:
        try:
            while (job := self._next_job()) is not None:
                self._publish(self._do(job))
            self._publish(self._monitor.flush())
        except BaseException as failure:
            with self._changed:
                self._failure = failure
                self._changed.notify_all()

    def _next_job(self) -> Job | None:
        with self._changed:
            self._is_busy = False
            self._changed.notify_all()
            self._changed.wait_for(lambda: self._jobs or self._is_closing)
            if not self._jobs:
                return None
            self._is_busy = True
            job = self._jobs.popleft()
            if isinstance(job, np.ndarray):
                self._queued_samples -= len(job)
            return job

    def _do(self, job: Job) -> list[Record]:
        if isinstance(job, Tuning):
            return self._monitor.retune(job)
        if isinstance(job, int):
            return self._monitor.skip(job)
        return self._monitor.process(job, wait=not self._jobs)

    def _publish(self, records: list[Record]) -> None:
        if records:
            self._on_records(records)
