"""The networks of He et al. (2016): ResNet-50 on a frame as an image, and a 1-D ResNet-18."""

from collections.abc import Callable

from torch import nn

from dycocl.experiments.baselines.layers import (
    Apply,
    Baseline,
    Chain,
    Residual,
    convolution,
    iq_image,
    iq_series,
    scaled,
    with_linear_head,
)

STAGE_CHANNELS = (64, 128, 256, 512)
BRANCH_SCALE = 0.1  # at the start, so that a deep network learns as early as a shallow one

Branch = Callable[[int, int, int], list[nn.Module]]  # from inputs, stage channels and stride


def resnet50(frame_length: int, class_count: int, width: float) -> Baseline:
    """As in ResNet50-MoCo (Davaslioglu et al., 2023). It takes frames of any length."""
    entry = nn.Sequential(Apply(iq_image), _normed(1, scaled(64, width), (7, 7), stride=2))
    return with_linear_head(_backbone(entry, _bottleneck, 4, (3, 4, 6, 3), width), class_count)


def resnet18_backbone(width: float) -> Chain:
    entry = nn.Sequential(Apply(iq_series), _normed(2, scaled(64, width), (1, 7), stride=2))
    return _backbone(entry, _pair, 1, (2, 2, 2, 2), width)


def _backbone(
    entry: nn.Module, branch: Branch, expansion: int, depths: tuple[int, ...], width: float
) -> Chain:
    # Either entry leaves a single row.
    layers = [entry, nn.ReLU(inplace=True), nn.MaxPool2d((1, 3), stride=2, padding=(0, 1))]
    inputs = scaled(STAGE_CHANNELS[0], width)
    for stage, depth in enumerate(depths):
        channels = scaled(STAGE_CHANNELS[stage], width)
        outputs = expansion * channels
        for block in range(depth):
            stride = 2 if stage and not block else 1
            keeps_shape = stride == 1 and inputs == outputs
            shortcut = None if keeps_shape else _normed(inputs, outputs, (1, 1), stride)
            layers.append(Residual(*branch(inputs, channels, stride), shortcut=shortcut))
            inputs = outputs
    return Chain(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten(), feature_width=inputs)


def _bottleneck(inputs: int, channels: int, stride: int) -> list[nn.Module]:
    return [
        _normed(inputs, channels, (1, 1)),
        nn.ReLU(inplace=True),
        _normed(channels, channels, (3, 3), stride),
        nn.ReLU(inplace=True),
        _normed(channels, 4 * channels, (1, 1), scale=BRANCH_SCALE),
    ]


def _pair(inputs: int, channels: int, stride: int) -> list[nn.Module]:
    return [
        _normed(inputs, channels, (1, 3), stride),
        nn.ReLU(inplace=True),
        _normed(channels, channels, (1, 3), scale=BRANCH_SCALE),
    ]


def _normed(
    inputs: int, outputs: int, kernel: tuple[int, int], stride: int = 1, scale: float = 1.0
) -> nn.Sequential:
    norm = nn.BatchNorm2d(outputs)
    nn.init.constant_(norm.weight, scale)
    padding = (kernel[0] // 2, kernel[1] // 2)
    # The norm undoes the gain, and smaller weights turn faster.
    return nn.Sequential(
        convolution(inputs, outputs, kernel, padding, stride, bias=False, gain=0.5), norm
    )
