"""Checks of GNU Radio and its optional parts."""

import ctypes
import filecmp
import inspect
import io
import subprocess
import sys
from contextlib import redirect_stderr
from importlib import import_module, metadata
from pathlib import Path

from dycocl.installation.layout import MARK, data_folders, gnuradio_program
from dycocl.installation.verdict import Verdict, pip_install, system_install

SYSTEM_PYTHON = Path("/usr/bin/python3")
NUMPY_1_COMPLAINT = "compiled using NumPy 1"  # NumPy 2 prints this when such a module loads
# Their newest releases refuse NumPy 1, and pip takes back only those that it is told of.
NUMPY_USERS = ("h5py", "matplotlib", "onnx", "onnxruntime", "scikit-learn", "scipy")


def gnu_radio() -> Verdict:
    try:
        with redirect_stderr(io.StringIO()) as complaints:
            gr = import_module("gnuradio.gr")
    except ImportError as error:
        if NUMPY_1_COMPLAINT in complaints.getvalue():
            text = f"it was built for NumPy 1, and this Python has {metadata.version('numpy')}"
            return Verdict("fault", text, pip_install("numpy<2", *NUMPY_USERS))
        if isinstance(error, ModuleNotFoundError) and error.name in ("gnuradio", "gnuradio.gr"):
            return _without_gnuradio()
        raise
    if (int(gr.major_version()), int(gr.api_version())) < (3, 10):
        return Verdict("fault", f"{gr.version()} is too old", "install GNU Radio 3.10")
    return Verdict("ok", gr.version())


def blocks() -> Verdict:
    module = import_module("gnuradio.dycocl")
    names = [name for name in module.__all__ if name != "band_view"]  # which needs Qt
    for name in names:
        getattr(module, name)
    return Verdict("ok", ", ".join(names))


def qt() -> Verdict:
    try:
        widgets = import_module("PyQt5.QtWidgets")
        qtgui = import_module("gnuradio.qtgui")
    except ModuleNotFoundError as error:
        cure = system_install("python3-pyqt5", "gnuradio-qtgui")
        return Verdict("note", f"no {error.name}, so no band_view and no `demo --view`", cure)
    import_module("gnuradio.dycocl._band_view")
    # GNU Radio's own plots abort where its Qwt or PyQt was built for another Qt.
    application = widgets.QApplication(["doctor", "-platform", "offscreen"])
    qtgui.time_sink_c(1024, 1.0, "", 1, None)
    application.processEvents()
    return Verdict("ok", "band_view loads, and GNU Radio's plots open")


def gtk() -> Verdict:
    try:
        import_module("gi").require_version("Gtk", "3.0")
    except (ModuleNotFoundError, ValueError):
        cure = system_install("python3-gi-cairo gir1.2-gtk-3.0 librsvg2-common", "gnuradio-grc")
        return Verdict("note", "no bindings, so Companion cannot open its window", cure)
    return Verdict("ok", "Companion can open its window")


def companion() -> Verdict:
    """Whether a Companion that is started in the usual way shows the blocks and can run them."""
    from gnuradio import gr

    try:
        from gnuradio.grc.core.Config import Config
    except ModuleNotFoundError:
        return Verdict("note", "not installed", system_install("gnuradio", "gnuradio-grc"))

    cure = "start it with `gr-dycocl companion`"
    # Only the later releases of 3.10 take a prefix.
    settings = {"version": gr.version(), "prefs": gr.prefs(), "install_prefix": gr.prefix()}
    taken = settings.keys() & inspect.signature(Config).parameters.keys()
    searched = Config(**{name: settings[name] for name in taken}).block_paths
    copies = [path.parent for folder in searched for path in Path(folder).rglob(MARK)]
    if not copies:
        return Verdict("note", "started by itself, it does not show the blocks", cure)
    shown, own = copies[-1], data_folders().blocks  # of several, Companion takes the last
    names = [path.name for path in own.glob("dycocl_*.yml")]
    if len(filecmp.cmpfiles(own, shown, names, shallow=False)[0]) < len(names):
        text = f"it shows another version of the blocks, from {shown}"
        return Verdict("fault", text, "remove that installation, as with `make uninstall`")
    # Companion runs flowgraphs with its own Python, which is never a virtual environment's.
    if sys.prefix != sys.base_prefix:
        text = "started by itself, it shows the blocks, but runs them outside this environment"
        return Verdict("note", text, cure)
    return Verdict("ok", f"{gnuradio_program('gnuradio-companion')} shows the blocks")


def soapy_drivers() -> Verdict:
    """Lists the drivers and asks none for its devices, since some would search the network."""
    try:
        bindings = import_module("gnuradio.soapy.soapy_python")
    except ModuleNotFoundError:
        cure = system_install("gnuradio", "gnuradio-soapy")
        return Verdict("note", "this GNU Radio has no Soapy source for `watch`", cure)
    # Through GNU Radio's bindings, the symbol comes from the very library that they use.
    list_modules = ctypes.CDLL(bindings.__file__).SoapySDR_listModules
    list_modules.restype = ctypes.POINTER(ctypes.c_char_p)
    count = ctypes.c_size_t()
    paths = list_modules(ctypes.byref(count))[: count.value]
    if not paths:
        cure = system_install("soapysdr-module-all", "soapysdr-module-rtlsdr")
        return Verdict("note", "no drivers, so `watch` takes only rtl_tcp and pipes", cure)
    names = (Path(path.decode()).stem.removeprefix("lib").removesuffix("Support") for path in paths)
    return Verdict("ok", ", ".join(names))


def _without_gnuradio() -> Verdict:
    loss = "so no blocks, `demo` or SoapySDR radios"
    trial = [str(SYSTEM_PYTHON), "-I", "-c", "from gnuradio import gr"]
    if SYSTEM_PYTHON.exists() and subprocess.run(trial, capture_output=True).returncode == 0:
        cure = f"install gr-dycocl in a `{SYSTEM_PYTHON} -m venv --system-site-packages FOLDER`"
        return Verdict("note", f"{SYSTEM_PYTHON} has it, but this Python does not, {loss}", cure)
    return Verdict("note", f"not installed, {loss}", system_install("gnuradio", "gnuradio"))
