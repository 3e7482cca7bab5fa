from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import torch

from dycocl.errors import RecipeError
from dycocl.model.file import save_model
from dycocl.recognition.band_monitor import BandMonitor
from dycocl.recognition.frame_classifier import FrameClassifier
from dycocl.training import site
from dycocl.training.pipeline import run_recipe
from dycocl.training.recipe import load_recipe
from dycocl.tuning import Tuning

RECIPE = (Path(__file__).parents[2] / "recipes" / "site.yaml").read_text()


def bursts(signals, order, offset, seed):
    """Two bursts in a mostly idle capture; the first is samples 20,480 to 40,960."""
    samples = signals.noise(150_000, 0.02, seed)
    for start in (20_480, 110_000):
        mixer = np.exp(2j * np.pi * offset * np.arange(20_480))
        samples[start : start + 20_480] += signals.psk(order, 20_480, 10, seed + start) * mixer
    return samples


def train(folder):
    quick = RECIPE.replace("steps: 60", "steps: 2").replace("steps: 400", "steps: 80")
    (folder / "site.yaml").write_text(quick)
    return run_recipe(load_recipe(folder / "site.yaml"), folder / "checkpoint", torch.device("cpu"))


def test_a_folder_of_captures_gives_a_model_with_its_classes(signals, tmp_path, monkeypatch):
    monkeypatch.setattr(site, "SIMULATED_FRAMES", 600)
    for name, order in (("drone", 4), ("beacon", 2), ("", 8)):
        (tmp_path / "captures" / name).mkdir(parents=True, exist_ok=True)
        bursts(signals, order, 0.1, 0).tofile(tmp_path / "captures" / name / "a_1M_100k.cf32")
    model = train(tmp_path)
    assert model.description.classes == ("noise", "beacon", "drone", "unknown")
    assert model.description.recipe["captures"] == "captures"
    save_model(model, tmp_path / "model")
    (tmp_path / "captures" / "drone").rename(tmp_path / "captures" / "aircraft")
    with pytest.raises(RecipeError, match="other captures"):
        train(tmp_path)

    for name, order in (("drone", 4), ("beacon", 2)):
        fresh = bursts(signals, order, -0.05, 1)
        answers = [a.modulation for a in FrameClassifier(model=tmp_path / "model").process(fresh)]
        assert Counter(answers[20:40])[name] >= 18
        assert set(answers[41:100]) <= {"noise", "unknown"}
        monitor = BandMonitor(Tuning(100e3), model=tmp_path / "model")
        assert [record.label for record in monitor.process(fresh) + monitor.flush()] == [name] * 2


def test_a_folder_without_signals_is_refused(signals, tmp_path):
    with pytest.raises(RecipeError, match="not a folder"):
        train(tmp_path)
    (tmp_path / "captures").mkdir()
    with pytest.raises(RecipeError, match="subfolder for each class"):
        train(tmp_path)
    (tmp_path / "captures" / "drone").mkdir()
    with pytest.raises(RecipeError, match="no recordings"):
        train(tmp_path)
    signals.noise(100_000).tofile(tmp_path / "captures" / "drone" / "off_1M_100k.cf32")
    with pytest.raises(RecipeError, match="only noise"):
        train(tmp_path)
