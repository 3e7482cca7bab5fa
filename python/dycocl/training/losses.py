"""The two papers' loss terms. Each returns a mean over the batch."""

import math

import torch
from torch import Tensor
from torch.nn import functional

LEAST_CLARITY = 1e-4
RELEASED_OFFSET = 0.01


def info_nce(similarities: Tensor) -> Tensor:
    """Query-to-key logits [B, B], in which each query's own key lies on the diagonal."""
    own_key = torch.arange(len(similarities), device=similarities.device)
    return functional.cross_entropy(similarities, own_key)


def own_key_share(similarities: Tensor) -> Tensor:
    """The share of those queries that are nearest to their own key."""
    return (similarities.diagonal() == similarities.amax(1)).float().mean()


def mutual_info_nce(first: Tensor, second: Tensor, temperature: float) -> tuple[Tensor, Tensor]:
    """InfoNCE both ways between unit vectors [B, D], and the share that found their partner."""
    logits = first @ second.T / temperature
    return (info_nce(logits) + info_nce(logits.T)) / 2, own_key_share(logits)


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


def entropy_fuzziness(logits: Tensor, top_k: int) -> Tensor:
    """Its Eq. 7, which it rejects: the entropy over all classes."""
    return -(logits.softmax(-1) * logits.log_softmax(-1)).sum(-1).mean()


def l2_fuzziness(logits: Tensor, top_k: int) -> Tensor:
    """Its Eq. 8, which it rejects too, shifted so that a sure answer costs nothing."""
    return 1 - logits.softmax(-1).square().sum(-1).mean()


def released_fuzziness(logits: Tensor, top_k: int) -> Tensor:
    """What the authors' code computes. One sum runs over the batch, which makes it an entropy."""
    top, chances = _top_probabilities(logits, top_k), logits.softmax(-1)
    entropy = -(chances * (chances + RELEASED_OFFSET).log()).sum(-1).mean(0)
    entropy = entropy / math.log(logits.shape[-1])
    mass = top.sum(-1)
    span = mass.sum(0).square() - mass.square() / top.shape[-1]
    spread = _spread(top)
    scale = entropy / (math.sqrt(math.tau) * (spread + RELEASED_OFFSET) / span + RELEASED_OFFSET)
    exponent = (entropy * (spread / span + RELEASED_OFFSET).log()).square() / 2
    return (scale * torch.exp(exponent + RELEASED_OFFSET)).mean()


FUZZINESS = {
    "plain": plain_fuzziness,
    "adaptive": adaptive_fuzziness,
    "entropy": entropy_fuzziness,
    "l2": l2_fuzziness,
    "released": released_fuzziness,
}


def _top_probabilities(logits: Tensor, top_k: int) -> Tensor:
    return logits.softmax(-1).topk(min(top_k, logits.shape[-1])).values


def _spread(top: Tensor) -> Tensor:
    return (top - top.mean(-1, keepdim=True)).square().sum(-1)


def _clarity(top: Tensor) -> Tensor:
    """0 when the top k probabilities tie, 1 when one of them has everything."""
    greatest = top.sum(-1).square() * (1 - 1 / top.shape[-1])
    return (_spread(top) / greatest).clamp_min(LEAST_CLARITY)
