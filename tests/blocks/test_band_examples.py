import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytest.importorskip("gnuradio.gr")

ROOT = Path(__file__).parents[2]


def test_the_examples_compile(tmp_path):
    examples = sorted(ROOT.glob("examples/*.grc"))
    subprocess.run(
        [sys.executable, shutil.which("grcc"), "-o", tmp_path, *examples],
        env=os.environ | {"GRC_BLOCKS_PATH": str(ROOT / "grc"), "HOME": str(tmp_path)},
        check=True,
    )
    scripts = [(tmp_path / f"{example.stem}.py").read_text() for example in examples]
    assert len(scripts) == 3
    assert sum("addWidget(self.band_view.widget" in script for script in scripts) == 2
