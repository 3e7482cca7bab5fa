"""A study: YAML that names some trials, what to measure in them, and what to draw."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pydantic import Field, PositiveInt, ValidationError, model_validator

from dycocl.errors import RecipeError
from dycocl.experiments.catalogue import STUDY_FOLDER, Preset
from dycocl.experiments.figures import DRAWINGS
from dycocl.experiments.trial import Trial
from dycocl.settings import Settings, explain
from dycocl.training.yaml_file import read_yaml

Layer = dict[str, Any]  # some of a trial's settings
Measure = Literal["scores", "noise", "map", "smoothness", "efficiency"]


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
    """At one preset."""

    title: str
    preset: Preset
    data: str = "replica"
    seeds: PositiveInt = 5
    settings: Layer = Field(default_factory=dict)
    variants: dict[str, Layer] = Field(min_length=1)
    sweep: Sweep | None = None
    # Seed by seed, a case is compared with the first variant, or with the sweep's first value.
    against: Literal["variant", "value", "nothing"] = "variant"
    measures: tuple[Measure, ...] = ("scores",)
    columns: tuple[str, ...] = Field(default=("accuracy",), min_length=1)  # the first is compared
    figures: tuple[str, ...] = ()
    focus: Focus = Focus()

    def cases(self) -> Iterator[Case]:
        for name, variant in self.variants.items():
            settings = _merged(self.settings, variant)
            if self.sweep is None:
                yield Case(name, None, Trial.model_validate(settings))
                continue
            for value in self.sweep.values:
                swept = _merged(settings, _nested(self.sweep.setting, value))
                yield Case(name, value, Trial.model_validate(swept))

    @model_validator(mode="after")
    def _check_figures(self) -> "Study":
        for name in self.figures:
            if name not in DRAWINGS:
                raise ValueError(f"figures: {name} is not one of {', '.join(DRAWINGS)}")
            if DRAWINGS[name].measure not in (None, *self.measures):
                raise ValueError(f"the figure {name} needs the measure {DRAWINGS[name].measure}")
        return self


def load_study(path: Path, preset: Preset) -> Study:
    """Every trial's settings are checked now, and not hours into the run."""
    try:
        study = Study.model_validate(_read_extended(path, preset) | {"preset": preset})
        _ = list(study.cases())
    except ValidationError as error:
        raise RecipeError(f"{path}: {explain(error)}") from error
    return study


def _read_extended(path: Path, preset: Preset) -> Layer:
    """A file's `extends` names a shipped study or part, whose keys it changes or adds to."""
    content = _at_preset(read_yaml(path), preset)
    if "extends" not in content:
        return content
    return _merged(_read_extended(STUDY_FOLDER / f"{content.pop('extends')}.yaml", preset), content)


def _at_preset(content: Any, preset: Preset) -> Any:
    """At any depth, the keys under a preset's name hold in that preset alone."""
    if not isinstance(content, dict):
        return content
    common = {
        key: _at_preset(each, preset) for key, each in content.items() if key not in [*Preset]
    }
    return _merged(common, content.get(preset.value) or {})


def _merged(earlier: Any, later: Any) -> Any:
    if not (isinstance(earlier, dict) and isinstance(later, dict)):
        return later
    return earlier | {key: _merged(earlier.get(key), value) for key, value in later.items()}


def _nested(dotted_key: str, value: Any) -> Layer:
    key, _, rest = dotted_key.partition(".")
    return {key: _nested(rest, value) if rest else value}
