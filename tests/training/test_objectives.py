import copy

import pytest
import torch
from torch.nn import functional

from dycocl.model.config import compact, paper
from dycocl.model.network import Network
from dycocl.model.projector import Projector
from dycocl.simulation.simulator import Batch
from dycocl.training.calibration import calibrate, calibration_error
from dycocl.training.embedding import StretchContrast
from dycocl.training.finetuning import FuzzyClassification
from dycocl.training.halves import HalvesContrast
from dycocl.training.optimisers import orthogonalised
from dycocl.training.pretraining import DynamicConsistency
from dycocl.training.recipe import Finetuning, Pretraining


@pytest.fixture
def batch():
    torch.manual_seed(0)
    return Batch(torch.randn(16, 128, dtype=torch.complex64), torch.randint(5, (16,)))


@pytest.mark.parametrize("size", [paper, compact])
def test_the_probe_leaves_no_trace_and_keys_get_no_gradient(batch, size):
    method = DynamicConsistency(Network(size(128), 5).backbone, Pretraining(steps=1))
    loss, _ = method(batch)
    assert all(each.grad is None for each in method.parameters())
    assert method.query_encoder[0].stem[1].num_batches_tracked == 1
    loss.backward()
    assert all(each.grad.isfinite().all() for each in method.query_encoder.parameters())
    assert all(each.grad is None for each in method.key_encoder.parameters())


@pytest.mark.parametrize(("progress", "pull"), [(0, 0.01), (0.5, 0.005), (1, 0)])
@torch.no_grad()
def test_the_key_encoder_follows_ever_more_slowly(progress, pull):
    method = DynamicConsistency(Network(compact(128), 5).backbone, Pretraining(steps=1))
    key, query = method.key_encoder[1].weight.zero_(), method.query_encoder[1].weight.fill_(1)
    method.after_step(progress)
    torch.testing.assert_close(key, pull * query)


def test_the_fuzzy_term_starts_at_a_hundredth_of_the_heads_cross_entropy(batch):
    network = Network(compact(128), 5)
    method = FuzzyClassification(network, Finetuning(steps=1, augment=False))
    heads = [
        functional.cross_entropy(each, batch.labels) for each in network(batch.frames).unbind(1)
    ]
    assert method(batch)[0].item() == pytest.approx(1.01 * sum(heads).item() / 3)
    weight = method.fuzzy_weight.clone()
    method(Batch(batch.frames[:8], batch.labels[:8]))
    assert method.fuzzy_weight == weight


def test_training_the_projector_leaves_the_network_as_it_was(batch):
    network = Network(compact(128), 5)
    before = copy.deepcopy(network.state_dict())
    method = StretchContrast(network, Projector(network)).train()
    method(Batch(batch.frames.view(8, 2, 128), batch.labels[:8]))[0].backward()
    torch.testing.assert_close(network.state_dict(), before, atol=0, rtol=0)
    assert all(each.grad is None for each in network.parameters())
    assert all(each.grad is not None for each in method.projector.parameters())


def test_calibration_finds_the_temperature_that_made_the_labels():
    torch.manual_seed(0)
    true_logits = 2 * torch.randn(30_000, 3)
    labels = torch.multinomial(true_logits.softmax(1), 1)[:, 0]
    calibration = calibrate(3 * true_logits, labels, ("noise", "a", "b"))
    assert calibration.temperature == pytest.approx(3, rel=0.03)
    false_claims = true_logits.softmax(1)[labels == 0, 1] > calibration.noise_guards["a"]
    assert 0.0005 < false_claims.float().mean() < 0.003
    assert calibration_error(true_logits.softmax(1), labels) < 0.01
    assert calibration_error((3 * true_logits).softmax(1), labels) > 0.1


@pytest.mark.parametrize("shape", [(8, 30), (30, 8)])
def test_muon_brings_every_singular_value_near_one(shape):
    torch.manual_seed(0)
    singular = torch.linalg.svdvals(orthogonalised(1e-3 * torch.randn(shape)))
    assert singular.min() > 0.6 and singular.max() < 1.25


def test_halves_learn_to_pair_what_only_they_share():
    """Each frame is a tone of its own, with a phase that tells nothing."""
    torch.manual_seed(0)
    cycles = torch.linspace(0.02, 0.45, 16)[:, None] * torch.arange(128)
    tones = Batch(torch.exp(2j * torch.pi * cycles), torch.zeros(16))
    method = HalvesContrast(Network(compact(128), 5).backbone, Pretraining(steps=1))
    optimiser = torch.optim.Adam(method.parameters(), 2e-3)
    for _ in range(40):
        optimiser.zero_grad()
        method(tones)[0].backward()
        optimiser.step()
    similarity = method.embed(tones.frames) @ method.embed(1j * tones.frames.conj()).T
    assert (similarity.argmax(1) == torch.arange(16)).float().mean() > 0.8
