"""Graphs, maps and matrices from other packages."""

import pickle

import geopandas
import libpysal
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import shapely
from conftest import EXAMPLES, SIDS, assert_same
from scipy import sparse

import placate

FORMULA = "cases ~ besag(area, graph='{}')"
GRID = nx.convert_node_labels_to_integers(nx.grid_2d_graph(3, 3), first_label=1)
LISTS = nx.to_dict_of_lists(GRID)
SQUARES = geopandas.GeoDataFrame(
    {"code": range(1, 10)}, geometry=[shapely.box(x, y, x + 1, y + 1) for x in range(3) for y in range(3)]
)


@pytest.fixture(scope="module")
def counties():
    return geopandas.read_file(EXAMPLES / "sids/sids.geojson")


@pytest.mark.parametrize(
    "source",
    [
        GRID,
        GRID.to_directed(),
        LISTS,
        libpysal.weights.W(LISTS),
        libpysal.graph.Graph.from_dicts(LISTS).transform("r"),
        (nx.to_scipy_sparse_array(GRID), list(GRID)),
        (sparse.triu(nx.to_scipy_sparse_array(GRID)), list(GRID)),
        (nx.to_numpy_array(GRID), list(GRID)),
        nx.to_pandas_adjacency(GRID),
        placate.Graph(SQUARES, "code", rule="rook"),
        pickle.loads(pickle.dumps(placate.Graph(SQUARES.set_index("code").geometry, rule="rook"))),
        EXAMPLES / "panel/map.gal",
    ],
    ids=lambda source: type(source).__name__,
)
def test_every_kind_of_graph_fits_as_its_file(panel, source):
    wanted = placate.fit(FORMULA.format(EXAMPLES / "panel/map.gal"), panel, "poisson")
    assert_same(
        placate.fit(FORMULA.format("map"), panel, "poisson", graphs={"map": source}).effects, wanted.effects
    )


def test_a_geodataframe_fits_and_is_mapped_as_its_file(sids, counties):
    wanted = placate.fit(SIDS.format(EXAMPLES / "sids/sids.geojson"), sids, "poisson")
    found = placate.fit(SIDS.format("map"), sids, "poisson", graphs={"map": counties})
    assert_same(found.effects, wanted.effects)
    assert found.report().html.count("<use") == wanted.report().html.count("<use") >= 100


def test_a_geodataframe_is_data_too(sids, counties):
    table = counties.assign(fips=counties["FIPS"].astype(int)).merge(sids, on="fips")
    assert placate.fit(SIDS.format("map"), table, "poisson", graphs={"map": counties}).size.fitted == 100


def test_neighbours_agree_with_pysal(counties, tmp_path):
    theirs = libpysal.graph.Graph.build_contiguity(counties.set_index("FIPS"), rook=False).adjacency.index
    graph = placate.Graph(counties, "FIPS")
    graph.save(tmp_path / "map.gal")
    for own in graph, placate.Graph(tmp_path / "map.gal"):
        assert set(map(frozenset, own.edges.to_numpy())) == {frozenset(map(str, pair)) for pair in theirs}


def test_islands_are_named_and_can_be_linked():
    apart = SQUARES.iloc[[0, 1, 8]].set_index("code")
    assert "island `9`" in repr(placate.Graph(apart))
    assert placate.Graph(apart, links=[(9, 2)]).edges.to_numpy().tolist() == [["1", "2"], ["2", "9"]]
    assert placate.Graph(apart.set_geometry([None, *apart.geometry[1:].force_3d(1)])).ids == ["1", "2", "9"]


def test_a_sparse_precision_fits_as_its_file():
    entries = pd.read_csv(EXAMPLES / "survey/stream.csv")
    ids = pd.Index(entries[["i", "j"]].to_numpy().ravel()).unique()
    matrix = sparse.csr_array(
        (entries["value"], (ids.get_indexer(entries["i"]), ids.get_indexer(entries["j"])))
    )
    formula, data = "count ~ gmrf(reach, precision='{}')", EXAMPLES / "survey/data.csv"
    wanted = placate.fit(formula.format(EXAMPLES / "survey/stream.csv"), data, "poisson")
    assert_same(
        placate.fit(formula.format("q"), data, "poisson", graphs={"q": (matrix, ids)}).effects, wanted.effects
    )


@pytest.mark.parametrize(
    ("graphs", "message"),
    [
        ({"mpa": GRID}, "did you mean `mpa`"),
        ({"map": {**LISTS, 1: [2]}}, "`4` has `1` as a neighbour, but"),
        ({"map": {1: [2]}}, "the neighbour 2 is not itself an area"),
        ({"map": nx.to_scipy_sparse_array(GRID)}, "area `9` is not in the graph"),
        ({"map": np.ones((9, 8))}, "has the shape"),
        ({"map": (np.full((9, 9), np.nan), list(GRID))}, "missing entry"),
        ({"map": nx.to_pandas_edgelist(GRID)}, "different ids"),
        ({"map": SQUARES.set_geometry(SQUARES.centroid)}, "feature 1 is not a polygon"),
    ],
)
def test_bad_graphs_are_refused(panel, graphs, message):
    with pytest.raises(placate.InputError, match=message):
        placate.fit(FORMULA.format("map"), panel, "poisson", graphs=graphs)
