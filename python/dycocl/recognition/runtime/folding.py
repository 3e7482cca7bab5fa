"""Rearranging trained layers, in place, so that they give the same results in fewer steps."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import fuse_conv_bn_eval

from dycocl.model.layers import ConvolutionStack, TransformerBlock

MOST_FOLDED_HEADS = 2  # with more, folding would add multiplications


def fold_batch_norms(network: nn.Module) -> None:
    for stack in [each for each in network.modules() if isinstance(each, nn.Sequential)]:
        for position, (first, second) in enumerate(pairwise(list(stack))):
            if isinstance(first, nn.Conv2d) and isinstance(second, nn.BatchNorm2d):
                stack[position] = fuse_conv_bn_eval(first, second)
                stack[position + 1] = nn.Identity()


@torch.no_grad()
def fold_for_cpu(network: nn.Module) -> None:
    """Small layers spend much of their time on reordering memory. These forms need less of it."""
    for parent in list(network.modules()):
        if isinstance(parent, ConvolutionStack) and isinstance(first := parent[0], nn.Conv2d):
            parent[0] = _ChannelsAsRows(first)
        for name, child in parent.named_children():
            if isinstance(child, TransformerBlock) and child.heads <= MOST_FOLDED_HEADS:
                setattr(parent, name, _FoldedBlock(child))


class _ChannelsAsRows(nn.Module):
    """Reads [B, C, 1, T] as one image of height C, which ONNX Runtime can take as it lies."""

    def __init__(self, layer: nn.Conv2d) -> None:
        super().__init__()
        layer.weight = nn.Parameter(layer.weight.transpose(1, 2).contiguous())
        self.layer = layer

    def forward(self, image: Tensor) -> Tensor:
        return self.layer(image.reshape(-1, 1, self.layer.in_channels, image.shape[3]))


class _FoldedBlock(TransformerBlock):
    """The keys' weights move into the queries', and the values' into the output's.

    The tokens themselves then serve as every head's keys and values, and nothing is split by head.
    The keys' bias moves all of a query's scores alike, so the softmax cancels it.
    """

    def __init__(self, block: TransformerBlock) -> None:
        nn.Module.__init__(self)
        self.heads, self.dropout = block.heads, block.dropout
        self.attention_norm, self.mlp_norm = block.attention_norm, block.mlp_norm
        self.mlp = block.mlp
        projection, output = block.query_key_value, block.attention_output
        query, key, value = projection.weight.unflatten(0, (3, block.heads, -1))
        query_bias, _, value_bias = projection.bias.view(3, block.heads, -1, 1)
        to_keys = key.mT * key.shape[1] ** -0.5
        self.query_weight = nn.Parameter((to_keys @ query).flatten(0, 1))
        self.query_bias = nn.Parameter((to_keys @ query_bias).flatten())
        self.output_weight = nn.Parameter(output.weight @ torch.block_diag(*value))
        self.output_bias = nn.Parameter(output(value_bias.flatten()))

    def attend(self, rows: Tensor, group: int, bias: Tensor | None) -> Tensor:
        width = len(self.output_bias)
        tokens = rows.view(-1, group, width)
        queries = functional.linear(rows, self.query_weight, self.query_bias)
        scores = queries.view(-1, group * self.heads, width) @ tokens.transpose(1, 2)
        if bias is not None:
            scores = scores + bias.transpose(1, 2).flatten(1, 2)
        attended = (scores.softmax(-1) @ tokens).view(-1, self.heads * width)
        return functional.linear(attended, self.output_weight, self.output_bias)
