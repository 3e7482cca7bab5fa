"""Saying that work was shed, without flooding the log."""

import math
import time
from collections.abc import Callable

REPORT_INTERVAL_S = 5.0


class SheddingLog:
    def __init__(self, warn: Callable[[str], None], unit: str) -> None:
        self.count = 0
        self._warn = warn
        self._unit = unit
        self._reported_count = 0
        self._reported_at = -math.inf

    def add(self, count: int) -> None:
        self.count += count
        if time.monotonic() - self._reported_at >= REPORT_INTERVAL_S:
            self.report()

    def report(self) -> None:
        if self.count > self._reported_count:
            self._warn(f"cannot keep up: {self.count:,} {self._unit} shed so far")
            self._reported_count, self._reported_at = self.count, time.monotonic()
