import threading

import numpy as np
import pytest

from dycocl.recognition.worker import QUEUE_SAMPLES, MonitorWorker
from dycocl.tuning import Tuning

PIECE = np.zeros(QUEUE_SAMPLES // 4, np.complex64)


class Echo:
    """Reports each call as a record, once it is let go."""

    def __init__(self):
        self.go = threading.Event()

    def process(self, samples, wait):
        self.go.wait()
        return [("samples", len(samples))]

    def skip(self, count):
        return [("skip", count)]

    def retune(self, tuning):
        return [("retune", 0)]

    def flush(self):
        return [("flush", 0)]


def test_drop_never_blocks_and_accounts_for_every_sample():
    monitor, calls = Echo(), []
    worker = MonitorWorker(monitor, calls.extend, "drop")
    for _ in range(12):
        worker.feed(PIECE)
    worker.retune(Tuning(1e6))
    monitor.go.set()
    worker.close()
    assert worker.shed_samples == sum(count for kind, count in calls if kind == "skip") > 0
    assert sum(count for _, count in calls) == 12 * len(PIECE)
    assert [kind for kind, _ in calls[-4:]] == ["samples", "skip", "retune", "flush"]


def test_wait_loses_nothing():
    monitor, calls = Echo(), []
    worker = MonitorWorker(monitor, calls.extend, "wait")
    threading.Timer(0.1, monitor.go.set).start()
    for _ in range(12):
        worker.feed(PIECE)
    worker.drain()
    assert calls == [("samples", len(PIECE))] * 12 and worker.shed_samples == 0
    worker.close()


def test_a_failure_in_the_thread_reaches_a_waiting_caller():
    def refuse(records):
        raise BrokenPipeError

    monitor = Echo()
    monitor.go.set()
    worker = MonitorWorker(monitor, refuse)
    with pytest.raises(BrokenPipeError):
        for _ in range(12):
            worker.feed(PIECE)
