"""The two papers' loss terms. Each returns a mean over the batch."""

import math

import torch
from torch import Tensor
from torch.nn import functional

LEAST_CLARITY = 1e-4


def info_nce(similarities: Tensor) -> Tensor:
    """Query-to-key logits [B, B], in which each query's own key lies on the diagonal."""
    own_key = torch.arange(len(similarities), device=similarities.device)
    return functional.cross_entropy(similarities, own_key)


def own_key_share(similarities: Tensor) -> Tensor:
    """The share of those queries that are nearest to their own key."""
    return (similarities.diagonal() == similarities.amax(1)).float().mean()


def semantic_consistency(clean: Tensor, adversarial: Tensor) -> Tensor:
    """Pull adversarial projections [B, D] towards the clean ones, which stay where they are."""
    return 1 - functional.cosine_similarity(clean.detach(), adversarial).mean()


def plain_fuzziness(logits: Tensor, top_k: int) -> Tensor:
    """Fuzzy Regularization's Eq. 9, for logits [B, ..., C]."""
    return -_clarity(_top_probabilities(logits, top_k)).log().mean()


def adaptive_fuzziness(logits: Tensor, top_k: int) -> Tensor:
    """Its Eqs. 10-11: a log-normal penalty whose width follows the batch's entropy."""
    top = _top_probabilities(logits, top_k)
    sigma = torch.special.entr(top.detach()).sum(-1).mean(0) / math.log(logits.shape[-1])
    clarity = _clarity(top)
    density = sigma / (clarity * math.sqrt(math.tau))
    return (density * torch.exp(-(sigma * clarity.log()).square() / 2)).mean()


FUZZINESS = {"plain": plain_fuzziness, "adaptive": adaptive_fuzziness}


def _top_probabilities(logits: Tensor, top_k: int) -> Tensor:
    return logits.softmax(-1).topk(min(top_k, logits.shape[-1])).values


def _clarity(top: Tensor) -> Tensor:
    """0 when the top k probabilities tie, 1 when one of them has everything."""
    spread = (top - top.mean(-1, keepdim=True)).square().sum(-1)
    return (spread / (top.sum(-1).square() * (1 - 1 / top.shape[-1]))).clamp_min(LEAST_CLARITY)
