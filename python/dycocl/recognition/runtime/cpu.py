"""Inference on a CPU: each core takes whole passes."""

from dycocl.recognition.runtime.cores import core_count, core_pool
from dycocl.recognition.runtime.export import exported
from dycocl.recognition.runtime.inference import Frames, Inference, Rows

PASS_SAMPLES = 1 << 17  # enough to hide the cost of each call, and few enough to stay in cache
LEAST_SHARED_SAMPLES = 1 << 14  # fewer are not worth a second pass


class CpuRunner:
    def __init__(self, inference: Inference) -> None:
        self._pass = exported(inference)
        self._cores, self._pool = core_count(), core_pool()
        self._most_frames = max(1, PASS_SAMPLES // inference.frame_length)
        self._least_frames = max(1, LEAST_SHARED_SAMPLES // inference.frame_length)
        self.batch_frames = self._cores * self._most_frames

    def __call__(self, frames: Frames, outputs: list[Rows]) -> None:
        rounds = max(1, -(-len(frames) // self.batch_frames))
        size = max(self._least_frames, -(-len(frames) // (rounds * self._cores)))

        def fill(start: int) -> None:
            rows = slice(start, start + size)
            results = self._pass(frames[rows], len(outputs))
            for output, result in zip(outputs, results, strict=True):
                output[rows] = result

        # Even one frame: on the caller's thread, PyTorch would leave every other core spinning.
        list(self._pool.map(fill, range(0, len(frames), size)))
