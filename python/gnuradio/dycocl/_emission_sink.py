"""The `emission_sink` block."""

from pathlib import Path

from gnuradio.dycocl._record_receiver import RecordReceiver

from dycocl.recognition.record import Record
from dycocl.report.log import EmissionLog


class emission_sink(RecordReceiver):
    """Append the records that arrive at port `emissions` to a log.

    Args:
        path: a `.jsonl` or `.csv` file; what it already holds is kept
        finished_only: leave out the `start` and `update` records of a live monitor
    """

    def __init__(self, path: str | Path, finished_only: bool = True) -> None:
        super().__init__("emission_sink", self._write)
        self._log = EmissionLog(path)
        self._finished_only = finished_only

    def _write(self, record: Record) -> None:
        if record.state == "end" or not self._finished_only:
            self._log.write(record)
