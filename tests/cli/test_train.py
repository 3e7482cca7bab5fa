import subprocess
import sys

import yaml

COMMAND = (sys.executable, "-m", "dycocl")
RECIPE = """\
size: compact
frame_length: 128
snr_db: [15, 30]
pretraining: {steps: 2, batch_size: 16}
finetuning: {steps: 80, batch_size: 64, optimiser: muon, learning_rate: 0.01}
embedding: {steps: 2, batch_size: 8}
calibration_frames: 500
"""


def run(folder, *arguments):
    return subprocess.run([*COMMAND, *arguments], cwd=folder, capture_output=True, text=True)


def test_train_resumes_after_a_kill_learns_and_does_not_overwrite(tmp_path):
    (tmp_path / "tiny.yaml").write_text(RECIPE)
    command = [*COMMAND, "train", "tiny.yaml"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as first:
        next(line for line in first.stderr if line.startswith("fine-tuning"))
        first.kill()

    second = run(tmp_path, "train", "tiny.yaml")
    assert second.returncode == 0 and "pre-training" not in second.stderr
    assert [path.name for path in (tmp_path / "runs").iterdir()] == ["tiny.safetensors"]
    summary = yaml.safe_load(run(tmp_path, "info", "runs/tiny.safetensors").stdout)
    assert summary["validation"]["accuracy"] > 0.22  # guessing scores 0.12
    assert summary["recipe"]["finetuning"]["steps"] == 80

    third = run(tmp_path, "train", "tiny.yaml")
    assert third.returncode == 1 and "--overwrite" in third.stderr
