"""`gr-dycocl reproduce`: repeat one of the papers' studies."""

import io
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dycocl.cli.options import DATA_HELP, Device
from dycocl.experiments.catalogue import Preset, find_study, shipped_studies
from dycocl.files import write_atomically

if TYPE_CHECKING:
    from dycocl.experiments.results import Results


def reproduce(
    study: Annotated[
        str | None,
        typer.Argument(metavar="[STUDY]", help="A name or a YAML file. With none, list them."),
    ] = None,
    preset: Annotated[
        Preset, typer.Option(help="quick suits two cores; full is the paper's scale.")
    ] = Preset.quick,
    data: Annotated[str | None, typer.Option("--data", metavar="FILE", help=DATA_HELP)] = None,
    seeds: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Instead of the preset's number.")
    ] = None,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FOLDER", help="For results and checkpoints.")
    ] = Path("runs"),
    device: Device = "auto",
) -> None:
    """Run a study, and write its JSON and figures. Run it again to go on after an interruption."""
    if study is None:
        _list_studies()
        return
    path = find_study(study)

    from dycocl.experiments.runner import run_study
    from dycocl.experiments.study import load_study
    from dycocl.experiments.trainer import Trainer
    from dycocl.report.progress import study_progress
    from dycocl.training import ranks

    plan = load_study(path, preset)
    plan = plan.model_copy(update={"data": data or plan.data, "seeds": seeds or plan.seeds})
    checkpoints = output / "trials"
    checkpoints.mkdir(parents=True, exist_ok=True)
    with ranks.joined(device) as own_device, study_progress(ranks.is_first()) as (announce, report):
        results = run_study(plan, Trainer(checkpoints, own_device, report), announce)
        if not ranks.is_first():
            return
    name = f"{path.stem}-{preset.value}-{Path(plan.data).stem}"
    folder = output / (f"{name}-{seeds}-seeds" if seeds else name)
    _write(results, plan.figures, folder)


def _list_studies() -> None:
    import yaml

    for name, path in shipped_studies().items():
        print(f"{name:18} {yaml.safe_load(path.read_bytes())['title']}")


def _write(results: "Results", drawings: tuple[str, ...], folder: Path) -> None:
    from rich.console import Console

    from dycocl.experiments.figures import draw
    from dycocl.report.study import study_table

    folder.mkdir(exist_ok=True)
    write_atomically(folder / "results.json", results.model_dump_json(indent=1).encode())
    for kind in drawings:
        picture = io.BytesIO()
        draw(kind, results).savefig(picture, format="png", dpi=110)
        write_atomically(folder / f"{kind}.png", picture.getvalue())
    console = Console(markup=False, highlight=False, width=200)
    seed_count = len(results.rows[0].seeds)
    console.print(f"{results.title}: {results.data}, {results.preset} preset, seeds: {seed_count}")
    console.print(study_table(results), f"Wrote {folder}")
