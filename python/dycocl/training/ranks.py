"""Several processes under `torchrun` that train as one would.

Every rank holds the whole batch and computes the whole loss, but runs the network on its own share
of the frames. So keys, batch statistics and gradients are all those of a single process.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any, TypeVar

import torch
from torch import Tensor, distributed
from torch.nn import functional
from torch.overrides import TorchFunctionMode

from dycocl.errors import DycoclError, RecipeError
from dycocl.model.device import prepare_device

LONGEST_WAIT = timedelta(hours=2)  # the first rank scores a large test set alone

Result = TypeVar("Result")


@contextmanager
def joined(device_name: str) -> Iterator[torch.device]:
    """Join the other ranks, if there are any, and give this one's device."""
    device = prepare_device(device_name)
    if "WORLD_SIZE" not in os.environ:
        yield device
        return
    if device.type == "cuda":
        device = prepare_device(f"cuda:{os.environ['LOCAL_RANK']}")
        torch.cuda.set_device(device)
    distributed.init_process_group(
        "nccl" if device.type == "cuda" else "gloo", timeout=LONGEST_WAIT
    )
    try:
        yield device
    finally:
        distributed.destroy_process_group()


def count() -> int:
    return distributed.get_world_size() if distributed.is_initialized() else 1


def is_first() -> bool:
    """Only the first rank reads and writes a run's files, so machines need share no disk."""
    return count() == 1 or distributed.get_rank() == 0


def from_first(produce: Callable[[], Result]) -> Result:
    """Call `produce` on the first rank, and give every rank its result, or its error."""
    results: list[Any] = [None]
    try:
        results[0] = produce() if is_first() else None
    except DycoclError as error:
        results[0] = error
    if count() > 1:
        distributed.broadcast_object_list(results)
    if isinstance(results[0], DycoclError):
        raise results[0]
    return results[0]


def own_share(batch: Tensor) -> Tensor:
    if len(batch) % count():
        raise RecipeError(f"a batch of {len(batch)} cannot be shared among {count()} processes")
    return batch.chunk(count())[distributed.get_rank()] if count() > 1 else batch


def gathered(share: Tensor) -> Tensor:
    """Every rank's share [b, ...] in order, [ranks * b, ...], with gradients flowing back."""
    if count() == 1:
        return share
    parts = [torch.zeros_like(share)] * count()
    parts[distributed.get_rank()] = share
    return _Sum.apply(torch.cat(parts))


def shared(network: Callable[[Tensor], Tensor], batch: Tensor) -> Tensor:
    """`network(batch)`, with the work divided among the ranks."""
    with batch_statistics():
        return gathered(network(own_share(batch)))


@contextmanager
def batch_statistics() -> Iterator[None]:
    """Within this, batch norm sees all ranks' frames. PyTorch's SyncBatchNorm needs GPUs."""
    if count() == 1:
        yield
    else:
        with _SharedBatchNorm():
            yield


def average_gradients(parameters: Iterable[Tensor]) -> None:
    if count() == 1:
        return
    gradients = [each.grad for each in parameters if each.grad is not None]
    mean = _Sum.apply(torch.cat([each.flatten() for each in gradients])) / count()
    for gradient, part in zip(
        gradients, mean.split([each.numel() for each in gradients]), strict=True
    ):
        gradient.copy_(part.view(gradient.shape))


class _Sum(torch.autograd.Function):
    """Over the ranks, both forwards and backwards."""

    @staticmethod
    def forward(context: Any, values: Tensor) -> Tensor:
        total = values.clone(memory_format=torch.contiguous_format)
        distributed.all_reduce(total)
        return total

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> Tensor:
        return _Sum.apply(*gradients)


class _SharedBatchNorm(TorchFunctionMode):
    def __torch_function__(
        self, function: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if function is functional.batch_norm and kwargs["training"]:
            return _batch_norm(*args, **kwargs)
        return function(*args, **(kwargs or {}))


def _batch_norm(
    values: Tensor,
    running_mean: Tensor | None,
    running_var: Tensor | None,
    weight: Tensor | None,
    bias: Tensor | None,
    training: bool,
    momentum: float,
    eps: float,
) -> Tensor:
    values = values.movedim(1, -1)
    rows = values.flatten(0, -2)
    mean = _Sum.apply(rows.mean(0)) / count()
    variance = _Sum.apply((rows - mean).square().mean(0)) / count()
    if running_mean is not None and running_var is not None:
        total = count() * len(rows)
        running_mean.lerp_(mean.detach(), momentum)
        running_var.lerp_(variance.detach() * total / (total - 1), momentum)
    values = (values - mean) * (variance + eps).rsqrt()
    if weight is not None and bias is not None:
        values = values * weight + bias
    return values.movedim(-1, 1)
