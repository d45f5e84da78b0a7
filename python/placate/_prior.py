"""One prior alone."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native, _plots
from ._arguments import optional
from ._columns import array
from ._errors import InputError
from ._graphs import Graph
from ._tables import Data, table

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Values: TypeAlias = NDArray[np.float64] | Any
"""An array of the argument's shape, or a NumPy float for a single number."""


class Prior:
    """The distribution that a statement defines, with the methods of a frozen SciPy distribution.

    >>> round(float(Prior("P(sd > 1) = 0.01").sf(1)), 6)
    0.01

    Args:
        statement: As in a model, but without the term's name: `"P(sd > 1) = 0.01"`.
        scale: Shows a statement about an sd, variance or precision as a prior on this scale.
        graph: Any source of a `Graph`, for BYM2's `phi`.
        dim: The number of coordinates, for `range`; 2 by default.
        family: For `shape`; "weibull" by default.
        exchangeable: The number of variables that share the correlation `rho`.
        spline: The numbers of B-splines and of evenly spaced points, for `edf`; (20, 100) by default.
        kld: Your own distance, for a parameter of any name: the columns `value` and `kld`.
    """

    def __init__(
        self,
        statement: str,
        *,
        scale: Literal["sd", "precision"] | None = None,
        graph: Any = None,
        dim: int | None = None,
        family: Literal["weibull", "gamma"] | None = None,
        exchangeable: int | None = None,
        spline: tuple[int, int] | None = None,
        kld: Data | None = None,
    ) -> None:
        context: dict[str, Any] = dict(scale=scale, family=family, spline=spline and tuple(spline))
        context |= dict(dim=optional("dim", dim), exchangeable=optional("exchangeable", exchangeable))
        context["graph"] = None if graph is None else Graph(graph)._native
        context["kld"] = None
        if kld is not None:
            columns = table(kld)[0]
            context["kld"] = {name: columns.column(name).cells() for name in ("value", "kld")}
        self.__setstate__((statement, context))

    def __getstate__(self) -> tuple[str, dict[str, Any]]:
        return self.statement, self._context

    def __setstate__(self, state: tuple[str, dict[str, Any]]) -> None:
        self.statement, self._context = state
        kld = self._context["kld"]
        self._native = _native.Prior(self.statement, dict(self._context, kld=kld and table(kld)[0]))

    def logpdf(self, x: ArrayLike) -> Values:
        return _each(self._native.logpdf, x)

    def pdf(self, x: ArrayLike) -> Values:
        return np.exp(self.logpdf(x))

    def cdf(self, x: ArrayLike) -> Values:
        return _each(self._native.cdf, x)

    def sf(self, x: ArrayLike) -> Values:
        """1 - cdf, but exact far into the tail."""
        return _each(self._native.sf, x)

    def ppf(self, q: ArrayLike) -> Values:
        """The quantiles."""
        return _each(self._native.ppf, q)

    def median(self) -> float:
        return float(self.ppf(0.5))

    def interval(self, confidence: ArrayLike) -> tuple[Values, Values]:
        """The central interval with this probability."""
        confidence = np.asarray(confidence, np.float64)
        if np.any((confidence < 0) | (confidence > 1)):
            raise InputError("the confidence is not a probability\n  help: give a number from 0 to 1")
        return self.ppf((1 - confidence) / 2), self.ppf((1 + confidence) / 2)

    def support(self) -> tuple[float, float]:
        return float(self.ppf(0)), float(self.ppf(1))

    def rvs(self, size: int | tuple[int, ...] | None = None, random_state: Any = None) -> Values:
        """Independent draws. `random_state` is a seed or a NumPy generator."""
        is_legacy = isinstance(random_state, np.random.RandomState)
        return self.ppf((random_state if is_legacy else np.random.default_rng(random_state)).random(size))

    def summary(self) -> str:
        """The prior in words, its quantiles, and whether it leaves room for the base model."""
        return self._native.summary()

    def export(self, program: Literal["stan", "pymc", "inla"]) -> str:
        """Code that gives the same prior in another program."""
        return self._native.export(program)

    def svg(self) -> str:
        """The density and the overfitting check, as `placate prior --plot` draws them."""
        return self._native.svg()

    def plot(self, *, ax: "Axes | None" = None) -> "Axes":
        """Draws the density with matplotlib, without the far end of a long tail."""
        low, upper, high = self.ppf([0.002, 0.75, 0.998])
        if low == high:
            raise InputError("a fixed value has no density to plot\n  help: state a distribution")
        x = np.linspace(low, min(high, low + 4 * (upper - low)), 400)
        return _plots.density(self._native.noun(), x, self.pdf(x), ax)

    def __repr__(self) -> str:
        return f"<placate.Prior of {self._native.noun()}: {self.statement}>"


def _each(function: Callable[[NDArray[np.float64]], NDArray[np.float64]], values: ArrayLike) -> Values:
    return function(array(np.ravel(values), np.float64)).reshape(np.shape(values))[()]
