"""Running every trial of a study at every seed, and resuming where it stopped."""

import json
import platform
from collections.abc import Callable
from functools import cache, partial

import torch

from dycocl.errors import RecipeError
from dycocl.experiments.baselines import APPROXIMATIONS
from dycocl.experiments.dataset import DataSet, fingerprint
from dycocl.experiments.measures import Measures, Outcome
from dycocl.experiments.networks import build_network
from dycocl.experiments.opening import open_data
from dycocl.experiments.parts import divide
from dycocl.experiments.results import Results, Row, compare, summarise
from dycocl.experiments.study import Study
from dycocl.experiments.trainer import Trainer, digest
from dycocl.experiments.trial import Trial
from dycocl.files import write_atomically
from dycocl.training import ranks


def run_study(
    study: Study,
    trainer: Trainer,
    announce: Callable[[str], None] = lambda trial_name: None,
) -> Results:
    data_with = cache(partial(open_data, study.data))
    cases, seeds = list(study.cases()), range(study.seeds)
    for case in cases:  # what cannot run is refused before anything is trained
        parts = divide(data_with(case.trial.frames_per_cell), case.trial, seed=0)
        build_network(case.trial, parts.test)
    rows: list[Row] = []
    for variant, value, trial in cases:
        data, outcomes = data_with(trial.frames_per_cell), []
        for seed in seeds:
            swept = f", {study.sweep.setting} {value}" if study.sweep else ""
            done = len(rows) * len(seeds) + seed + 1
            announce(f"{done}/{len(cases) * len(seeds)} {variant}{swept}, seed {seed}")
            outcomes.append(_outcome(study, trial, data, seed, trainer))
        summary = summarise(outcomes)
        if missing := [column for column in study.columns if column not in summary]:
            raise RecipeError(f"columns: no {missing[0]} among {', '.join(summary)}")
        rows.append(
            Row(
                variant=variant,
                value=value,
                is_approximation=trial.network in APPROXIMATIONS,
                summary=summary,
                trial=trial.model_dump(mode="json"),
                seeds=outcomes,
            )
        )
    if study.against != "nothing":
        compare(rows, study.columns[0], within="value" if study.against == "variant" else "variant")
    return Results(
        title=study.title,
        data=data.name,
        preset=study.preset.value,
        hardware=sorted({outcome["hardware"] for row in rows for outcome in row.seeds}),
        classes=data.classes,
        swept=study.sweep.setting if study.sweep else None,
        columns=study.columns,
        rows=rows,
    )


def _outcome(study: Study, trial: Trial, data: DataSet, seed: int, trainer: Trainer) -> Outcome:
    key = digest(trial, study.measures, study.focus, fingerprint(data), seed, trainer.device.type)
    path = trainer.folder / f"{key}.json"
    is_timed = "efficiency" in study.measures  # a time belongs to its run, so it is never reused
    is_kept = not is_timed and bool(trial.pretraining or trial.finetuning)
    if kept := ranks.from_first(lambda: is_kept and path.exists() and path.read_bytes()):
        return json.loads(kept)
    parts = divide(data, trial, seed)
    measures = Measures(trainer(trial, parts, seed), parts, study.focus, trainer.device)

    def measure() -> Outcome:
        torch.manual_seed(seed)
        outcome = {k: v for name in study.measures for k, v in getattr(measures, name)().items()}
        outcome["hardware"] = _hardware(trainer.device)
        if is_kept:
            write_atomically(path, json.dumps(outcome).encode())
        return outcome

    return ranks.from_first(measure)


def _hardware(device: torch.device) -> str:
    if device.type == "cuda":
        each = torch.cuda.get_device_name(device)
    else:
        kernels = torch.backends.cpu.get_cpu_capability()
        each = f"{platform.machine()} CPU ({kernels}), threads: {torch.get_num_threads()}"
    return f"{each}; processes: {ranks.count()}; PyTorch {torch.__version__}"
