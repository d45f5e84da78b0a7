"""Expected counts."""

from collections.abc import Iterable

import pandas as pd

from . import _native
from ._arguments import listed
from ._errors import warn
from ._tables import Data, frame, table


def expected(
    data: Data,
    by: str | Iterable[str],
    strata: str | Iterable[str] = (),
    *,
    cases: str = "cases",
    population: str = "population",
    rates: Data | None = None,
    per: float = 1,
) -> pd.DataFrame:
    """Expected counts by indirect standardisation.

    Args:
        data: Cases and populations, with a row for each stratum of each group.
        by: The columns that make a row of the result, such as the area and year.
        strata: The columns that rates depend on, such as age and sex.
        rates: Reference rates: the strata, and `rate` or cases and population. By default the data's own.
        per: The number of people that `rate` refers to.

    Returns:
        The `by` columns, any others that are constant in each group, the sums of the cases and population,
        and `expected`.
    """
    columns, origin = table(data)
    reference = None if rates is None else table(rates)[0]
    roles = cases, population, listed(strata), listed(by)
    cells, rows, warnings = _native.expected(columns, roles, reference, per)
    warn(warnings)
    first = data.iloc[[row - 1 for row in rows]] if isinstance(data, pd.DataFrame) else pd.DataFrame()
    constant = [
        (name, first[name].array if name in first else origin.labels(name, [cell or None for cell in text]))
        for name, text in cells[:-3]
    ]
    return frame([*constant, *cells[-3:]], 0)
