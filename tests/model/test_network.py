import pytest
import torch

from dycocl.experiments.efficiency import multiply_accumulates
from dycocl.model.backbone import WindowBlock
from dycocl.model.config import compact, paper
from dycocl.model.network import Network, sharpened_log_probabilities

every_config = pytest.mark.parametrize(
    "config", [paper(128), paper(1024), compact(128), compact(1024)]
)


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def test_the_paper_size_matches_the_published_totals():
    network, frame = Network(paper(128), 11).eval(), torch.randn(1, 128, dtype=torch.complex64)
    assert sum(each.numel() for each in network.parameters()) == pytest.approx(1.443e6, rel=0.02)
    assert multiply_accumulates(network, frame) == pytest.approx(14.46e6, rel=0.02)


@every_config
@torch.no_grad()
def test_a_frame_gives_the_same_result_alone_and_at_any_gain(config):
    network = Network(config, 5).eval()
    frames = torch.randn(6, config.frame_length, dtype=torch.complex64)
    together = network(frames)
    assert together.shape == (6, 3, 5)
    for gain in (1e-30, 1e-3, 1.0, 32767.0, 1e30):
        torch.testing.assert_close(network(gain * frames[2:3]), together[2:3], atol=1e-4, rtol=0)


@every_config
def test_every_weight_gets_a_finite_gradient_even_from_flat_frames(config):
    network = Network(config, 5)
    frames = torch.randn(4, config.frame_length, dtype=torch.complex64)
    frames[0], frames[1] = 0, 1
    network(frames).square().sum().backward()
    for name, weights in network.named_parameters():
        assert weights.grad.isfinite().all() and weights.grad.any(), name


@torch.no_grad()
def test_attention_stays_within_its_window():
    block = WindowBlock(paper(128))
    tokens = torch.randn(1, 16, 128)
    moved = tokens.clone()
    moved[0, 7] = torch.randn(128)
    changed = (block(moved) != block(tokens)).any(-1)[0]
    assert changed.tolist() == [True] * 8 + [False] * 8


def test_the_heads_are_squared_summed_and_normalised():
    heads = torch.tensor([[[0.5, 0.5], [0.9, 0.1], [0.2, 0.8]]])
    expected = torch.tensor([[0.25 + 0.81 + 0.04, 0.25 + 0.01 + 0.64]]) / 2
    torch.testing.assert_close(sharpened_log_probabilities(heads.log()).exp(), expected)


def test_a_frame_length_that_the_windows_do_not_divide_is_refused():
    with pytest.raises(ValueError, match="multiple of 64"):
        paper(100)
