"""Choosing where a network runs."""

import torch

from dycocl.errors import ModelError

# glibc gives freed memory back to the kernel, and faults it in again, until it has seen a block
# this large freed. One such block makes a batch's temporaries about twice as cheap.
LARGE_BLOCK_BYTES = 31 << 20


def prepare_device(name: str) -> torch.device:
    """`auto` (CUDA when present), `cpu`, `cuda` or `cuda:N`."""
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    if name == "cpu":
        torch.empty(LARGE_BLOCK_BYTES, dtype=torch.uint8)
        return torch.device(name)
    gpus = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    if ("cuda:0" if name == "cuda" else name) not in gpus:
        choices = ", ".join(("auto", "cpu", *gpus))
        raise ModelError(f"device {name!r} is not available; PyTorch here can use: {choices}")
    return torch.device(name)
