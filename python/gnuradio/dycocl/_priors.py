"""The `priors` block."""

import numpy as np
from gnuradio import gr
from gnuradio.dycocl._lifetime import KeptAlive
from numpy.typing import NDArray

LONGEST_FRAME = 1 << 16


class priors(KeptAlive, gr.decim_block):
    """The two physical priors of each frame, as float vectors in [0, 1], for plotting.

    Output 0 is the fourth-order cycle spectrum, with 0 Hz in the middle. Output 1 is the
    regularised envelope. A frame with NaN or Inf in it gives zeros.

    Args:
        frame_length: samples in a frame, and values in each vector
    """

    def __init__(self, frame_length: int = 1024) -> None:
        from dycocl.model.priors import priors_for_display  # GRC must not load torch

        if not 2 <= frame_length <= LONGEST_FRAME:
            raise ValueError(f"frame_length must be from 2 to {LONGEST_FRAME}, not {frame_length}")
        super().__init__("priors", [np.complex64], [(np.float32, frame_length)] * 2, frame_length)
        self._compute = priors_for_display
        self._frame_length = frame_length
        self.keep_alive()

    def work(
        self, input_items: list[NDArray[np.complex64]], output_items: list[NDArray[np.float32]]
    ) -> int:
        frames = input_items[0].reshape(-1, self._frame_length)
        output_items[0][:], output_items[1][:] = self._compute(frames)
        return len(frames)
