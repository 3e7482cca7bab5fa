"""Naming each frame of a stream that holds one channel."""

from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from os import PathLike
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from dycocl.recognition.decision import Decider
from dycocl.recognition.engine import DEFAULT_FRAME_LENGTH, Engine

MOST_BATCHES = 2  # under way at once, so that no core waits for the caller


class Answer(NamedTuple):
    sample_start: int  # the frame's first sample, counted since the last reset
    modulation: str
    confidence: float


class _Judge:
    """Answers for an unbroken run of frames under one model."""

    def __init__(self, engine: Engine, smoothing: int) -> None:
        self._decide = Decider(engine.classes, engine.calibration.noise_guards)
        self._smoothing = smoothing
        self._recent: NDArray[Any] = np.zeros((smoothing, len(engine.classes)))

    def __call__(self, starts: range, probabilities: NDArray[np.float32]) -> list[Answer]:
        answers, confidence = self._decide(self._smooth(probabilities))
        names = [self._decide.names[answer] for answer in answers.tolist()]
        return list(map(Answer, starts, names, confidence.tolist()))

    def _smooth(self, probabilities: NDArray[np.float32]) -> NDArray[np.floating]:
        """Frames without evidence stay without, and do not dilute their neighbours."""
        if self._smoothing == 1:
            return probabilities
        history = np.concatenate((self._recent, probabilities))
        self._recent = history[-self._smoothing :]
        running = history.cumsum(0)
        sums = running[self._smoothing :] - running[: -self._smoothing]
        has_evidence = probabilities.any(1, keepdims=True)
        return has_evidence * sums / np.maximum(sums.sum(1, keepdims=True), 1)


class _Batch(NamedTuple):
    starts: range
    judge: _Judge
    probabilities: Future[NDArray[np.float32]]


class FrameClassifier:
    """Feed it samples in pieces of any size; the answers do not depend on the cuts.

    A frame starts every `hop` samples (0 means `frame_length`). Each answer rests on the mean
    probabilities of the last `smoothing` frames.
    """

    def __init__(
        self,
        frame_length: int = DEFAULT_FRAME_LENGTH,
        model: str | PathLike[str] = "",
        device: str = "auto",
        *,
        hop: int = 0,
        smoothing: int = 1,
    ) -> None:
        frame_length = _whole("frame_length", frame_length, least=1)
        hop = _whole("hop", hop, least=0)
        smoothing = _whole("smoothing", smoothing, least=1)
        self.engine = self._latest_engine = Engine(model, device, frame_length)
        self.hop = hop or frame_length
        self.smoothing = smoothing
        self._pending: NDArray[np.complex64]  # from `_next_start` on
        self._callers = ThreadPoolExecutor(MOST_BATCHES, "batch")
        self.reset()

    def set_model(self, model: str | PathLike[str]) -> None:
        """Use another model from the next piece on. Safe while `process` runs."""
        self._latest_engine = Engine(model, str(self.engine.device), self.engine.frame_length)

    def reset(self) -> None:
        """Forget the stream, and any answers that are under way."""
        self.received = 0
        self._next_start = 0
        self._batches: deque[_Batch] = deque()  # under way, the oldest first
        self._forget()

    @property
    def settled(self) -> int:
        """The samples, since the last reset, among which no unanswered frame starts."""
        unanswered = self._batches[0].starts.start if self._batches else self._next_start
        return min(self.received, unanswered)

    def process(self, samples: NDArray[np.complex64], wait: bool = True) -> list[Answer]:
        """The answers for the frames that `samples` [n] completes.

        A caller that has more samples at hand is served faster without `wait`. It gets the same
        answers in the same order, but the latest come from a later call, so its last must wait.
        """
        if self._latest_engine is not self.engine:
            self._start_judging()
        starts, frames = self._cut(samples)
        if starts and not wait:
            probabilities = self._callers.submit(self.engine.probabilities, frames)
            self._batches.append(_Batch(starts, self._judge, probabilities))
        answers = []
        while len(self._batches) >= (1 if wait else MOST_BATCHES):
            batch = self._batches.popleft()
            answers += batch.judge(batch.starts, batch.probabilities.result())
        if starts and wait:
            answers += self._judge(starts, self.engine.probabilities(frames))
        return answers

    def skip(self, count: int) -> int:
        """Pass over `count` samples, and return the frames lost. Later frames keep their place."""
        self.received += count
        lost = len(range(self._next_start, self.received, self.hop))
        self._next_start += lost * self.hop
        self._forget()
        return lost

    def _cut(self, samples: NDArray[np.complex64]) -> tuple[range, NDArray[np.complex64]]:
        """Where the frames start that `samples` completes, and those frames, out of a copy."""
        length = self.engine.frame_length
        between_frames = max(0, self._next_start - self.received)
        self.received += len(samples)
        pending = np.concatenate((self._pending, samples[between_frames:]), dtype=np.complex64)
        if len(pending) < length:
            self._pending = pending
            return range(0), np.empty((0, length), np.complex64)
        frames = sliding_window_view(pending, length)[:: self.hop]
        starts = range(self._next_start, self._next_start + len(frames) * self.hop, self.hop)
        self._next_start = starts.stop
        self._pending = pending[len(frames) * self.hop :].copy()
        return starts, frames

    def _forget(self) -> None:
        self._pending = np.empty(0, np.complex64)
        self._start_judging()

    def _start_judging(self) -> None:
        self.engine = self._latest_engine
        self._judge = _Judge(self.engine, self.smoothing)


def _whole(name: str, value: float, least: int) -> int:
    """Flowgraphs compute their parameters, so 512.0 is as good as 512."""
    if not (value >= least and value % 1 == 0):
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value}")
    return int(value)
