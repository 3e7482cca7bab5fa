"""The `emission_sink` block."""

from pathlib import Path

from gnuradio.dycocl._record_receiver import RecordReceiver

from dycocl.captures import open_capture
from dycocl.captures.annotator import Annotator
from dycocl.errors import DycoclError
from dycocl.files import user_path
from dycocl.recognition.record import Record
from dycocl.report.log import EmissionLog


class emission_sink(RecordReceiver):
    """Append the records that arrive at port `emissions` to a log, or annotate a recording.

    Args:
        path: a `.jsonl` or `.csv` file; what it already holds is kept
        finished_only: leave the `start` and `update` records of a live monitor out of the log
        annotate: the SigMF or raw recording that the monitor gets, from its first sample and at
            its own rate; its metadata is written when the flowgraph ends
    """

    def __init__(
        self, path: str | Path = "", finished_only: bool = True, annotate: str | Path = ""
    ) -> None:
        if not (path or annotate):
            raise DycoclError("give the path of a log, or a recording to annotate")
        self._annotator = None
        if annotate:
            self._annotator = Annotator(open_capture(user_path(annotate)))
        self._log = EmissionLog(path) if path else None
        self._finished_only = finished_only
        self._has_news = False
        super().__init__("emission_sink", self._write)

    def take_queued(self) -> None:
        """Called at the stop, and again whenever a monitor publishes after it."""
        super().take_queued()
        with self._lock:
            # Without a record, the flowgraph may never have run: earlier annotations stay.
            if self._annotator and self._has_news:
                self._has_news = False
                try:
                    self._annotator.save()
                except DycoclError as error:  # one that escaped would end this block's thread
                    self._complain(str(error))

    def _write(self, record: Record) -> None:
        if self._annotator and record.state == "end":
            self._annotator.add(record.as_dict())
            self._has_news = True
        if self._log and (record.state == "end" or not self._finished_only):
            self._log.write(record)
