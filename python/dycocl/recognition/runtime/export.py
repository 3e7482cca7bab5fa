"""Handing a model's layers to ONNX Runtime, which runs them without holding Python's lock."""

import io
import os
import threading
import warnings
from collections import deque

import torch

from dycocl.recognition.runtime.inference import Inference, Rows

# Its official builds report usage to their maker, unless this is set before they load.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

OUTPUTS = ["probabilities", "embeddings"]
OPSET = 20  # the first with GELU
ERRORS_ONLY = 3

_exporting = threading.Lock()  # the exporter keeps global state
_latest: deque[tuple[object, "Layers"]] = deque(maxlen=4)


def exported(inference: Inference) -> "Layers":
    """Blocks with the same weights, whatever they were taught, share one export."""
    with _exporting:
        if inference.identity not in dict(_latest):
            _latest.append((inference.identity, Layers(inference)))
        return dict(_latest)[inference.identity]


class Layers:
    """`Inference.forward` on NumPy arrays. Any number of threads may call it at once."""

    def __init__(self, inference: Inference) -> None:
        example = inference.prepare(torch.ones(1, inference.frame_length, dtype=torch.complex64))
        self._inputs = [f"input_{position}" for position in range(len(example))]
        graph = io.BytesIO()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            # By tracing, which takes a third of a second. The newer exporter fails on the LSTM.
            torch.onnx.export(
                inference,
                example,
                graph,  # type: ignore[arg-type]
                dynamo=False,
                opset_version=OPSET,
                input_names=self._inputs,
                output_names=OUTPUTS,
                dynamic_axes={name: {0: "frames"} for name in (*self._inputs, *OUTPUTS)},
            )
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = ERRORS_ONLY
        options.enable_mem_pattern = False  # which would be planned anew for each batch size
        self._session = onnxruntime.InferenceSession(
            graph.getvalue(), options, ["CPUExecutionProvider"]
        )
        self._only_what_is_asked = onnxruntime.RunOptions()
        self._only_what_is_asked.only_execute_path_to_fetches = True

    def __call__(self, inputs: tuple[torch.Tensor, ...], output_count: int) -> list[Rows]:
        feed = {name: each.numpy() for name, each in zip(self._inputs, inputs, strict=True)}
        return self._session.run(OUTPUTS[:output_count], feed, self._only_what_is_asked)
