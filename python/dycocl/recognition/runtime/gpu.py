"""Inference on a GPU: the model stays there, and each pass is one replay of a CUDA graph."""

import gc
import threading
from itertools import cycle
from typing import Any

import numpy as np
import torch
from torch import Tensor

from dycocl.recognition.runtime.cores import core_count, core_pool
from dycocl.recognition.runtime.inference import Frames, Inference, Rows

PASS_SAMPLES = 1 << 21  # keeps attention's batch of windows below CUDA's limit of 65,535
LANES = 2  # while one computes, the other's frames are copied
WARM_UP_PASSES = 2  # libraries plan and allocate in the first, which a graph cannot record
SIZE_OCTAVES = 2  # from one graph's batch size to the next
LEAST_SHARED_BYTES = 1 << 21

_using_gpu = threading.Lock()  # for all engines, since other work would spoil a graph's recording


class GpuRunner:
    def __init__(self, inference: Inference, device: torch.device) -> None:
        self._pass_frames = max(1, PASS_SAMPLES // inference.frame_length)
        self.batch_frames = LANES * self._pass_frames
        self._device = device
        self._inference = inference.to(device)  # the graphs only point at its weights
        with _using_gpu, torch.cuda.device(device), torch.inference_mode():
            gc.collect()  # now, since freeing a dead engine's graphs would spoil a recording too
            self._lanes = [_Lane(inference, self._pass_frames, device) for _ in range(LANES)]

    def __call__(self, frames: Frames, outputs: list[Rows]) -> None:
        starts = range(0, len(frames), self._pass_frames)
        with _using_gpu, torch.cuda.device(self._device), torch.inference_mode():
            try:
                for lane, start in zip(cycle(self._lanes), starts):
                    rows = slice(start, start + self._pass_frames)
                    lane.finish()
                    lane.start(frames[rows], [output[rows] for output in outputs])
            finally:
                for lane in self._lanes:
                    lane.finish()


def half_precision_pass(inference: Inference, frames: Tensor) -> tuple[Tensor, Tensor]:
    """Signal processing stays in float32, since the powers of a frame overflow anything less."""
    inputs = inference.prepare(frames)
    with torch.autocast(frames.device.type, torch.float16, cache_enabled=False):
        return inference(*inputs)


class _Lane:
    """A stream with its own pinned buffer, and a graph for each of a few batch sizes."""

    def __init__(self, inference: Inference, most_frames: int, device: torch.device) -> None:
        self._stream = torch.cuda.Stream(device)
        shape = (most_frames, inference.frame_length)
        self._staged = torch.zeros(shape, dtype=torch.complex64, pin_memory=True)
        self._frames = self._staged.to(device)
        self._pending: list[tuple[Rows, Tensor]] = []
        memory = torch.cuda.graph_pool_handle()  # shared, as a lane's graphs never run together
        sizes = [most_frames >> shift for shift in range(0, most_frames.bit_length(), SIZE_OCTAVES)]
        self._graphs = {size: self._record(inference, size, memory) for size in sizes}

    def start(self, frames: Frames, outputs: list[Rows]) -> None:
        count = len(frames)
        # Rows beyond `count` hold earlier frames, which affect no other row.
        graph, results = self._graphs[min(size for size in self._graphs if size >= count)]
        _copy(frames, self._staged.numpy()[:count])
        with torch.cuda.stream(self._stream):
            self._frames[:count].copy_(self._staged[:count], non_blocking=True)
            graph.replay()
            # PyTorch pins the host's side of a copy that does not block.
            fetched = [
                each[:count].to("cpu", non_blocking=True) for each in results[: len(outputs)]
            ]
        self._pending = list(zip(outputs, fetched, strict=True))

    def finish(self) -> None:
        pending, self._pending = self._pending, []
        self._stream.synchronize()
        for output, result in pending:
            output[:] = result.numpy()

    def _record(
        self, inference: Inference, size: int, memory: Any
    ) -> tuple[torch.cuda.CUDAGraph, tuple[Tensor, Tensor]]:
        frames, graph = self._frames[:size], torch.cuda.CUDAGraph()
        with torch.cuda.stream(self._stream):
            for _ in range(WARM_UP_PASSES):
                half_precision_pass(inference, frames)
        with torch.cuda.graph(graph, memory, self._stream, capture_error_mode="thread_local"):
            return graph, half_precision_pass(inference, frames)


def _copy(source: Frames, target: Frames) -> None:
    """One core cannot copy as fast as a large GPU classifies."""
    if source.nbytes < LEAST_SHARED_BYTES:
        np.copyto(target, source)
    else:
        parts = (np.array_split(each, core_count()) for each in (target, source))
        list(core_pool().map(np.copyto, *parts))
