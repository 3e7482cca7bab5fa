import pytest

from dycocl.recognition.record import Record


@pytest.fixture
def record():
    """A finished emission in a band sampled at 1 MS/s."""
    return Record(
        id=7,
        state="end",
        sample_start=200_000,
        sample_count=100_000,
        time_s=0.2,
        duration_s=0.1,
        utc="2024-01-02T03:04:05.200000Z",
        offset_hz=250e3,
        freq_hz=434.17e6,
        bandwidth_hz=50e3,
        power_dbfs=-20.0,
        snr_db=18.0,
        symbol_rate_hz=40e3,
        modulation="QPSK",
        confidence=0.97,
        label="QPSK",
    )
