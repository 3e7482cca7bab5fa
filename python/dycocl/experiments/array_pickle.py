"""Read pickles of NumPy arrays without running anything that they name.

Not even NumPy's own constructors are called, because they can be made to build object arrays from
raw pointers. Stand-ins take their arguments and give plain bytes to `numpy.frombuffer`.
"""

import pickle
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray


class _ElementType:
    def __init__(self, code: str, *_flags: object) -> None:
        self.dtype = np.dtype(code)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.dtype = self.dtype.newbyteorder(state[1])


class _Array:
    """Made empty and filled afterwards, as protocols 0 to 4 do. `numpy.asarray` unwraps it."""

    def __init__(self, *_placeholders: object) -> None:
        self.values = np.empty(0)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        _version, shape, element, is_fortran, content = state
        self.values = _from_buffer(content, element, shape, "F" if is_fortran else "C")

    def __array__(self, dtype: None = None, copy: None = None) -> NDArray[Any]:
        return self.values


def _from_buffer(
    content: bytes, element: _ElementType, shape: tuple[int, ...], order: Any
) -> NDArray[Any]:
    return np.frombuffer(content, element.dtype).reshape(shape, order=order)


_STAND_INS = {
    "numpy.dtype": _ElementType,
    "numpy.ndarray": _Array,
    "numpy.core.multiarray._reconstruct": _Array,
    "numpy.core.multiarray.scalar": lambda element, raw: np.frombuffer(raw, element.dtype).item(),
    "numpy.core.numeric._frombuffer": _from_buffer,
    "_codecs.encode": lambda text, _encoding: text.encode("latin1"),  # bytes, below protocol 3
}


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        wanted = f"{module}.{name}".replace("numpy._core.", "numpy.core.")  # NumPy 2's spelling
        if wanted not in _STAND_INS:
            raise pickle.UnpicklingError(f"it asks to run {wanted!r}, and only arrays are allowed")
        return _STAND_INS[wanted]


def load_arrays(file: BinaryIO) -> dict[Any, NDArray[Any]]:
    """A pickled dictionary of read-only arrays. Python 2's strings come as bytes.

    Raises ValueError for anything else.
    """
    try:
        content = _Unpickler(file, encoding="bytes").load()
    except Exception as error:  # a damaged pickle can raise any kind
        raise ValueError(f"it does not load as a pickle: {error}") from error
    if not isinstance(content, dict):
        raise ValueError("its pickle holds no dictionary")
    return {key: np.asarray(value) for key, value in content.items()}
