"""From a formula and data to a model, and to its fit."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from . import _native
from ._arguments import Method, how, listed, whole
from ._fit import Described, Fit
from ._graphs import structure
from ._results import as_html
from ._tables import Data, Origin, frame, table


def fit(
    formula: str,
    data: Data,
    family: str,
    priors: str | Iterable[str] | None = None,
    *,
    graphs: Mapping[str, Any] | None = None,
    link: str | None = None,
    drop_missing: bool = False,
    method: Method = "auto",
    seed: int = 1,
    threads: int | None = None,
) -> Fit:
    """Fits a latent Gaussian model.

    Args:
        formula: Such as `"cases ~ age + offset(log(expected)) + bym2(area, graph='map')"`.
        data: A pandas, polars or Arrow table, a dict of columns, or a file. A row without a response is
            predicted. A categorical column's first category is its reference.
        family: One of `placate.families()`.
        priors: Statements such as `"P(area.sd > 1) = 0.01"`. Other parameters get their defaults.
        graphs: What the formula names in `graph=` and `precision=`: any source of a `Graph`. Other names are
            files.
        link: "logit", "probit" or "cloglog", if not the family's usual one.
        drop_missing: Leave out rows in which a predictor is missing, and do not refuse them.
        method: "auto" is the fast approximation, and then an exact method if that fails its self-check.
            "laplace" is the fast one regardless, and "mcmc" is NUTS.
        seed: Seeds MCMC. The other methods use no random numbers.
        threads: By default one for each core. Results are the same for any number.

    Raises:
        InputError: If the formula, a prior or the data cannot be used.

    Warns:
        PlacateWarning: If the verdict is that the posterior is not reliable.
    """
    problem, origin = _problem(formula, data, family, priors, graphs, link, drop_missing)
    return Fit(problem.fit(how(method, seed, threads)), origin)


class Model(Described):
    """A model that is checked but not fitted, with the data and graphs that it uses.

    It takes the arguments of `placate.fit`. It can be pickled, so `executor.map(Model.fit, models)` spreads
    fits over processes or a cluster.
    """

    def __init__(
        self,
        formula: str,
        data: Data,
        family: str,
        priors: str | Iterable[str] | None = None,
        *,
        graphs: Mapping[str, Any] | None = None,
        link: str | None = None,
        drop_missing: bool = False,
    ) -> None:
        problem, self._origin = _problem(formula, data, family, priors, graphs, link, drop_missing)
        self._model = problem.build()

    def fit(self, *, method: Method = "auto", seed: int = 1, threads: int | None = None) -> Fit:
        """The fit that `placate.fit` would give."""
        return Fit(self._model.fit(how(method, seed, threads)), self._origin)

    @property
    def notes(self) -> list[str]:
        """How the data and formula were read: islands, gaps, collinear columns."""
        return self._model.notes()

    def implications(self, seed: int = 1) -> pd.DataFrame:
        """What the priors imply on the scale of the response, beside what the data show."""
        return frame(self._model.implications(whole("seed", seed)))

    def summary(self, seed: int = 1) -> str:
        """The model's size, its priors and what they imply, as `placate fit --dry-run` prints them."""
        return self._model.summary(whole("seed", seed))

    def __repr__(self) -> str:
        return f"<placate.Model {self.formula!r}: {self._heading()}>"

    def _repr_html_(self) -> str:
        return as_html(self.formula, self._heading(), self.priors[["source", "words"]], *self.notes)


def _problem(
    formula: str,
    data: Data,
    family: str,
    priors: str | Iterable[str] | None,
    graphs: Mapping[str, Any] | None,
    link: str | None,
    drop_missing: bool,
) -> tuple[_native.Problem, Origin]:
    if not isinstance(formula, str):
        raise TypeError("the formula comes first, and is text such as 'y ~ x'")
    if not isinstance(graphs, Mapping | None):
        raise TypeError("`graphs` is a dict from the names in the formula, such as {'map': counties}")
    columns, origin = table(data, formula)
    structures = {name: structure(name, source) for name, source in (graphs or {}).items()}
    return _native.Problem(formula, columns, family, link, listed(priors), structures, drop_missing), origin
