"""Exceptions and warnings."""

import inspect
import warnings
from collections.abc import Iterable


class PlacateError(Exception):
    """The work could not be done."""

    __module__ = "placate"


class InputError(PlacateError, ValueError):
    """The formula, a prior, the data or a file cannot be used. Rows in its message count from 1."""

    __module__ = "placate"


class PlacateWarning(UserWarning):
    """A result needs a second look."""

    __module__ = "placate"


def warn(messages: Iterable[str]) -> None:
    """Warns at the user's own line."""
    for message in messages:
        level, frame = 1, inspect.currentframe()
        while frame and frame.f_globals.get("__package__") == __package__:
            level, frame = level + 1, frame.f_back
        warnings.warn(message, PlacateWarning, stacklevel=level)
