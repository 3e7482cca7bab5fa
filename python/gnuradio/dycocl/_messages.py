"""Records and commands as PMT messages."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pmt
from pydantic import ConfigDict, TypeAdapter

from dycocl.recognition.record import Record, Value
from dycocl.spectrum.emission import Baseband

# Ports that more than one block has.
COMMANDS = "commands"
EMISSIONS = "emissions"

# Wrapped in a tuple, because a bare dataclass accepts no configuration from outside.
_RECORD = TypeAdapter(
    tuple[Record], config=ConfigDict(arbitrary_types_allowed=True, allow_inf_nan=False)
)


def to_dictionary(values: Mapping[str, Value]) -> pmt.pmt_base:
    """A PMT dict, with nil for None."""
    message = pmt.make_dict()
    for name, value in values.items():
        # Strings become symbols, which are never freed, so the ever-changing clock goes as bytes.
        is_clock = name == "utc" and isinstance(value, str)
        item = np.frombuffer(str(value).encode(), np.uint8) if is_clock else value
        message = pmt.dict_add(message, pmt.intern(name), pmt.to_pmt(item))
    return message


def to_message(record: Record) -> pmt.pmt_base:
    return to_dictionary(record.as_dict())


def from_message(message: pmt.pmt_base) -> Record:
    """Raises ValueError for a message that is not a record."""
    try:
        values = dict(pmt.to_python(message))
        if values.get("utc") is not None:
            values["utc"] = str(values["utc"], "utf-8")
        return _RECORD.validate_python((values,))[0]
    except (TypeError, ValueError) as error:
        raise ValueError("the message is not an emission record") from error


def from_command(message: pmt.pmt_base) -> dict[str, Any]:
    """A dict, or one (key, value) pair. Raises ValueError for anything else."""
    if pmt.is_pair(message) and pmt.is_symbol(pmt.car(message)):
        message = pmt.dict_add(pmt.make_dict(), pmt.car(message), pmt.cdr(message))
    try:
        return dict(pmt.to_python(message))
    except (TypeError, ValueError) as error:
        raise ValueError("a command must be a dict or a (key, value) pair") from error


def to_pdu(record: Record, baseband: Baseband) -> pmt.pmt_base:
    """The record, with the rate and the first input sample of the baseband that follows it."""
    where = {"sample_rate": baseband.sample_rate_hz, "baseband_start": baseband.sample_start}
    return pmt.cons(to_dictionary(record.as_dict() | where), pmt.to_pmt(baseband.samples))
