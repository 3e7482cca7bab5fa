"""Threads that each run the network on one core.

The network's operations are too small for PyTorch to split well, so whole batches run side by side.
"""

import threading
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import torch

from dycocl.forking import leave_threads_at_fork

MOST_CORES = 4  # beyond this, Python's lock is the limit

_starting = threading.Lock()


def core_count() -> int:
    """`OMP_NUM_THREADS` lowers it."""
    return min(torch.get_num_threads(), MOST_CORES)


def core_pool() -> ThreadPoolExecutor:
    """Shared by every engine, so that several blocks do not crowd the cores."""
    with _starting:
        return _pool()


@cache
def _pool() -> ThreadPoolExecutor:
    count, callers_setting = core_count(), torch.get_num_threads()
    all_started = threading.Barrier(count)

    def keep_to_one_core(_: int) -> None:
        all_started.wait()
        torch.get_num_threads()  # makes PyTorch set this thread up now, and not undo the next line
        torch.set_num_threads(1)

    pool = ThreadPoolExecutor(count, "inference")
    list(pool.map(keep_to_one_core, range(count)))
    torch.set_num_threads(callers_setting)  # the last call also sets the default for new threads
    return pool


leave_threads_at_fork(_pool.cache_clear)
