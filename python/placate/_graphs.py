"""Neighbours from maps, PySAL, networkx and matrices."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, Literal

import numpy as np
import pandas as pd

from ._columns import array, convert, is_a, spell
from ._errors import InputError
from ._native import Structure
from ._tables import Path, table


class Graph:
    """Which areas are neighbours.

    `graphs=` takes any `source` directly. This class is for choosing how a map's neighbours are found, and
    for looking at them.

    Args:
        source: A GeoDataFrame or GeoSeries; libpysal weights; a networkx graph; a dict of each id's
            neighbours; a square matrix, as a data frame with ids, as `(matrix, ids)`, or bare for the ids 0,
            1, ...; or a file.
        id: The column of a map that names its areas; by default its index.
        rule: With "rook", a shared corner does not make neighbours.
        snap: The widest gap that counts as touching, in the map's units.
        links: Pairs of ids that are neighbours whatever the map shows.
    """

    def __init__(
        self,
        source: Any,
        id: str | None = None,
        *,
        rule: Literal["queen", "rook"] = "queen",
        snap: float | None = None,
        links: Iterable[tuple[Any, Any]] = (),
    ) -> None:
        pairs = [(a, b) for a, b in map(spell, links)]
        if id is None and _is_map(source):
            id = _index_name(source)
        found = structure("map", source)
        if id is None:
            self._native = found.graph()
            if rule != "queen" or snap is not None or pairs:
                raise InputError("`rule`, `snap` and `links` apply to a map\n  help: leave them out")
            self._account = f"areas: {len(self._native.ids())}, links: {len(self._native.edges())}"
        else:
            self._native, self._account = found.neighbours(id, rule, snap, pairs)

    @property
    def ids(self) -> list[str]:
        """The areas' ids, as text."""
        return self._native.ids()

    @property
    def edges(self) -> pd.DataFrame:
        """Each pair of neighbours, once."""
        ids = self.ids
        return pd.DataFrame([(ids[a], ids[b]) for a, b in self._native.edges()], columns=["from", "to"])

    def save(self, path: Path) -> None:
        """Writes a `.gal`, `.graph` (INLA) or `.csv` file."""
        self._native.save(os.path.expanduser(path))

    def __repr__(self) -> str:
        return self._account.rstrip()


def structure(name: str, source: Any) -> Structure:
    """Anything that `Graph` takes, before it is known whether a graph or a precision is wanted."""
    if isinstance(source, Graph):
        return source._native.structure()
    if isinstance(source, str | os.PathLike):
        return Structure.read(os.path.expanduser(source))
    if _is_map(source):
        return _polygons(name, source)
    if is_a(source, "libpysal.weights", "W"):
        return _matrix(name, source.sparse, source.id_order)
    if is_a(source, "libpysal.graph", "Graph"):
        return _matrix(name, source.sparse, source.unique_ids)
    if is_a(source, "networkx", "Graph"):
        return _lists(name, source.adj)
    if isinstance(source, Mapping):
        return _lists(name, source)
    if isinstance(source, pd.DataFrame):
        if spell(source.index) != spell(source.columns):
            raise InputError(
                f"`{name}`: the data frame's rows and columns have different ids\n"
                "  help: give a square matrix, or for a list of edges `networkx.from_pandas_edgelist(edges)`"
            )
        return _matrix(name, source.to_numpy(np.float64), source.index)
    return _matrix(name, *source) if isinstance(source, tuple) and len(source) == 2 else _matrix(name, source)


def _is_map(source: Any) -> bool:
    return is_a(source, "geopandas", "GeoDataFrame", "GeoSeries")


def _index_name(source: Any) -> str:
    return "index" if source.index.name is None else str(source.index.name)


def _polygons(name: str, source: Any) -> Structure:
    columns = source.items() if isinstance(source, pd.DataFrame) else ()
    properties = {str(key): column.array for key, column in columns if column.dtype.name != "geometry"}
    properties.setdefault(_index_name(source), source.index.to_flat_index())
    shapes = [shape if isinstance(shape, bytes) else b"" for shape in source.geometry.to_wkb(flavor="iso")]
    return Structure.polygons(name, shapes, table(properties)[0])


def _lists(name: str, neighbours: Mapping[Any, Iterable[Any]]) -> Structure:
    positions = {area: position for position, area in enumerate(neighbours)}
    try:
        pairs = [(positions[area], positions[other]) for area in neighbours for other in neighbours[area]]
    except KeyError as unknown:
        message = f"`{name}`: the neighbour {unknown} is not itself an area\n  help: give it an entry"
        raise InputError(message) from None
    return Structure.links(convert(name, list(positions)).column, pairs)


def _matrix(name: str, matrix: Any, ids: Any = None) -> Structure:
    if is_a(matrix, "scipy.sparse", "sparray", "spmatrix"):
        entries = matrix.tocoo(copy=True)
        entries.sum_duplicates()
    elif not isinstance(matrix, np.ndarray):
        raise TypeError(f"`{name}` is a {type(matrix).__name__}: see `placate.Graph` for what makes a graph")
    ids = np.arange(matrix.shape[0]) if ids is None else ids
    if matrix.shape != (len(ids), len(ids)):
        raise InputError(
            f"`{name}`: the matrix has the shape {matrix.shape}, for {len(ids)} ids\n"
            "  help: give it a row and a column for each"
        )
    if isinstance(matrix, np.ndarray):
        rows, columns = np.nonzero(matrix)
        values = np.asarray(matrix)[rows, columns]
    else:
        rows, columns, values = entries.row, entries.col, entries.data
    return Structure.matrix(
        convert(name, ids).column, array(rows, np.uintp), array(columns, np.uintp), array(values, np.float64)
    )
