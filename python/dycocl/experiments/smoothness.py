"""How far an encoder's features move when a frame does: the DyCo-CL paper's theory, measured."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

from dycocl.training.augmentation import PROBE_SIZE

POWER_ITERATIONS = 10


def smoothness(encoder: Callable[[Tensor], Tensor], frames: Tensor) -> dict[str, float]:
    """Medians over unit-power frames [B, L] of the features' movement over the frame's.

    `lipschitz` is the local constant: the ratio in the steepest direction. `isotropic` is the ratio
    in a random one. The frame's movement is taken over its norm, and the features' over their
    spread among these frames, so that an encoder cannot look smooth by shrinking its output.
    """
    step = PROBE_SIZE * frames.shape[1] ** 0.5
    with torch.no_grad():
        features = encoder(frames)
    spread = (features - features.mean(0)).square().sum(1).mean().sqrt()
    direction, slopes = torch.randn_like(frames), []
    for _ in range(POWER_ITERATIONS + 1):
        probe = (step * functional.normalize(direction)).requires_grad_()
        distance = torch.linalg.vector_norm(encoder(frames + probe) - features, dim=1)
        (direction,) = torch.autograd.grad(distance.sum(), probe)
        slopes.append(distance.detach() / spread / PROBE_SIZE)
    isotropic, steepest = slopes[0], slopes[-1]
    return {
        "lipschitz": steepest.median().item(),
        "isotropic": isotropic.median().item(),
        "isotropic_share": (isotropic / steepest).nanmedian().item(),
    }
