"""Optimisers and their learning-rate schedule."""

import math
from collections import defaultdict
from typing import Any

import torch
from torch import Tensor
from torch.optim import AdamW, Optimizer

from dycocl.training.objective import Objective
from dycocl.training.recipe import Stage

# Jordan et al., "Muon: an optimizer for hidden layers in neural networks", 2024.
NEWTON_SCHULZ_COEFFICIENTS = (3.4445, -4.7750, 2.0315)
NEWTON_SCHULZ_STEPS = 5
MUON_MOMENTUM = 0.95
ADAMW_UPDATE_RMS = 0.2


class Muon(Optimizer):
    """Momentum with orthogonalised updates, scaled so that AdamW's learning rates carry over.

    PyTorch's own refuses convolution kernels, and works in bfloat16, which most CPUs lack.
    """

    def __init__(self, groups: list[dict[str, Any]]) -> None:
        super().__init__(groups, {})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for weight in group["params"]:
                momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
                momentum.lerp_(weight.grad, 1 - MUON_MOMENTUM)
                update = orthogonalised(weight.grad.lerp(momentum, MUON_MOMENTUM).flatten(1))
                size = group["lr"] * ADAMW_UPDATE_RMS * math.sqrt(max(update.shape))
                weight.mul_(1 - group["lr"] * group["weight_decay"])
                weight.sub_(update.reshape(weight.shape), alpha=size)


def orthogonalised(matrix: Tensor) -> Tensor:
    """The matrix with its singular values moved close to 1."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    linear, cubic, quintic = NEWTON_SCHULZ_COEFFICIENTS
    matrix = matrix / (matrix.norm() + 1e-12)
    for _ in range(NEWTON_SCHULZ_STEPS):
        gram = matrix @ matrix.T
        matrix = matrix.addmm(
            gram.addmm(gram, gram, beta=cubic, alpha=quintic), matrix, beta=linear
        )
    return matrix


def make_optimisers(objective: Objective, stage: Stage) -> list[Optimizer]:
    """The stage's optimiser for the weight matrices; AdamW without decay for biases and norms."""
    matrices: dict[float, list[Tensor]] = defaultdict(list)
    others: dict[float, list[Tensor]] = defaultdict(list)
    for name, parameter in objective.named_parameters():
        if parameter.requires_grad:
            is_matrix = parameter.ndim > 1 and not name.endswith("bias")
            (matrices if is_matrix else others)[objective.rate_ratio(name)].append(parameter)

    def groups(by_ratio: dict[float, list[Tensor]], decay: float) -> list[dict[str, Any]]:
        return [
            {"params": parameters, "peak_lr": ratio * stage.learning_rate, "weight_decay": decay}
            for ratio, parameters in by_ratio.items()
        ]

    for_matrices = Muon if stage.optimiser == "muon" else AdamW
    return [
        for_matrices(groups(matrices, stage.weight_decay)),
        AdamW(groups(others, 0), fused=True),
    ]


def set_learning_rate(optimisers: list[Optimizer], stage: Stage, step: int) -> None:
    """A linear warm-up, then a cosine to zero."""
    progress = (step + 0.5) / stage.steps
    if progress < stage.warm_up:
        share = progress / stage.warm_up
    else:
        share = (1 + math.cos(math.pi * (progress - stage.warm_up) / (1 - stage.warm_up))) / 2
    for optimiser in optimisers:
        for group in optimiser.param_groups:
            group["lr"] = share * group["peak_lr"]
