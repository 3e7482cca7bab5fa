import json

import pytest
import torch
from typer.testing import CliRunner

from dycocl.cli import app
from dycocl.errors import DycoclError, RecipeError
from dycocl.experiments.catalogue import Preset, find_study, shipped_studies
from dycocl.experiments.networks import build_network
from dycocl.experiments.opening import open_data
from dycocl.experiments.runner import run_study
from dycocl.experiments.study import load_study
from dycocl.experiments.trainer import Trainer
from dycocl.experiments.trial import in_steps
from dycocl.model.shipped import shipped_models
from dycocl.training import data as training_data
from dycocl.training import loop

CPU = torch.device("cpu")
TINY = """\
title: Costs $1 or $2
extends: parts/few-shot
seeds: 2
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
    for study in (load_study(find_study(name), preset) for preset in Preset):
        data = open_data(study.data, 1)
        for case in study.cases():
            if case.trial.network not in shipped_models():
                with torch.device("meta"):
                    assert build_network(case.trial, data).backbone.feature_width > 0


def test_a_files_own_keys_beat_the_presets_of_what_it_extends(tmp_path):
    text = "{title: t, extends: ablations, settings: {frames_per_cell: 20, finetuning: null}}"
    trial = next(load_study(write(tmp_path, text), Preset.quick).cases()).trial
    assert (trial.frames_per_cell, trial.finetuning, trial.pretraining.steps) == (20, None, 200)


def test_the_full_preset_has_the_papers_settings():
    trial = next(load_study(find_study("ablations"), Preset.full).cases()).trial
    stage = in_steps(trial.pretraining, 132_000)
    assert stage.steps * stage.batch_size == pytest.approx(50 * 132_000, abs=512)
    assert (stage.optimiser, stage.learning_rate, stage.consistency_weight) == ("adamw", 3e-4, 0.6)
    assert (trial.network, trial.sizes, trial.frames_per_cell) == ("paper", {}, None)


def test_a_study_resumes_exactly_and_trains_nothing_twice(tmp_path):
    study, steps = load_study(write(tmp_path, TINY), Preset.quick), []
    (tmp_path / "broken").mkdir()

    def interrupt(stage, step):
        steps.append(stage)
        if len(steps) in (2, 6, 20):
            raise KeyboardInterrupt

    trainer = Trainer(tmp_path / "broken", CPU, interrupt)
    for _ in range(3):
        with pytest.raises(KeyboardInterrupt):
            run_study(study, trainer)
    resumed = run_study(study, trainer)
    # Both numbers of shots share one pre-training.
    assert (steps.count("pre-training"), steps.count("fine-tuning")) == (2 * 3, 8 * 4)
    assert resumed == run_study(study, Trainer(tmp_path, CPU))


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


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("setting: shots", "setting: shot", "unknown key shot"),
        ("[1, 2]", "[1, 20]", "cannot draw 20 shots"),
        ("[1, 2]", "[1, 0]", "at least one shot"),
        ("cmssan", "cmsan", "cmsan is none of"),
        ("cmssan", "cmssan, ablations: [concatenate-priors]", "not for cmssan"),
        ("cmssan", "paper, sizes: {frame_length: 256}", "needs frames of 256"),
        ("steps: 3", "steps: 0", "needs steps or epochs"),
        ("seeds: 2", "figures: [map]", "needs the measure map"),
    ],
)
def test_a_fault_is_named_before_any_training(tmp_path, right, wrong, message):
    path = write(tmp_path, TINY.replace(right, wrong))
    with pytest.raises(DycoclError, match=message):
        run_study(load_study(path, Preset.quick), Trainer(tmp_path, CPU))
    assert list(tmp_path.iterdir()) == [path]


def test_an_unknown_study_is_answered_with_the_known_ones():
    with pytest.raises(RecipeError, match="ablations, confusion"):
        find_study("ablation")


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_every_method_and_measure_runs_on_a_gpu(tmp_path):
    variants = "  halves: {pretraining: {method: halves}}\n  moco: {pretraining: {method: moco}}\n"
    text = TINY.replace("sweep:", variants + "measures: [scores, noise, map, smoothness]\nsweep:")
    study = load_study(write(tmp_path, text), Preset.quick)
    results = run_study(study, Trainer(tmp_path, torch.device("cuda")))
    assert all(row.summary["lipschitz"].mean > 0 for row in results.rows)
