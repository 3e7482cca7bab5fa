import copy
import math
from itertools import combinations

import numpy as np
import pytest
import torch
from torch.nn import functional

from dycocl.errors import RecipeError
from dycocl.experiments.baselines import APPROXIMATIONS, BASELINES
from dycocl.experiments.baselines.ablations import ABLATIONS, ablated
from dycocl.experiments.baselines.cmssan import supervised_contrast
from dycocl.model.config import compact, paper
from dycocl.model.network import Network

CLASS_COUNTS = {128: 11, 1024: 24}


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def size(module):
    return sum(parameter.numel() for parameter in module.parameters())


def noise(count, length=128):
    return torch.randn(count, length, dtype=torch.complex64)


def loss_of(network, frames, labels, progress=0.5):
    logits, own_loss, own_share = network.supervise(frames, labels, progress)
    classification = sum(functional.cross_entropy(head, labels) for head in logits.unbind(1))
    return (1 - own_share) * classification + own_share * own_loss


@pytest.mark.parametrize(
    ("name", "length", "published"),
    [
        ("resnet", 128, 82_411),
        ("resnet", 1024, 164_184),
        ("daelstm", 128, 14_989),
        ("mcldnn", 128, 406_199),
        ("threestream", 128, 206_987),
        ("fea-t", 1024, 342_168),
        ("amc-cnn", 128, 858_123),
        ("resnet50", 128, 23_524_299),
        ("sscl-amc", 128, 1_515_000),
        ("eet-moco", 128, 1_005_000),
        ("cmssan", 128, 123_000),
        ("apfs", 128, 1_090_000),
    ],
)
def test_full_width_is_the_published_size(name, length, published):
    network = BASELINES[name](length, CLASS_COUNTS[length], 1.0)
    assert size(network) == pytest.approx(published, rel=0.015 if name in APPROXIMATIONS else 0)


@pytest.mark.parametrize("length", CLASS_COUNTS)
@pytest.mark.parametrize("name", BASELINES)
def test_a_frame_is_judged_the_same_alone_in_any_batch_and_at_any_gain(name, length):
    network = BASELINES[name](length, CLASS_COUNTS[length], 0.2).eval()
    frames = noise(4, length)
    frames[3] = 0
    with torch.no_grad():
        together = network(frames)
        alone = network(frames[1:2])
        among_others = network(torch.cat((1e4 * noise(2, length), frames[1:2] / 1024)))
        assert network.backbone(frames).shape == (4, network.backbone.feature_width)
    assert together.shape == (4, 3 if name == "sscl-amc" else 1, CLASS_COUNTS[length])
    assert together.isfinite().all()
    assert not torch.allclose(together[0], together[1], atol=1e-5, rtol=0)
    torch.testing.assert_close(alone[0], together[1])
    torch.testing.assert_close(among_others[2], together[1])


@pytest.mark.parametrize("name", BASELINES)
def test_training_reaches_every_weight(name):
    network = copy.deepcopy(BASELINES[name](128, 3, 0.1))  # as a key encoder is made
    loss_of(network, noise(6), torch.arange(6) % 3).backward()
    for parameter_name, parameter in network.named_parameters():
        assert parameter.is_contiguous(), parameter_name
        assert parameter.grad.isfinite().all() and parameter.grad.any(), parameter_name


@pytest.mark.parametrize("name", ["resnet50", "sscl-amc", "eet-moco", "apfs"])
def test_pre_trained_backbones_pass_a_gradient_to_the_frames(name):
    frames = noise(3).requires_grad_()
    features = BASELINES[name](128, 3, 0.1).backbone(frames)
    (gradient,) = torch.autograd.grad(features, frames, torch.randn_like(features))
    assert gradient.isfinite().all() and gradient.any(1).all()


@pytest.mark.parametrize("name", BASELINES)
def test_a_few_steps_tell_a_carrier_from_noise(name):
    def examples(count):
        labels = torch.arange(count) % 2
        return noise(count) + 10 * labels[:, None], labels

    network = BASELINES[name](128, 2, 0.1)
    optimiser = torch.optim.AdamW(network.parameters(), 3e-3, fused=True)
    for _ in range(20):
        optimiser.zero_grad()
        loss_of(network, *examples(8)).backward()
        optimiser.step()
    frames, labels = examples(40)
    with torch.no_grad():
        assert (network(frames).mean(1).argmax(1) == labels).float().mean() >= 0.9


def test_daelstm_sees_a_masked_frame_and_restores_the_clean_one():
    network = BASELINES["daelstm"](128, 3, 1.0)
    for parameter in network.decoder.parameters():
        parameter.data.zero_()
    seen = []
    network.backbone.recurrence.register_forward_pre_hook(lambda _, inputs: seen.extend(inputs))
    frames = torch.full((50, 128), 7j, dtype=torch.complex64)
    _, own_loss, own_share = network.supervise(frames, torch.zeros(50).long(), 0.0)
    assert (seen[0] == 0).all(-1).float().mean() == pytest.approx(0.1, abs=0.02)
    # An amplitude of unit norm and a phase of half a pi, against a reconstruction of zero.
    assert own_loss.item() == pytest.approx((1 / 128 + 0.5**2) / 2)
    assert own_share == 0.9


def test_supervised_contrast_follows_its_definition():
    features, labels = torch.randn(6, 5), [0, 1, 0, 0, 2, 1]
    directions = features.numpy() / np.linalg.norm(features.numpy(), axis=1, keepdims=True)
    affinity = np.exp(directions @ directions.T / 0.1) * (1 - np.eye(6))
    classmates = {0: [2, 3], 1: [5], 2: [0, 3], 3: [0, 2], 5: [1]}
    losses = [-np.log(affinity[i, js] / affinity[i].sum()).mean() for i, js in classmates.items()]
    loss = supervised_contrast(features, torch.tensor(labels))
    assert loss.item() == pytest.approx(np.mean(losses), rel=1e-5)


@pytest.mark.parametrize("count", [1, 4])
def test_frames_without_classmates_cost_nothing(count):
    features = torch.randn(count, 5, requires_grad=True)
    loss = supervised_contrast(features, torch.arange(count))
    loss.backward()
    assert loss == 0 and not features.grad.any()


def test_cmssan_moves_from_contrast_to_classification():
    network = BASELINES["cmssan"](128, 2, 0.1)
    shares = [network.supervise(noise(4), torch.arange(4) % 2, at).own_share for at in (0, 0.75, 1)]
    assert shares == [1, 0.25, 0]


@pytest.mark.parametrize(
    "ablations", [chosen for count in range(4) for chosen in combinations(ABLATIONS, count)]
)
def test_ablations_combine_and_leave_the_rest_as_it_was(ablations):
    whole = Network(compact(128), 5).state_dict()
    torch.manual_seed(0)
    network = ablated(compact(128), 5, ablations)
    swapped = {
        "resnet18-backbone": ("backbone.", "fusion.data_token."),
        "concatenate-priors": ("prior_encoder.gate.",),
        "concatenate-tokens": ("fusion.",),
    }
    gone = tuple(prefix for ablation in ablations for prefix in swapped[ablation])
    weights = network.state_dict()
    for name, value in whole.items():
        if not name.startswith(gone):
            assert torch.equal(weights[name], value), name
        elif not name.startswith("fusion.data_token."):
            assert name not in weights
    loss_of(network, noise(4), torch.arange(4)).backward()
    assert all(parameter.grad is not None for parameter in network.parameters())


def test_the_resnet18_backbone_is_the_standard_one_at_the_papers_width():
    stem = 2 * 64 * 7 + 2 * 64
    first_stage = 4 * (3 * 64 * 64 + 2 * 64)
    later_stages = sum(3 * c * c // 2 + 9 * c * c + c * c // 2 + 10 * c for c in (128, 256, 512))
    backbone = ablated(paper(128), 11, ["resnet18-backbone"]).backbone
    assert (size(backbone), backbone.feature_width) == (stem + first_stage + later_stages, 512)
    narrow = ablated(compact(128), 11, ["resnet18-backbone"]).backbone
    assert narrow.feature_width == math.ceil(512 * compact(128).width / 128)


def test_stage_one_without_its_gate_is_a_linear_layer_on_the_joined_streams():
    encoder = ablated(compact(128), 5, ["concatenate-priors"]).prior_encoder
    joined = []
    encoder.gate.register_forward_pre_hook(lambda _, inputs: joined.extend(inputs))
    output = encoder(torch.rand(3, 2, 128))
    weight = encoder.output.weight.repeat(1, 2) / 2
    torch.testing.assert_close(output, functional.linear(joined[0], weight, encoder.output.bias))


def test_an_unknown_ablation_is_refused():
    with pytest.raises(RecipeError, match=r"'resnet18'.*resnet18-backbone"):
        ablated(compact(128), 5, ["resnet18"])
