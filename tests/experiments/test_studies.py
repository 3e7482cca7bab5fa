import json

import pytest
import torch
from typer.testing import CliRunner

from dycocl.cli import app
from dycocl.errors import RecipeError
from dycocl.experiments.catalogue import find_study, shipped_studies
from dycocl.experiments.data import open_data
from dycocl.experiments.networks import build_network, is_untrained
from dycocl.experiments.runner import run_study
from dycocl.experiments.study import PRESETS, load_study
from dycocl.experiments.trainer import Trainer
from dycocl.experiments.trial import in_steps
from dycocl.training import data as training_data
from dycocl.training import loop

CPU = torch.device("cpu")
TINY = """\
title: Costs $1 or $2
extends: parts/few-shot
seeds: {quick: 2}
settings:
  lowest_snr_db: 16
  curve_points: 2
  quick:
    frames_per_cell: 10
    pretraining: {steps: 3, batch_size: 8}
    finetuning: {steps: 4, batch_size: 8}
variants:
  "[bold]ours": {}
  theirs: {network: cmssan, pretraining: null}
sweep: {setting: shots, values: [1, 2]}
"""


@pytest.fixture(autouse=True)
def small_chunks_and_eager_checkpoints(monkeypatch):
    monkeypatch.setitem(training_data.CHUNK_SAMPLES, "cpu", 16 * 128)
    monkeypatch.setattr(loop, "CHECKPOINT_INTERVAL_S", 0)


def write(folder, text):
    path = folder / "mine.yaml"
    path.write_text(text)
    return path


@pytest.mark.parametrize("name", shipped_studies())
def test_every_shipped_trial_can_be_built(name):
    study = load_study(find_study(name))
    data = open_data(study.data, 1)
    for case in (case for preset in PRESETS for case in study.cases(preset)):
        if is_untrained(case.trial):
            with torch.device("meta"):
                assert build_network(case.trial, data).backbone.feature_width > 0


def test_the_full_preset_has_the_papers_settings():
    trial = next(load_study(find_study("ablations")).cases("full")).trial
    stage = in_steps(trial.pretraining, 132_000)
    assert stage.steps * stage.batch_size == pytest.approx(50 * 132_000, abs=512)
    assert (stage.optimiser, stage.learning_rate, stage.consistency_weight) == ("adamw", 3e-4, 0.6)
    assert (trial.network, trial.sizes, trial.frames_per_cell) == ("paper", {}, None)


def test_a_study_resumes_exactly_and_trains_nothing_twice(tmp_path):
    study, steps = load_study(write(tmp_path, TINY)), []
    (tmp_path / "broken").mkdir()

    def interrupt(stage, step):
        steps.append(stage)
        if len(steps) in (2, 6, 20):
            raise KeyboardInterrupt

    trainer = Trainer(tmp_path / "broken", CPU, interrupt)
    for _ in range(3):
        with pytest.raises(KeyboardInterrupt):
            run_study(study, "quick", trainer)
    resumed = run_study(study, "quick", trainer)
    # Both numbers of shots share one pre-training.
    assert (steps.count("pre-training"), steps.count("fine-tuning")) == (2 * 3, 8 * 4)
    assert resumed == run_study(study, "quick", Trainer(tmp_path, CPU))


def test_the_command_writes_paired_results_and_figures(tmp_path):
    extras = (
        "measures: [scores, noise, map, smoothness]\nfigures: [sweep, snr, curves, confusion, map]"
    )
    path = write(tmp_path, TINY + extras)
    run = CliRunner().invoke(app, ["reproduce", str(path), "-o", str(tmp_path), "--device", "cpu"])
    assert run.exit_code == 0, run.exception
    assert "[bold]ours" in run.output and "theirs (approximation)" in run.output
    folder = tmp_path / "mine-quick-replica"
    assert len(list(folder.glob("*.png"))) == 5
    _, ours, _, theirs = json.loads((folder / "results.json").read_text())["rows"]
    gap = theirs["summary"]["accuracy"]["mean"] - ours["summary"]["accuracy"]["mean"]
    assert theirs["value"] == 2 and theirs["difference"]["mean"] == pytest.approx(gap)


def test_a_misspelt_setting_is_named_before_any_training(tmp_path):
    with pytest.raises(RecipeError, match="unknown key shot"):
        load_study(write(tmp_path, TINY.replace("setting: shots", "setting: shot")))
    with pytest.raises(RecipeError, match="ablations, confusion"):
        find_study("ablation")
