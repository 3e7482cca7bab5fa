"""Telling which emissions are repeats from one emitter."""

from bisect import bisect_left, bisect_right, insort
from collections import defaultdict
from dataclasses import replace

from dycocl.recognition.record import Record


def is_repeat(earlier: Record, later: Record) -> bool:
    """Whether they have one label, and each one's centre lies within the other's band."""
    reach_hz = min(earlier.bandwidth_hz, later.bandwidth_hz) / 2
    return earlier.label == later.label and abs(earlier.centre_hz - later.centre_hz) <= reach_hz


class EmitterIndex:
    """Numbers emitters from 0 as they are first heard, and knows each by its first emission."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._firsts: list[Record] = []
        self._by_centre: defaultdict[str, list[int]] = defaultdict(list)  # for each label

    def number_of(self, record: Record) -> int | None:
        """The nearest emitter that `record` repeats, or else a new one, if there is room."""
        numbers, centre = self._by_centre[record.label], record.centre_hz
        low = bisect_left(numbers, centre - record.bandwidth_hz / 2, key=self._centre_hz)
        high = bisect_right(numbers, centre + record.bandwidth_hz / 2, key=self._centre_hz)
        repeated = [each for each in numbers[low:high] if is_repeat(self._firsts[each], record)]
        if repeated:
            return min(repeated, key=lambda number: abs(self._centre_hz(number) - centre))
        if len(self._firsts) == self._most:
            return None
        self._firsts.append(replace(record, chances={}, baseband=None))
        insort(numbers, len(self._firsts) - 1, key=self._centre_hz)
        return len(self._firsts) - 1

    def _centre_hz(self, number: int) -> float:
        return self._firsts[number].centre_hz
