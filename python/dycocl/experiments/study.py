"""A study: YAML that names some trials, what to measure in them, and what to draw."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pydantic import Field, PositiveInt, ValidationError

from dycocl.errors import RecipeError
from dycocl.experiments.catalogue import STUDY_FOLDER
from dycocl.experiments.trial import Trial
from dycocl.settings import Settings, explain
from dycocl.training.recipe import read_yaml

Preset = Literal["quick", "full"]
PRESETS = ("quick", "full")
Layer = dict[str, Any]  # some of a trial's settings, with those of one preset under its name
Measure = Literal["scores", "noise", "map", "smoothness", "efficiency"]
Drawing = Literal["sweep", "snr", "confusion", "map", "curves"]


class Seeds(Settings):
    quick: PositiveInt = 3
    full: PositiveInt = 5


class Sweep(Settings):
    setting: str  # such as pretraining.radius
    values: tuple[float | int | str, ...] = Field(min_length=1)


class Focus(Settings):
    """The frames that confusion matrices and maps show."""

    snr_db: float = 10
    classes: tuple[str, ...] = ()  # of the map; none means all


class Case(NamedTuple):
    variant: str
    value: float | str | None  # of the swept setting
    trial: Trial


class Study(Settings):
    title: str
    data: str = "replica"
    seeds: Seeds = Seeds()
    settings: Layer = Field(default_factory=dict)
    variants: dict[str, Layer] = Field(min_length=1)
    sweep: Sweep | None = None
    # Seed by seed, a case is compared with the first variant, or with the sweep's first value.
    against: Literal["variant", "value", "nothing"] = "variant"
    measures: tuple[Measure, ...] = ("scores",)
    columns: tuple[str, ...] = Field(default=("accuracy",), min_length=1)  # the first is compared
    figures: tuple[Drawing, ...] = ()
    focus: Focus = Focus()

    def cases(self, preset: Preset) -> Iterator[Case]:
        for name, variant in self.variants.items():
            settings = _merged(_for_preset(self.settings, preset), _for_preset(variant, preset))
            if self.sweep is None:
                yield Case(name, None, Trial.model_validate(settings))
                continue
            for value in self.sweep.values:
                swept = _merged(settings, _nested(self.sweep.setting, value))
                yield Case(name, value, Trial.model_validate(swept))


def load_study(path: Path) -> Study:
    """Every trial of both presets is checked now, and not hours into the run."""
    try:
        study = Study.model_validate(_read_extended(path))
        _ = [*study.cases("quick"), *study.cases("full")]
    except ValidationError as error:
        raise RecipeError(f"{path}: {explain(error)}") from error
    return study


def _read_extended(path: Path) -> Layer:
    """A file's `extends` names a shipped study or part, whose keys it changes or adds to."""
    content = read_yaml(path)
    if "extends" not in content:
        return content
    return _merged(_read_extended(STUDY_FOLDER / f"{content.pop('extends')}.yaml"), content)


def _for_preset(layer: Layer, preset: Preset) -> Layer:
    common = {key: value for key, value in layer.items() if key not in PRESETS}
    return _merged(common, layer.get(preset) or {})


def _merged(earlier: Any, later: Any) -> Any:
    if not (isinstance(earlier, dict) and isinstance(later, dict)):
        return later
    return earlier | {key: _merged(earlier.get(key), value) for key, value in later.items()}


def _nested(dotted_key: str, value: Any) -> Layer:
    key, _, rest = dotted_key.partition(".")
    return {key: _nested(rest, value) if rest else value}
