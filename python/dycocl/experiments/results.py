"""A study's results: every seed's outcome, with means, spreads and paired differences."""

from statistics import fmean, stdev
from typing import Any

from pydantic import BaseModel


class Spread(BaseModel):
    mean: float
    deviation: float | None  # the sample's standard deviation, where there are several seeds

    @classmethod
    def of(cls, values: list[float]) -> "Spread":
        return cls(mean=fmean(values), deviation=stdev(values) if len(values) > 1 else None)


class Row(BaseModel):
    variant: str
    value: int | float | str | None  # of the swept setting
    is_approximation: bool  # of a baseline whose layers are not published
    summary: dict[str, Spread]
    difference: Spread | None = None  # in the first column, from the reference at the same seed
    trial: dict[str, Any]
    seeds: list[dict[str, Any]]

    @property
    def marked_variant(self) -> str:
        return f"{self.variant} (approximation)" if self.is_approximation else self.variant

    def values(self, column: str) -> list[float]:
        return [outcome[column] for outcome in self.seeds]


class Results(BaseModel):
    title: str
    data: str
    preset: str
    hardware: list[str]  # more than one, if the study was resumed on another machine
    classes: tuple[str, ...]
    swept: str | None
    columns: tuple[str, ...]
    rows: list[Row]


def summarise(outcomes: list[dict[str, Any]]) -> dict[str, Spread]:
    names = [name for name, value in outcomes[0].items() if isinstance(value, int | float)]
    return {name: Spread.of([outcome[name] for outcome in outcomes]) for name in names}


def compare(rows: list[Row], column: str, within: str) -> None:
    """Set each row's difference from the first row that has the same `within`."""
    for row in rows:
        reference = next(each for each in rows if getattr(each, within) == getattr(row, within))
        if reference is not row:
            pairs = zip(row.values(column), reference.values(column), strict=True)
            row.difference = Spread.of([own - other for own, other in pairs])
