import json
import tarfile

import numpy as np
import soundfile
from typer.testing import CliRunner

from dycocl.cli import app


def test_a_wav_channel_and_an_annotated_archive_teach(tmp_path, signals, monkeypatch):
    monkeypatch.chdir(tmp_path)
    band = signals.band()
    tracks = np.stack([0 * band, band], axis=1).view("f4")
    soundfile.write("two.wav", tracks, 1_000_000, "PCM_24")
    band.tofile("x.sigmf-data")
    metadata = {
        "global": {"core:datatype": "cf32_le", "core:sample_rate": 1e6},
        "annotations": [{"core:sample_start": 250_000, "core:label": "last"}],
    }
    (tmp_path / "x.sigmf-meta").write_text(json.dumps(metadata))
    with tarfile.open("x.sigmf.gz", "w:gz") as archive:
        archive.add("x.sigmf-data")
        archive.add("x.sigmf-meta")

    def teach(*arguments):
        return CliRunner().invoke(app, ["teach", *arguments], catch_exceptions=False).stdout

    said = teach("-o", "a.safetensors", "first=two.wav", "--channel", "1")
    assert "1 MS/s (header)" in said
    assert "first: took QPSK" in said
    assert "last: took BPSK" in teach("-o", "b.safetensors", "x.sigmf.gz")
