"""An approximation of SSCL-AMC (Cai et al., 2025): a Transformer, an LSTM and heads that vote."""

from dycocl.experiments.baselines.layers import (
    STYLE,
    Apply,
    Baseline,
    Chain,
    Recurrence,
    iq_rows,
    mean_step,
    scaled,
    stem,
    transformer,
)
from dycocl.model.layers import perceptron

VOTERS = 3


def sscl_amc(frame_length: int, class_count: int, width: float) -> Baseline:
    channels, units = scaled(128, width, STYLE.attention_heads), scaled(296, width)
    backbone = Chain(
        Apply(iq_rows),
        stem(2, (scaled(32, width), 7, 2), (channels, 5, 2)),
        transformer(channels, depth=3),
        Recurrence(channels, units, layers=1, memory=4),  # the mean below does the remembering
        Apply(mean_step),
        feature_width=units,
    )
    heads = (perceptron(STYLE, units, scaled(424, width), class_count) for _ in range(VOTERS))
    return Baseline(backbone, *heads)
