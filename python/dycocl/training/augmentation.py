"""The views of a frame that pre-training contrasts. Frames are complex [B, L], of unit power."""

import math
from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

from dycocl.simulation.waveform import phasor

# Over the frame's norm. The paper's absolute 1e-6 is lost to float32 rounding.
PROBE_SIZE = 1e-3


def rotate(frames: Tensor) -> Tensor:
    return frames * phasor(_uniform(frames, 0, 0.5))


def flip(frames: Tensor) -> Tensor:
    """Negate I, Q or both."""
    signs = frames.real.new_tensor(((-1, 1), (1, -1), (-1, -1)))
    chosen = signs[torch.randint(3, (len(frames), 1), device=frames.device)]
    return torch.view_as_complex(torch.view_as_real(frames) * chosen)


def shift_time(frames: Tensor) -> Tensor:
    count, length = frames.shape
    delay = torch.randint(1, length // 16 + 1, (count, 1), device=frames.device)
    return frames.gather(1, (torch.arange(length, device=frames.device) - delay) % length)


def add_noise(frames: Tensor) -> Tensor:
    return frames + _uniform(frames, 0.01, 0.04) * torch.randn_like(frames)


def shift_frequency(frames: Tensor) -> Tensor:
    """By up to one cycle a frame."""
    time = torch.arange(frames.shape[1], device=frames.device) / frames.shape[1]
    return frames * phasor(_uniform(frames, -1, 1) * time)


def change_gain(frames: Tensor) -> Tensor:
    return frames * _uniform(frames, 0.8, 1.2)


PHYSICAL_AUGMENTATIONS = (rotate, flip, shift_time, add_noise, shift_frequency, change_gain)


def weak_view(frames: Tensor) -> Tensor:
    """Apply each physical augmentation to a random half of the frames."""
    for augment in PHYSICAL_AUGMENTATIONS:
        frames = torch.where(_uniform(frames, 0, 1) < 0.5, augment(frames), frames)
    return frames


def strong_view(frames: Tensor) -> Tensor:
    """Any phase; and in half of the frames each: a mirrored spectrum, reversed time, more noise."""
    frames = frames * phasor(_uniform(frames, 0, 1))
    frames = torch.where(_uniform(frames, 0, 1) < 0.5, frames.conj(), frames)
    frames = torch.where(_uniform(frames, 0, 1) < 0.5, frames.flip(1), frames)
    noise = 10 ** (-_uniform(frames, 5, 35) / 20) * torch.randn_like(frames)
    return frames + (_uniform(frames, 0, 1) < 0.5) * noise


def adversarial_view(
    frames: Tensor,
    logits_of: Callable[[Tensor], Tensor],
    clean_logits: Tensor,
    radius: float,
    iterations: int,
) -> Tensor:
    """Move each frame by `radius` times its norm, the way that most changes its softmax.

    This is virtual adversarial augmentation: power iteration on the curvature of the divergence.
    """
    norm = math.sqrt(frames.shape[1])
    target = clean_logits.detach().log_softmax(-1)
    direction = functional.normalize(torch.randn_like(frames), dim=1)
    for _ in range(iterations):
        probe = (PROBE_SIZE * norm * direction).requires_grad_()
        moved = logits_of(frames + probe).log_softmax(-1)
        divergence = functional.kl_div(moved, target, reduction="sum", log_target=True)
        (gradient,) = torch.autograd.grad(divergence, probe)
        steepness = torch.linalg.vector_norm(gradient, dim=1, keepdim=True)
        direction = torch.where(steepness > 1e-12, gradient / steepness, direction)
    return frames + radius * norm * direction


def _uniform(frames: Tensor, low: float, high: float) -> Tensor:
    """One value a frame, [B, 1]."""
    return torch.empty(len(frames), 1, device=frames.device).uniform_(low, high)
