"""A scene as a recording."""

from pathlib import Path

from gnuradio.dycocl.scenes.scene import Scene

from dycocl.errors import DycoclError


def save_scene(scene: Scene, centre_hz: float, path: Path) -> Path:
    """Write a new SigMF pair, annotated with the truth, and return its metadata file."""
    from sigmf.sigmffile import SigMFFile, get_sigmf_filenames

    names = get_sigmf_filenames(path)
    for name in (names["data_fn"], names["meta_fn"]):
        if name.exists():
            raise DycoclError(f"{name} exists already: choose another name for --save")
    scene.samples.astype("<c8").tofile(names["data_fn"])
    recording = SigMFFile(
        data_file=names["data_fn"],
        global_info={"core:datatype": "cf32_le", "core:sample_rate": scene.sample_rate_hz},
    )
    recording.add_capture(0, {"core:frequency": centre_hz})
    for signal in scene.signals:
        lower_hz = centre_hz + signal.offset_hz - signal.bandwidth_hz / 2
        truth = {
            "core:label": signal.modulation,
            "core:comment": "as sent",
            "core:freq_lower_edge": lower_hz,
            "core:freq_upper_edge": lower_hz + signal.bandwidth_hz,
        }
        recording.add_annotation(signal.sample_start, signal.sample_count, truth)
    recording.tofile(names["meta_fn"])
    return names["meta_fn"]
