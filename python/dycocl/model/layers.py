"""Building blocks that the backbone and the fusion share."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from dycocl.model.config import Convolution, NetworkConfig


def activation(config: NetworkConfig) -> nn.Module:
    return nn.GELU() if config.activation == "gelu" else nn.ReLU(inplace=True)


def perceptron(config: NetworkConfig, inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), activation(config), nn.Linear(hidden, outputs))


class ConvolutionStack(nn.Sequential):
    """Strided 1-D convolutions, each with batch norm: [B, C, T] to tokens [B, T / stride, C']."""

    def __init__(self, config: NetworkConfig, inputs: int, layers: tuple[Convolution, ...]) -> None:
        super().__init__()
        for channels, kernel, stride in layers:
            padding = (kernel - stride + 1) // 2
            # 2-D layers of height 1, because only they have fast channels-last kernels.
            self.append(
                nn.Conv2d(inputs, channels, (1, kernel), (1, stride), (0, padding), bias=False)
            )
            self.append(nn.BatchNorm2d(channels))
            self.append(activation(config))
            inputs = channels

    def forward(self, series: Tensor) -> Tensor:
        image = series.unsqueeze(2).contiguous(memory_format=torch.channels_last)
        return super().forward(image).flatten(2).transpose(1, 2)


class TransformerBlock(nn.Module):
    """Pre-norm self-attention and MLP over groups of tokens, [G, tokens, width]."""

    def __init__(
        self, config: NetworkConfig, width: int, mlp_width: int, dropout: float = 0.0
    ) -> None:
        super().__init__()
        self.heads = config.attention_heads
        self.attention_norm = nn.LayerNorm(width)
        self.query_key_value = nn.Linear(width, 3 * width)
        self.attention_output = nn.Linear(width, width)
        self.mlp_norm = nn.LayerNorm(width)
        self.mlp = perceptron(config, width, mlp_width, width)
        self.dropout = nn.Dropout(dropout)

    def forward(self, tokens: Tensor, bias: Tensor | None = None) -> Tensor:
        """`bias` [1, heads, tokens, tokens] is added to the attention scores."""
        group, width = tokens.shape[1:]
        rows = tokens.reshape(-1, width)  # a plain matrix, whose products take their bias along
        rows = rows + self.dropout(self.attend(self.attention_norm(rows), group, bias))
        return (rows + self.dropout(self.mlp(self.mlp_norm(rows)))).view(-1, group, width)

    def attend(self, rows: Tensor, group: int, bias: Tensor | None) -> Tensor:
        """[G * group, width] to the same shape."""
        head_width = self.attention_output.in_features // self.heads
        by_head = self.query_key_value(rows).view(-1, group, 3 * self.heads, head_width)
        query, key, value = by_head.transpose(1, 2).split(self.heads, dim=1)
        attended = functional.scaled_dot_product_attention(
            query, key, value, attn_mask=bias, scale=head_width**-0.5
        )
        return self.attention_output(attended.transpose(1, 2).reshape(-1, rows.shape[1]))
