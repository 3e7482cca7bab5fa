"""The `monitor` block."""

from collections.abc import Collection
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pmt
from gnuradio import gr
from gnuradio.dycocl._lookahead import LookaheadBlock, LookaheadWork
from gnuradio.dycocl._messages import EMISSIONS, to_message, to_pdu
from gnuradio.dycocl._record_receiver import serve_stopped_receivers
from gnuradio.dycocl._streams import LIVE_BUFFER_SAMPLES, Samples
from gnuradio.dycocl._tuning_tags import TuningTags

from dycocl.classes import UNKNOWN
from dycocl.files import user_path
from dycocl.recognition.record import Record
from dycocl.recognition.worker import MonitorWorker, Overload, check_overload
from dycocl.report.shedding import SheddingLog
from dycocl.tuning import Tuning

if TYPE_CHECKING:
    from dycocl.recognition.band_monitor import BandMonitor

PDUS = "pdus"
EVERY_MODULATION = "all"

LARGEST_PIECE = 1 << 18


class monitor(LookaheadBlock):
    """Find, measure and name every emission in a band.

    Port `emissions` sends each record as a dict. Port `pdus` sends the record and the baseband
    samples of each finished emission whose modulation is listed in `baseband`.

    Port `commands` takes a dict or a pair: `teach` (a name, for the latest signal or for record
    `id`), `forget` (a name), `save` (a file) or `model` (a file).

    Args:
        sample_rate: in Hz; 0 follows the stream's `rx_rate` tags
        centre_freq: in Hz; None follows the stream's `rx_freq` tags
        model: a model file, or "" for the shipped one
        device: "auto" (CUDA when present), "cpu" or "cuda"
        overload: "wait" is exact; "drop" sheds samples rather than stall a radio
        live: also report an emission when it starts and while it lasts
        baseband: modulations or names to send on `pdus`, such as ["2FSK", "OOK"], or "all"
        save_to: a model file to write after each change; once it exists, it replaces `model`
    """

    def __init__(
        self,
        sample_rate: float = 0,
        centre_freq: float | None = None,
        model: str | PathLike[str] = "",
        device: str = "auto",
        *,
        overload: Overload = "wait",
        live: bool = False,
        baseband: str | Collection[str] = (),
        save_to: str | PathLike[str] = "",
    ) -> None:
        from dycocl.recognition.band_monitor import BandMonitor  # GRC must not load torch

        check_overload(overload)
        saved = user_path(save_to) if save_to else None
        if saved and saved.exists():
            model = saved
        band = BandMonitor(
            model=model,
            device=device,
            live=live,
            keep_baseband=bool(baseband),
            warn=gr.logger("monitor").warn,
        )
        if saved:
            band.recogniser.check_destination(saved)
        wanted = _wanted_modulations(
            baseband, {*band.recogniser.classes, *band.recogniser.taught, UNKNOWN}
        )
        self._work = _Publisher(band, sample_rate, centre_freq, overload, wanted, saved)
        super().__init__(self._work)

    def set_sample_rate(self, sample_rate: float) -> None:
        self._work.tags.set_sample_rate(sample_rate)

    def set_centre_freq(self, centre_freq: float | None) -> None:
        self._work.tags.set_centre_freq(centre_freq)

    def set_model(self, model: str | PathLike[str]) -> None:
        """Go on with another model. One that cannot be used is logged, and the old one stays."""
        self._work.try_command({"model": model})

    def teach(self, name: str, record_id: int | None = None) -> None:
        """Name the latest signal, or a recent record's; later ones like it carry that label."""
        self._work.obey({"teach": name, "id": record_id})

    def forget(self, name: str) -> None:
        self._work.obey({"forget": name})

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model with its taught names, to a new file or to the one that it came from."""
        self._work.obey({"save": path})

    @property
    def shed_samples(self) -> int:
        """Samples not looked at so far under `overload="drop"`."""
        return self._work.shed.count


def _wanted_modulations(baseband: str | Collection[str], known: set[str]) -> set[str]:
    listed = baseband.split(",") if isinstance(baseband, str) else baseband
    names = {name.strip() for name in listed} - {""}
    if strangers := names - known - {EVERY_MODULATION}:
        raise ValueError(f"baseband names {sorted(strangers)}; the model knows {sorted(known)}")
    return names


class _Publisher(LookaheadWork):
    def __init__(
        self,
        band: "BandMonitor",
        sample_rate: float,
        centre_freq: float | None,
        overload: Overload,
        wanted: set[str],
        save_to: Path | None,
    ) -> None:
        # The next piece can gather while one waits for room, so a file is read in few calls.
        buffer_samples = LIVE_BUFFER_SAMPLES if overload == "drop" else 2 * LARGEST_PIECE
        super().__init__(
            "monitor", buffer_samples, has_output=False, message_ports=(EMISSIONS, PDUS)
        )
        self.tags = TuningTags(sample_rate, centre_freq, self.log.warn)
        self.shed = SheddingLog(self.log.warn, "samples")
        self._band = band
        self._overload = overload
        self._wanted = wanted
        self._save_to = save_to

    def start(self) -> bool:
        self._worker = MonitorWorker(self._band, self._publish, self._overload)
        self._held = 0
        return super().start()

    def advance(self, samples: Samples, output: Samples | None, has_ended: bool) -> int:
        end = min(len(samples), LARGEST_PIECE)
        if end > self._held:
            self._submit(self.nitems_read(0) + self._held, samples[self._held : end])
        if has_ended and end == len(samples):
            # Now, because the blocks that listen are told to finish before `stop` is called.
            self._worker.close()
            return end
        # Leaving a sample unconsumed keeps the scheduler calling until the end can be seen.
        self._held = 1
        return end - self._held

    def obey(self, command: dict[str, Any]) -> None:
        recogniser = self._band.recogniser
        match command:
            case {"model": str() | PathLike() as path}:
                self._band.set_model(path)
                return
            case {"save": path}:
                recogniser.save(user_path(path))
                return
            case {"teach": str(name)}:
                recogniser.teach(name, [recogniser.signature_of(command.get("id"))])
                for other in recogniser.confusable_with(name):
                    self.log.warn(f"{name} and {other} are too alike to be told apart reliably")
            case {"forget": str(name)}:
                recogniser.forget(name)
            case _:
                raise ValueError(f"expected teach, forget, save or model, not {command}")
        if self._save_to:
            recogniser.save(self._save_to)

    def _submit(self, start: int, samples: Samples) -> None:
        shed_before = self._worker.shed_samples
        tags = self.get_tags_in_range(0, start, start + len(samples))
        for part in self.tags.split(samples, start, tags):
            if isinstance(part, Tuning):
                self._worker.retune(part)
            elif self.tags.tuning:
                self._worker.feed(part)
            else:
                if start == 0:
                    self.log.error(
                        "no sample rate: set sample_rate, or tag the stream with rx_rate"
                    )
                self._worker.skip(len(part))
        self.shed.add(self._worker.shed_samples - shed_before)

    def _publish(self, records: list[Record]) -> None:
        for record in records:
            self.message_port_pub(pmt.intern(EMISSIONS), to_message(record))
            names = {EVERY_MODULATION, record.modulation, record.label}
            if record.baseband and self._wanted & names:
                self.message_port_pub(pmt.intern(PDUS), to_pdu(record, record.baseband))
        serve_stopped_receivers()

    def stop(self) -> bool:
        with suppress(Exception):  # `advance` has logged it
            self._worker.close()
        self.shed.report()
        return super().stop()
