"""Draws in ArviZ's layout."""

from typing import Any

import arviz
import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray


def posterior(
    draws: NDArray[np.float64], scalars: list[str], blocks: "list[tuple[str, pd.Index[Any]]]"
) -> Any:
    """The columns of `draws` are the `scalars`, and then each block's levels."""
    coordinates: dict[str, Any] = {"chain": [0], "draw": np.arange(len(draws))}
    variables: dict[str, Any] = {}

    def free(name: str) -> str:
        # A tree reads a slash as a path, and a term may share its name with a slope.
        name = name.replace("/", "\N{DIVISION SLASH}")
        return free(f"{name}_") if name in variables or name in coordinates else name

    for column, name in enumerate(scalars):
        variables[free(name)] = (("chain", "draw"), draws[np.newaxis, :, column])
    start = len(scalars)
    for name, levels in blocks:
        dimension = free(f"{name}_level")
        # netCDF holds no periods, intervals or zones.
        values = levels.to_numpy()
        coordinates[dimension] = np.array(list(map(str, values))) if values.dtype == object else values
        variables[free(name)] = (
            ("chain", "draw", dimension),
            draws[np.newaxis, :, start : start + len(levels)],
        )
        start += len(levels)
    dataset = xr.Dataset(variables, coordinates, {"inference_library": "placate"})
    if arviz.__version__.startswith("0."):
        return arviz.InferenceData(posterior=dataset)
    return xr.DataTree.from_dict({"posterior": dataset})
