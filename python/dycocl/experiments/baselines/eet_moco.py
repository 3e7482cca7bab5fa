"""An approximation of EET-MoCo (Chen et al., 2025): global attention over a few embedded tokens."""

from dycocl.experiments.baselines.layers import (
    STYLE,
    Apply,
    Baseline,
    Chain,
    Positions,
    iq_rows,
    mean_step,
    scaled,
    stem,
    transformer,
    with_linear_head,
)


def eet_moco(frame_length: int, class_count: int, width: float) -> Baseline:
    channels = scaled(128, width, STYLE.attention_heads)
    tokens = (frame_length // 4 + 1) // 3  # 11 from 128 samples
    backbone = Chain(
        Apply(iq_rows),
        stem(2, (scaled(16, width), 7, 2), (scaled(24, width), 5, 2), (channels, 4, 3)),
        Positions(tokens, channels),
        transformer(channels, depth=5),
        Apply(mean_step),
        feature_width=channels,
    )
    return with_linear_head(backbone, class_count)
