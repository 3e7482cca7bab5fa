"""Imports point one way, so that the way from samples to a label stays light."""

import ast
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "python" / "dycocl"
FOUNDATIONS = {"captures", "spectrum", "model", "simulation"}
MAY_IMPORT = {
    **{folder: set() for folder in FOUNDATIONS},
    "recognition": FOUNDATIONS - {"simulation"},
    "training": FOUNDATIONS | {"recognition"},
    "experiments": FOUNDATIONS | {"recognition", "training"},
}


def imported_modules(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom):
            yield node.module
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_a_folder_imports_only_those_below_it(folder):
    folders = {path.name for path in PACKAGE.iterdir() if path.is_dir()}
    forbidden = [f"dycocl.{name}" for name in folders - MAY_IMPORT[folder] - {folder}]
    for path in (PACKAGE / folder).rglob("*.py"):
        for module in imported_modules(path):
            assert not module.startswith(("gnuradio", *forbidden)), f"{path.name} imports {module}"
