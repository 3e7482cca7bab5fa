"""The detector's transforms, on the threads that also run the network."""

from collections.abc import Callable

import numpy as np
import torch
from numpy.typing import NDArray

from dycocl.recognition.runtime.cores import core_pool
from dycocl.spectrum.transform import Block, Transformer


class PooledTransformer(Transformer):
    """PyTorch transforms twice as fast as SciPy, and here it is loaded anyway."""

    def start(self, make: Callable[[], Block]) -> Callable[[], Block]:
        return core_pool().submit(make).result

    def spectra(
        self, frames: NDArray[np.float32], window: NDArray[np.float32]
    ) -> NDArray[np.complex64]:
        weighted = torch.from_numpy(frames) * torch.from_numpy(window)
        return torch.fft.fft(weighted.view(torch.complex64)).numpy()
