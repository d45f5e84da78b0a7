"""Arguments that the command would take as options."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any, Literal, TypeAlias

from ._errors import InputError

Method: TypeAlias = Literal["auto", "laplace", "mcmc"]


def listed(texts: str | Iterable[str] | None) -> list[str]:
    """None, one or many."""
    return [] if texts is None else [texts] if isinstance(texts, str) else list(texts)


def whole(name: str, value: Any) -> int:
    if not (isinstance(value, Integral) and 0 <= int(value) < 2**64):
        raise InputError(f"`{name}` cannot be {value!r}\n  help: give a whole number that is not negative")
    return int(value)


def optional(name: str, value: Any) -> int | None:
    return None if value is None else whole(name, value)


def how(method: Method, seed: int, threads: int | None) -> tuple[str, int, int | None]:
    return str(method), whole("seed", seed), optional("threads", threads)
