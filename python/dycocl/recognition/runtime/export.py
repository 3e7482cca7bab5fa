"""A pass as recorded graphs, which run without Python's lock and its cost for each step.

TorchScript replays the signal processing, and ONNX Runtime runs the layers.
"""

import io
import os
import threading
from collections import deque
from copy import deepcopy
from functools import cache

import numpy as np
import onnx
import torch
from torch import Tensor

from dycocl.recognition.runtime.folding import fold_for_cpu
from dycocl.recognition.runtime.inference import Frames, Inference, Rows
from dycocl.recognition.runtime.preparation import Preparation
from dycocl.tracing import Step, traced, tracing

# Its official builds report usage to their maker, unless this is set before they load.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

OUTPUTS = ["probabilities", "embeddings"]
BATCH_AXIS = "frames"
OPSET = 20  # the first with GELU
ERRORS_ONLY = 3

_latest: deque[tuple[object, "ExportedPass"]] = deque(maxlen=4)


def exported(inference: Inference) -> "ExportedPass":
    """Blocks with the same weights, whatever they were taught, share one export."""
    with tracing():
        if inference.identity not in dict(_latest):
            _latest.append((inference.identity, ExportedPass(inference)))
        return dict(_latest)[inference.identity]


class ExportedPass:
    """`Inference` on NumPy arrays. Any number of threads may call it at once."""

    def __init__(self, inference: Inference) -> None:
        frames = torch.ones(2, inference.frame_length, dtype=torch.complex64)
        self._layers = _Layers(inference, inference.prepare(frames))
        self._prepare = _traced(inference.network.backbone.views, inference.frame_length)

    def __call__(self, frames: Frames, output_count: int) -> list[Rows]:
        batch = torch.from_numpy(np.array(frames, np.complex64, order="C"))
        with torch.inference_mode():
            return self._layers(self._prepare(batch), output_count)


@cache
def _traced(views: Step, frame_length: int) -> Preparation:
    frames = torch.ones(2, frame_length, dtype=torch.complex64)
    return Preparation(*(traced(step, frames) for step in Preparation.of(views)))


class _Layers:
    """A session always runs its whole graph, so each kind of call gets one when it first comes."""

    def __init__(self, inference: Inference, example: tuple[Tensor, ...]) -> None:
        self._inputs = [f"input_{position}" for position in range(len(example))]
        folded = deepcopy(inference)
        fold_for_cpu(folded)
        graph = io.BytesIO()
        # By tracing, which takes a third of a second. The newer exporter fails on the LSTM.
        torch.onnx.export(
            folded,
            example,
            graph,  # type: ignore[arg-type]
            dynamo=False,
            opset_version=OPSET,
            input_names=self._inputs,
            output_names=OUTPUTS,
            dynamic_axes={name: {0: BATCH_AXIS} for name in (*self._inputs, *OUTPUTS)},
        )
        self._graph = onnx.utils.Extractor(onnx.load_from_string(graph.getvalue()))
        self._sessions: dict[tuple[int, bool], onnxruntime.InferenceSession] = {}
        self._starting = threading.Lock()

    def __call__(self, inputs: tuple[Tensor, ...], output_count: int) -> list[Rows]:
        kind = output_count, len(inputs[0]) == 1
        with self._starting:
            if kind not in self._sessions:
                self._sessions[kind] = self._start(*kind)
        feed = {name: each.numpy() for name, each in zip(self._inputs, inputs, strict=True)}
        return self._sessions[kind].run(None, feed)

    def _start(self, output_count: int, is_single_frame: bool) -> onnxruntime.InferenceSession:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = ERRORS_ONLY
        options.enable_mem_pattern = is_single_frame  # which is planned anew for each batch size
        if is_single_frame:  # a third of the graph only works out shapes, and now folds away
            options.add_free_dimension_override_by_name(BATCH_AXIS, 1)
        graph = self._graph.extract_model(self._inputs, OUTPUTS[:output_count])
        return onnxruntime.InferenceSession(
            graph.SerializeToString(), options, ["CPUExecutionProvider"]
        )
