"""The layers that contrastive methods put on an encoder, and drop after pre-training."""

from torch import nn

from dycocl.model.classifier import Encoder
from dycocl.training.recipe import Pretraining


def hidden_layer(inputs: int, outputs: int) -> list[nn.Module]:
    return [nn.Linear(inputs, outputs, bias=False), nn.BatchNorm1d(outputs), nn.ReLU()]


def projection_head(encoder: Encoder, settings: Pretraining, depth: int) -> list[nn.Module]:
    """`depth` counts the hidden layers."""
    hidden, output = settings.projector_width, settings.projection_width
    layers = hidden_layer(encoder.feature_width, hidden)
    for _ in range(depth - 1):
        layers += hidden_layer(hidden, hidden)
    return [*layers, nn.Linear(hidden, output, bias=False), nn.BatchNorm1d(output, affine=False)]
