"""Small results, and how results are shown in a notebook."""

import os
from dataclasses import dataclass
from html import escape
from typing import Literal

import pandas as pd

from ._native import write_report
from ._tables import Path


def as_html(*parts: str | pd.DataFrame) -> str:
    """Paragraphs and tables in which users' text is neither markup nor mathematics."""

    def shown(part: str | pd.DataFrame) -> str:
        if isinstance(part, str):
            return f"<p>{escape(part)}</p>"
        return part.to_html(max_rows=60, na_rep="", float_format="{:.4g}".format, border=0)

    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(map(shown, parts))}</div>'


@dataclass(frozen=True)
class Conflict:
    """A prior that the data contradict, and that holds the posterior away from them."""

    parameter: str
    statement: str
    """A prior to use instead, which would let the data speak."""
    text: str

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Verdict:
    """How a posterior was computed, and how far it can be trusted."""

    method: Literal["laplace", "corrected", "quadrature", "mcmc"]
    reliable: bool
    """Whether that method passed its own checks."""
    fast_error: float | None
    """The self-check's estimate of the fast method's largest error, in posterior sds."""
    text: str
    conflicts: tuple[Conflict, ...]
    """The priors that the data contradict. The posterior is right under them, but owes much to them."""

    def __str__(self) -> str:
        return "\n".join([self.text, *map(str, self.conflicts)])


@dataclass(frozen=True)
class Size:
    """How large a model is."""

    fitted: int
    """Rows with a response."""
    predicted: int
    """Rows without one."""
    coefficients: int
    latent: int
    """Fixed effects and latent nodes."""
    hyperparameters: int
    factor: int
    """Entries of the sparse factor, on which memory and time depend."""


@dataclass(frozen=True, eq=False)
class Scores:
    """How well a fit predicts rows that are left out."""

    totals: pd.DataFrame
    """WAIC and DIC, where lower is better, and the log scores `loo` and `lgo`, where higher is."""
    rows: pd.DataFrame
    """Each row's log density and PIT."""

    def __repr__(self) -> str:
        return self.totals.to_string(na_rep="")

    def _repr_html_(self) -> str:
        return as_html(self.totals)


@dataclass(frozen=True, eq=False)
class Findings:
    """The result of a comparison or a sensitivity analysis."""

    table: pd.DataFrame
    """Every number."""
    text: str
    """The main ones, and what they mean."""

    def __repr__(self) -> str:
        return self.text.rstrip()


@dataclass(frozen=True)
class Report:
    """One HTML page that works offline. A notebook shows it in place."""

    html: str

    def save(self, path: Path) -> None:
        """Writes the page. Only an earlier report is replaced."""
        write_report(os.path.expanduser(path), self.html)

    def __repr__(self) -> str:
        return f"<placate.Report of {len(self.html):,} characters; use .save(path)>"

    def _repr_html_(self) -> str:
        return (
            f'<iframe sandbox srcdoc="{escape(self.html)}" style="width:100%;height:48em;border:0"></iframe>'
        )
