import pytest
import torch

from dycocl.training import augmentation


@pytest.fixture
def frames():
    torch.manual_seed(0)
    return torch.polar(torch.ones(400, 128), 6.3 * torch.rand(400, 128))


def spans(values, low, high):
    margin = (high - low) / 20
    return low - 1e-4 <= values.min() < low + margin and high - margin < values.max() <= high + 1e-4


def test_each_physical_augmentation_covers_the_papers_range(frames):
    assert spans((augmentation.rotate(frames) / frames).angle(), 0, torch.pi)
    assert spans((augmentation.change_gain(frames) / frames).real, 0.8, 1.2)
    turn = augmentation.shift_frequency(frames) / frames
    assert spans(turn[:, 1].angle() * 128 / (2 * torch.pi), -1, 1)
    assert (augmentation.add_noise(frames) - frames).std(1).mean() == pytest.approx(0.025, rel=0.05)
    signs = torch.view_as_real(augmentation.flip(frames)) / torch.view_as_real(frames)
    assert signs.flatten(0, 1).unique(dim=0).tolist() == [[-1, -1], [-1, 1], [1, -1]]
    delays = (augmentation.shift_time(frames) == frames[:, :1]).int().argmax(1)
    assert delays.unique().tolist() == list(range(1, 9))


def test_the_weak_view_spares_one_frame_in_64(frames):
    many = frames.repeat(16, 1)
    spared = (augmentation.weak_view(many) == many).all(1).float().mean()
    assert spared == pytest.approx(1 / 64, rel=0.3)


def test_the_adversarial_view_moves_along_the_one_direction_that_matters(frames):
    sensitive = torch.randn(128, dtype=torch.complex64)
    sensitive /= sensitive.norm()

    def logits_of(batch):
        return (batch @ sensitive.conj()).real[:, None] * torch.tensor([1.0, -1.0])

    step = augmentation.adversarial_view(frames, logits_of, logits_of(frames), 0.0265, 1) - frames
    torch.testing.assert_close(step.norm(dim=1), torch.full((400,), 0.3), atol=1e-3, rtol=0)
    assert ((step @ sensitive.conj()).real.abs() > 0.299).float().mean() > 0.95


def test_without_a_gradient_the_step_keeps_its_size(frames):
    moved = augmentation.adversarial_view(frames, lambda x: 0 * x.real, 0 * frames.real, 0.1, 2)
    assert (moved - frames).norm(dim=1).tolist() == pytest.approx([0.1 * 128**0.5] * 400, rel=1e-3)
