"""Run as a script, this trains a few steps; the test starts it alone and under torchrun."""

import os
import subprocess
import sys

import torch

from dycocl.model.config import compact
from dycocl.model.network import Network
from dycocl.simulation.generated import REPLICA
from dycocl.training import loop, ranks
from dycocl.training.data import Batches
from dycocl.training.finetuning import FuzzyClassification
from dycocl.training.pretraining import PRETRAINING_METHODS
from dycocl.training.recipe import Finetuning, Pretraining


def first_steps(device):
    """In float64, so that rounding cannot hide a small fault or mimic one."""
    stage = {"steps": 2, "batch_size": 8}

    def source(count, generator):
        frames, labels = REPLICA(16, generator)
        return frames.to(torch.complex128), labels

    source.frame_length = 128
    for name in (*PRETRAINING_METHODS, "fine-tuning"):
        torch.manual_seed(0)
        network = Network(compact(128), len(REPLICA.classes))
        if name in PRETRAINING_METHODS:
            settings = Pretraining(**stage, projector_width=16, projection_width=8)
            objective = PRETRAINING_METHODS[name](network.backbone, settings)
        else:
            settings = Finetuning(**stage, fuzzy_form="adaptive")
            objective = FuzzyClassification(network, settings)
        batches = Batches(source, settings.batch_size, 0, device)
        loop.fit(objective.double(), settings, batches, None, lambda **_: None, lambda _: None)
        gradients = {key: each.grad for key, each in objective.named_parameters()}
        yield name, (objective.state_dict(), gradients)


def test_two_processes_train_as_one_does(tmp_path):
    torchrun = ["-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"]
    environment = os.environ | {"OMP_NUM_THREADS": "1", "GLOO_SOCKET_IFNAME": "lo"}
    command = [sys.executable, *torchrun, "--nproc-per-node=2", __file__, tmp_path / "two"]
    subprocess.run(command, check=True, env=environment, timeout=300)
    two = torch.load(tmp_path / "two", weights_only=True)
    assert two.pop("ranks") == 2
    torch.testing.assert_close(two, dict(first_steps(torch.device("cpu"))), rtol=1e-5, atol=1e-7)


if __name__ == "__main__":
    with ranks.joined("cpu") as own_device:
        results = dict(first_steps(own_device), ranks=ranks.count())
        if ranks.is_first():
            torch.save(results, sys.argv[1])
