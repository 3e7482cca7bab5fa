import copy

import numpy as np
import pytest
import torch
from sklearn.linear_model import LogisticRegression

from dycocl.errors import DataError, ModelError
from dycocl.experiments import adaptation
from dycocl.experiments.adaptation import Adapted, feature_reader
from dycocl.experiments.dataset import DataSet
from dycocl.experiments.evaluation import evaluate
from dycocl.experiments.opening import open_data
from dycocl.experiments.radioml import load_radioml
from dycocl.model.file import load_model
from dycocl.model.shipped import find_model

CPU = torch.device("cpu")


def clusters(count, seed):
    """Three classes, whose frames' real parts lie around three corners."""
    random = np.random.default_rng(seed)
    labels = np.arange(count) % 3
    frames = 2 * np.eye(3, 8)[labels] + random.normal(size=(count, 8))
    return DataSet.from_arrays("clusters", "abc", frames, labels, np.zeros(count))


def chances(classifier, data):
    return classifier(torch.from_numpy(data.frames(range(len(data)))))[:, 0].softmax(1).numpy()


def believing(order):
    """A reader whose beliefs are the true posterior, with the classes in that order."""
    return lambda frames: torch.cat(((2 * frames.real[:, order]).log_softmax(1), frames.real), 1)


def test_without_beliefs_it_is_logistic_regression(monkeypatch):
    monkeypatch.setattr(adaptation, "PENALTIES", (0.5,))
    shots, test = clusters(60, 0), clusters(100, 1)
    seen, unseen = (data.frames(range(len(data))).real for data in (shots, test))
    centre, size = seen.mean(0), np.sqrt(seen.var(0).sum())
    inputs = [np.c_[(each - centre) / size, np.ones(len(each))] for each in (seen, unseen)]
    reference = LogisticRegression(C=2, fit_intercept=False, tol=1e-8).fit(inputs[0], shots.labels)
    adapted = Adapted(feature_reader(torch.real, 3), shots, CPU)
    np.testing.assert_allclose(
        chances(adapted, test), reference.predict_proba(inputs[1]), atol=2e-3
    )


@pytest.mark.parametrize(("order", "loss"), [([0, 1, 2], 0.01), ([1, 2, 0], 0.08)])
def test_right_beliefs_are_kept_and_wrong_ones_are_overturned(order, loss):
    test = clusters(3000, 1)
    best = (test.frames(range(3000)).real[:, :3].argmax(1) == test.labels).mean()
    adapted = Adapted(believing(order), clusters(90, 0), CPU)
    assert (chances(adapted, test).argmax(1) == test.labels).mean() > best - loss


@pytest.fixture(scope="module")
def model():
    return load_model(find_model("replica-128"))


def test_one_shot_on_genuine_frames_changes_no_weight(model, real_data):
    before = copy.deepcopy(model.network.state_dict())
    data = load_radioml(real_data / "radioml" / "rml2016_10b.npz")
    result = evaluate(model, data, 1, range(2), CPU)
    assert result["accuracy"] > 0.62 and result["tested_frames"] == 1800
    torch.testing.assert_close(model.network.state_dict(), before, atol=0, rtol=0)


def test_nothing_left_to_test_and_a_wrong_length_are_named(model):
    with pytest.raises(DataError, match="leave no frame"):
        evaluate(model, open_data("replica", 2), 2, range(1), CPU)
    with pytest.raises(ModelError, match="frames of 128"):
        evaluate(model, clusters(9, 0), 1, range(1), CPU)
