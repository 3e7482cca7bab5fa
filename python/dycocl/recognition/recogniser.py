"""One model at work: it names emissions, labels those it was taught, and can be taught more."""

import threading
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from dycocl.classes import CARRIER, NOISE, UNKNOWN
from dycocl.errors import TeachingError
from dycocl.model.file import save_model
from dycocl.model.taught import LONGEST_NAME, Signature
from dycocl.recognition.engine import Engine
from dycocl.recognition.finding import Finding
from dycocl.recognition.likeness import distance
from dycocl.recognition.naming import EmissionNamer

REMEMBERED_EMISSIONS = 256
MOST_EXAMPLES = 32  # of one name; a later one replaces the oldest
CONFUSABLE = 0.5  # names closer than this will take each other's signals


class Recogniser:
    """Teaching changes no weight, so the modulations stay as they were.

    One thread may teach, forget and save while another names.
    """

    def __init__(self, engine: Engine) -> None:
        self.namer = EmissionNamer(engine)
        self.classes = engine.classes
        self.taught = engine.model.description.taught  # replaced whole, never changed in place
        self._model = engine.model
        self._recent: dict[int, Finding] = {}  # by record id, the latest last
        self._own_files = {engine.path.resolve()} if engine.path else set()
        self._lock = threading.Lock()

    def label(self, finding: Finding) -> str:
        """The nearest taught name within reach, or else the modulation."""
        reach, label = 1.0, finding.modulation
        if finding.modulation not in (NOISE, CARRIER):
            for name, examples in self.taught.items():
                nearest = min(distance(finding.signature, example) for example in examples)
                if nearest < reach:
                    reach, label = nearest, name
        return label

    def remember(self, record_id: int, finding: Finding) -> None:
        with self._lock:
            self._recent.pop(record_id, None)
            self._recent[record_id] = finding
            if len(self._recent) > REMEMBERED_EMISSIONS:
                del self._recent[next(iter(self._recent))]

    def signature_of(self, record_id: int | None = None) -> Signature:
        """Of a recent record, or with None, of the latest modulated signal."""
        with self._lock:
            for key, finding in reversed(self._recent.items()):
                if record_id in (None, key) and finding.modulation not in (NOISE, CARRIER):
                    return finding.signature
        if record_id is None:
            raise TeachingError("no modulated signal has been heard yet")
        raise TeachingError(f"emission {record_id} is a bare carrier, or not among the recent ones")

    def teach(self, name: str, examples: Iterable[Signature]) -> None:
        """Add examples to a name, new or not."""
        check_name(name, self.classes)
        earlier = self.taught.get(name, ())
        kept = (*earlier, *(example for example in examples if example not in earlier))
        self.taught = self.taught | {name: kept[-MOST_EXAMPLES:]}

    def forget(self, name: str) -> None:
        if name not in self.taught:
            known = ", ".join(self.taught) or "none"
            raise TeachingError(f"{name!r} was not taught; the taught names are: {known}")
        self.taught = {key: examples for key, examples in self.taught.items() if key != name}

    def confusable_with(self, name: str) -> list[str]:
        return [
            other
            for other, examples in self.taught.items()
            if other != name
            and min(distance(a, b) for a in self.taught[name] for b in examples) < CONFUSABLE
        ]

    def check_destination(self, path: Path) -> None:
        """Refuse a path that cannot be written, or holds something which saving would lose."""
        if not path.parent.is_dir():
            raise TeachingError(f"{path}: there is no folder {path.parent}")
        if path.exists() and path.resolve() not in self._own_files:
            raise TeachingError(f"{path} exists, and is not the model in use; choose another file")

    def save(self, path: Path, overwrite: bool = False) -> None:
        """Write the weights and the taught signals, as one model file."""
        if not overwrite:
            self.check_destination(path)
        description = self._model.description.model_copy(update={"taught": self.taught})
        save_model(replace(self._model, description=description), path)
        self._own_files.add(path.resolve())


def check_name(name: str, classes: Iterable[str]) -> None:
    if not (0 < len(name) <= LONGEST_NAME and name.isprintable() and name == name.strip()):
        raise TeachingError(
            f"{name!r} is no name: use 1 to {LONGEST_NAME} printable characters,"
            " with no space at either end"
        )
    if name in (*classes, UNKNOWN):
        raise TeachingError(f"{name!r} is one of the model's own answers; choose another name")
