import numpy as np
import pytest
import torch

from dycocl.experiments import metrics
from dycocl.experiments.dataset import DataSet
from dycocl.experiments.smoothness import smoothness
from dycocl.model.priors import unit_power


def test_scores_match_a_table_worked_by_hand():
    labels, snr_db = [0, 0, 1, 1] * 2, [0] * 4 + [10] * 4
    data = DataSet.from_arrays("tiny", "ab", np.ones((8, 4)), labels, snr_db)
    answers = np.array([0, 0, 0, 0, 0, 0, 0, 1])
    f1 = np.mean([2 / 3, 0, 4 / 5, 2 / 3])
    assert metrics.accuracy_by_snr(answers, data) == {0: 0.5, 10: 0.75}
    assert metrics.scores(answers, data) == pytest.approx(
        {"accuracy": 0.625, "best_accuracy": 0.75, "f1": f1}
    )


def test_one_head_gives_its_own_softmax():
    data = DataSet.from_arrays("tiny", "ab", [[0, np.log(3)]], [0], [0])
    chances = metrics.probabilities(lambda frames: frames.real[:, None], data, torch.device("cpu"))
    np.testing.assert_allclose(chances, [[0.25, 0.75]], rtol=1e-6)


def test_ambiguity_is_a_lead_of_less_than_three_tenths():
    assert metrics.ambiguous_share(np.array([[0.1, 0.3, 0.6001], [0.59, 0.11, 0.3]])) == 0.5


@pytest.mark.parametrize(("factor", "below_db"), [(0.2, 14), (0.4, 8), (0.6, 4.4)])
def test_a_noise_factor_follows_the_frames_own_level(factor, below_db):
    torch.manual_seed(0)
    frames = torch.tensor([[1e-3], [50]]) * torch.randn(2, 20_000, dtype=torch.complex64)
    noise = metrics.with_noise(frames, factor) - frames
    ratio_db = 20 * (frames.norm(dim=1) / noise.norm(dim=1)).log10()
    assert ratio_db.tolist() == pytest.approx([below_db] * 2, abs=0.15)


def test_a_linear_encoders_constant_is_its_largest_singular_value_at_any_scale():
    torch.manual_seed(0)
    frames = unit_power(torch.randn(2000, 16, dtype=torch.complex64))
    gains = torch.tensor([4.0] + [1.0] * 15)
    # Features spread by |gains| / √2, and a frame's norm is 4.
    expected = 4 * 4 / (gains.norm().item() / 2**0.5)
    for scale in (1, 1e-3):
        measured = smoothness(lambda moved, scale=scale: scale * gains * moved.real, frames)
        assert measured["lipschitz"] == pytest.approx(expected, rel=0.03)
        assert measured["isotropic"] == pytest.approx(1, rel=0.15)
