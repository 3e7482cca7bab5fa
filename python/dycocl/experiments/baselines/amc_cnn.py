"""The convolutional network of Tekbiyik et al. (2020)."""

from itertools import pairwise

from torch import nn

from dycocl.experiments.baselines.layers import (
    Apply,
    Baseline,
    Chain,
    dense,
    iq_image,
    same_convolution,
    scaled,
    with_linear_head,
)


def amc_cnn(frame_length: int, class_count: int, width: float) -> Baseline:
    channels = [scaled(count, width) for count in (256, 128, 64, 64)]
    hidden = scaled(128, width)
    positions = 2 * frame_length // 2 ** len(channels)
    backbone = Chain(
        Apply(iq_image),
        *(_block(inputs, outputs) for inputs, outputs in pairwise((1, *channels))),
        nn.Flatten(),
        dense(positions * channels[-1], hidden),
        nn.ReLU(),
        feature_width=hidden,
    )
    return with_linear_head(backbone, class_count)


def _block(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(
        same_convolution(inputs, outputs, (2, 8), gain=1),  # dropout gives back what ReLU takes
        nn.MaxPool2d((1, 2)),
        nn.ReLU(),  # after the pool: the same result from half the work
        nn.Dropout(0.5),
    )
