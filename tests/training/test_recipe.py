from pathlib import Path

import pytest

from dycocl.errors import RecipeError
from dycocl.model.file import load_model
from dycocl.model.shipped import shipped_models
from dycocl.training.recipe import Recipe, load_recipe

RECIPE = """\
size: compact
frame_length: 128
pretraining: {steps: 1}
finetuning:
  steps: 2
  learning_rate: 3e-4
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_recipe_reads_the_same_however_an_editor_saved_it(tmp_path, encoding, newline):
    path = tmp_path / "recipe.yaml"
    path.write_text(RECIPE, encoding, newline=newline)
    assert load_recipe(path).finetuning.learning_rate == 3e-4


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (RECIPE.replace("learning_rate", "lerning_rate"), "unknown key finetuning.lerning_rate"),
        (RECIPE + "sed: 1\n", "unknown key sed"),
        (RECIPE + "  steps: 3\n", "steps is given twice"),
        (RECIPE.replace("3e-4", "-1"), "finetuning.learning_rate"),
        (RECIPE.replace("128", "100"), "multiple of"),
        (RECIPE + "snr_db: [30, 0]\n", "snr_db"),
        (RECIPE.replace("  steps", "\tsteps"), "line 5"),
        ("size: !!python/object/apply:os.getcwd []", "not valid YAML"),
        ("", "holds no settings"),
        (RECIPE + "captures:\n", "captures needs a path"),
        (RECIPE + 'captures: "C:\\new\\tests"\n', "single quotes"),
        (RECIPE + "seed: 2024-13-45\n", "not valid YAML"),
        pytest.param("[" * 2000, "not valid YAML", id="endless nesting"),
        (RECIPE + "data: replica\nsnr_db: [20, 30]\n", "none of the replica's labels"),
    ],
)
def test_a_fault_is_named_in_one_line(tmp_path, text, message):
    (tmp_path / "recipe.yaml").write_text(text)
    with pytest.raises(RecipeError, match=message) as error:
        load_recipe(tmp_path / "recipe.yaml")
    assert "\n" not in str(error.value)


@pytest.mark.parametrize(("name", "path"), shipped_models().items())
def test_the_shipped_models_came_from_the_committed_recipes(name, path):
    recipe = load_recipe(Path(__file__).parents[2] / "recipes" / f"{name}.yaml")
    description = load_model(path).description
    assert Recipe.model_validate(description.recipe).model_dump() == recipe.model_dump()
    assert description.network == recipe.network
