"""Faults that a user can cure. Each message is one line that names the cause."""


class DycoclError(Exception):
    """Base of every error that commands print as a line instead of a traceback."""


class CaptureError(DycoclError):
    """A recording or a radio cannot be read."""


class ModelError(DycoclError):
    """A model file is missing or damaged, or cannot run as asked."""


class TeachingError(DycoclError):
    """A signal cannot be learnt or forgotten as asked."""


class RecipeError(DycoclError):
    """A training recipe is malformed, or does not match the run that it would resume."""


class DataError(DycoclError):
    """A data set cannot be read, or is too small to be divided as asked."""
