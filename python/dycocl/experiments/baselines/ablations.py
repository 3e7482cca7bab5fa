"""DyCo-CL with parts swapped for plainer ones, as in the paper's ablation table."""

from collections.abc import Collection

import torch
from torch import Tensor, nn

from dycocl.errors import RecipeError
from dycocl.experiments.baselines.image_resnets import resnet18_backbone
from dycocl.model.config import NetworkConfig
from dycocl.model.fusion import PriorEncoder
from dycocl.model.network import Network

ABLATIONS = ("resnet18-backbone", "concatenate-priors", "concatenate-tokens")
STANDARD_WIDTH = 128  # the token width at which ResNet-18 has its usual channels


def ablated(config: NetworkConfig, class_count: int, ablations: Collection[str]) -> Network:
    """Under one seed, the parts that stay start with the same weights as in the whole network."""
    if unknown := sorted(set(ablations) - set(ABLATIONS)):
        raise RecipeError(f"unknown ablation {unknown[0]!r}; choose from {', '.join(ABLATIONS)}")
    network = Network(config, class_count)
    if "resnet18-backbone" in ablations:
        backbone = resnet18_backbone(config.width / STANDARD_WIDTH)
        network.set_submodule("backbone", backbone)
        network.fusion.data_token = nn.Linear(backbone.feature_width, config.fusion_width)
    if "concatenate-priors" in ablations:
        _concatenate_streams(network.prior_encoder)
    if "concatenate-tokens" in ablations:
        inputs = network.prior_encoder.width + network.backbone.feature_width
        network.set_submodule("fusion", _Concatenation(inputs, config.fusion_width))
    return network


class _Concatenation(nn.Linear):
    """Two features side by side, mapped to the width that the heads read."""

    def forward(self, *features: Tensor) -> Tensor:
        return super().forward(torch.cat(features, dim=1))


class _EvenGate(nn.Module):
    """Equal scores, so that each stream has half of the weight in every frame."""

    def forward(self, streams: Tensor) -> Tensor:
        return streams.new_zeros(len(streams), 2)


def _concatenate_streams(encoder: PriorEncoder) -> None:
    """Without its gate, stage 1 is a linear layer on the two streams side by side.

    That layer is a sum of one linear map of each stream. The output layer is the temporal stream's
    map, and the spatial stream already ends in a free one of its own.
    """
    encoder.set_submodule("gate", _EvenGate())
