"""Recording a run of PyTorch operations, to replay it in one call and without Python's lock."""

import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import torch
from torch import Tensor

Step = Callable[[Tensor], tuple[Tensor, ...]]


_tracer = threading.RLock()


@contextmanager
def tracing() -> Iterator[None]:
    """One thread at a time, since the exporter's state and the warnings' filters are global."""
    with _tracer, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # tracing is deprecated, and warns of sizes that it fixes
        yield


def traced(step: Step, example: Tensor) -> Step:
    """`step` must not branch on its input. Keep the result, since PyTorch never frees a trace."""
    with tracing():
        graph = torch.jit.trace(step, example, check_trace=False)

    def replay(values: Tensor) -> tuple[Tensor, ...]:
        # TorchScript's optimiser finds nothing here, and would hold up the first calls.
        with torch.inference_mode(), torch.jit.optimized_execution(False):
            return graph(values)

    return replay
