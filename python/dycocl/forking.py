"""A forked process has none of its parent's threads, and would wait for them forever."""

import os
import sys
from collections.abc import Callable

import torch


def leave_threads_at_fork(forget_own: Callable[[], None] = lambda: None) -> None:
    """Keep PyTorch to one thread in a child, and there call `forget_own` for any other pools."""

    def in_child() -> None:
        torch.set_num_threads(1)
        forget_own()

    if sys.platform != "win32":
        os.register_at_fork(after_in_child=in_child)
