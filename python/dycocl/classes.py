"""The names that the shipped models answer with."""

NOISE = "noise"
CARRIER = "carrier"
OFDM = "OFDM"
UNKNOWN = "unknown"

SHIPPED_CLASSES = (
    NOISE,
    CARRIER,
    "OOK",
    "4ASK",
    "2FSK",
    "4FSK",
    "BPSK",
    "QPSK",
    "8PSK",
    "OQPSK",
    "16QAM",
    "64QAM",
    OFDM,
    "CSS",
    "FM",
    "AM",
    "SSB",
)
