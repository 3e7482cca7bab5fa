"""What a network costs: the columns of the DyCo-CL paper's efficiency table."""

import torch
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils.benchmark import Timer
from torch.utils.flop_counter import FlopCounterMode

BATCH_FRAMES = {"cpu": 256, "cuda": 4096}
TIMED_S = 1.0


def multiply_accumulates(network: nn.Module, frame: Tensor) -> int:
    """For one frame [1, L]."""
    # The counter sees only unfused attention and LSTM kernels.
    with (
        sdpa_kernel(SDPBackend.MATH),
        torch.backends.mkldnn.flags(enabled=False, allow_tf32=None),
        torch.backends.cudnn.flags(enabled=False),
        FlopCounterMode(display=False) as counter,
    ):
        network(frame)
    return counter.get_total_flops() // 2


def efficiency(network: nn.Module, frame_length: int, device: torch.device) -> dict[str, float]:
    """Eager float32, as every baseline is. `bench` times the product's own engine."""
    frames = torch.randn(BATCH_FRAMES[device.type], frame_length, dtype=torch.complex64).to(device)

    @torch.inference_mode()
    def seconds(batch: Tensor) -> float:
        names = {"network": network, "batch": batch}
        timer = Timer("network(batch)", globals=names, num_threads=torch.get_num_threads())
        return timer.blocked_autorange(min_run_time=TIMED_S).median

    return {
        "parameters": sum(weights.numel() for weights in network.parameters()),
        "multiply_accumulates": multiply_accumulates(network, frames[:1]),
        "storage_mb": sum(tensor.nbytes for tensor in network.state_dict().values()) / 1e6,
        "latency_ms": 1e3 * seconds(frames[:1]),
        "frames_per_s": len(frames) / seconds(frames),
    }
