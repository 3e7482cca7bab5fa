import pytest
import torch

from dycocl.errors import RecipeError
from dycocl.model.file import load_model
from dycocl.model.shipped import shipped_model
from dycocl.training import data, loop
from dycocl.training.pipeline import run_recipe
from dycocl.training.recipe import Recipe

CPU = torch.device("cpu")
RECIPE = Recipe(
    size="compact",
    frame_length=128,
    pretraining={"steps": 3, "batch_size": 16, "projector_width": 32},
    finetuning={"steps": 5, "batch_size": 16, "optimiser": "muon"},
    embedding={"steps": 2, "batch_size": 8},
    calibration_frames=500,
)


@pytest.fixture(autouse=True)
def small_chunks_and_eager_checkpoints(monkeypatch):
    monkeypatch.setitem(data.CHUNK_SAMPLES, "cpu", 3 * 16 * 128)
    monkeypatch.setattr(loop, "CHECKPOINT_INTERVAL_S", 0)


def interrupt(recipe, path, at):
    def report(stage, step):
        if (stage, step.done) == at:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_recipe(recipe, path, CPU, report)


def test_an_interrupted_run_ends_with_the_same_weights_as_a_whole_one(tmp_path):
    whole = run_recipe(RECIPE, tmp_path / "whole", CPU)
    for at in (("pre-training", 1), ("pre-training", 3), ("fine-tuning", 2), ("embedding", 1)):
        interrupt(RECIPE, tmp_path / "broken", at)
    steps = []
    resumed = run_recipe(RECIPE, tmp_path / "broken", CPU, lambda _, step: steps.append(step.done))
    assert steps == [2]
    assert resumed.description == whole.description
    torch.testing.assert_close(
        resumed.modules.state_dict(), whole.modules.state_dict(), atol=0, rtol=0
    )


def test_a_checkpoint_of_another_recipe_or_a_damaged_one_is_left_alone(tmp_path):
    path = tmp_path / "checkpoint"
    interrupt(RECIPE, path, ("pre-training", 1))
    saved = path.read_bytes()
    with pytest.raises(RecipeError, match="different recipe"):
        run_recipe(RECIPE.model_copy(update={"seed": 1}), path, CPU)
    assert path.read_bytes() == saved
    path.write_bytes(saved[:1000])
    with pytest.raises(RecipeError, match="damaged"):
        run_recipe(RECIPE, path, CPU)


def test_a_run_can_start_from_a_model_of_the_same_kind_only(tmp_path):
    idle = {"steps": 0}
    stages = {"pretraining": idle, "finetuning": idle, "embedding": idle, "calibration_frames": 500}
    start = {"size": "compact", "frame_length": 128, "start_from": shipped_model(128), **stages}
    model = run_recipe(Recipe(**start), tmp_path / "checkpoint", CPU)
    torch.testing.assert_close(
        model.network.state_dict(), load_model(shipped_model(128)).network.state_dict()
    )
    with pytest.raises(RecipeError, match="other classes"):
        run_recipe(Recipe(**start, data="replica"), tmp_path / "checkpoint", CPU)
