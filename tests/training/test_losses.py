import math

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from dycocl.training import losses

ONE = [[2, 1, 0, -1]]


@pytest.mark.parametrize(
    ("logits", "top_k", "plain", "adaptive"),
    [
        (ONE, 2, 1.543874, 0.660822),
        (ONE, 3, 1.324956, 0.658090),
        ([*ONE, [0.5, 0.4, -1, 0]], 3, 2.617337, 0.525922),
        ([[0, 0, 0, 0]], 2, 9.210340, 0.049512),
        ([[20, 0, 0, 0]], 2, 0, 0),
    ],
)
def test_fuzziness_matches_values_worked_from_the_paper(logits, top_k, plain, adaptive):
    logits = torch.tensor(logits, dtype=torch.float64)
    assert losses.plain_fuzziness(logits, top_k) == pytest.approx(plain, abs=1e-6)
    assert losses.adaptive_fuzziness(logits, top_k) == pytest.approx(adaptive, abs=1e-6)


@pytest.mark.parametrize(
    ("logits", "top_k", "expected"),
    [
        (ONE, 2, 1.761676),
        (ONE, 3, 1.322202),
        ([*ONE, [0.5, 0.4, -1, 0]], 3, 3841.8708),
        ([[0, 0, 0, 0]], 2, 103954.62),
        ([[20, 0, 0, 0]], 2, -0.002824),
    ],
)
def test_the_released_form_matches_values_worked_from_its_formula(logits, top_k, expected):
    logits = torch.tensor(logits, dtype=torch.float64)
    assert losses.released_fuzziness(logits, top_k) == pytest.approx(expected, rel=1e-6, abs=1e-6)


def test_the_rejected_penalties_run_from_a_tie_down_to_zero():
    tie, sure = torch.zeros(1, 4), torch.tensor([[80.0, 0, 0, 0]])
    assert losses.entropy_fuzziness(tie, 2) == pytest.approx(math.log(4))
    assert losses.l2_fuzziness(tie, 2) == pytest.approx(0.75)
    assert losses.entropy_fuzziness(sure, 2) + losses.l2_fuzziness(sure, 2) < 1e-6


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.floats(-80, 80), min_size=3, max_size=8), st.integers(2, 9))
def test_fuzziness_has_finite_gradients_and_falls_as_the_winner_gains(values, top_k):
    logits = torch.tensor([values], requires_grad=True)
    for fuzziness in losses.FUZZINESS.values():
        (gradient,) = torch.autograd.grad(fuzziness(logits, top_k), logits)
        assert gradient.isfinite().all()
    clearer = logits.detach().clone()
    clearer[0, clearer.argmax()] += 1
    before, after = (losses.plain_fuzziness(each, top_k) for each in (logits, clearer))
    assert -1e-5 <= after <= before + 1e-5


def test_info_nce_is_log_batch_for_equal_keys_and_zero_for_clear_ones():
    assert losses.info_nce(torch.ones(8, 8)) == pytest.approx(math.log(8))
    assert losses.info_nce(50 * torch.eye(8)) == pytest.approx(0)


def test_consistency_moves_only_the_adversarial_projection():
    clean = torch.tensor([[1.0, 0.0]], requires_grad=True)
    adversarial = torch.tensor([[1.0, 3**0.5]], requires_grad=True)
    loss = losses.semantic_consistency(clean, adversarial)
    loss.backward()
    assert loss.item() == pytest.approx(0.5)
    assert clean.grad is None and adversarial.grad.any()
