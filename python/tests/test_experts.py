"""Pooled opinions, against the command's. The answers are made up."""

import pickle

import networkx as nx
import pandas as pd
import pytest
from conftest import assert_same, command, read

import placate
from placate import experts

ANSWERS = pd.DataFrame(
    {
        "expert": list("abcd"),
        "rain": [0.2, 0.3, 0.25, 0.35],
        "wet | rain=yes": [0.9, 0.95, 0.85, 1.0],
        "wet | rain=no": [0.1, 0.2, 0.15, None],
    }
)


@pytest.fixture(scope="module")
def pool():
    return experts.pool([("rain", "wet")], ANSWERS, method="laplace", draws=500)


def test_a_pool_is_the_commands(pool, tmp_path):
    (tmp_path / "network.csv").write_text("parent,child\nrain,wet\n")
    ANSWERS.to_csv(tmp_path / "answers.csv", index=False)
    files = (
        "--network",
        tmp_path / "network.csv",
        "--answers",
        tmp_path / "answers.csv",
        "--out",
        tmp_path / "out",
    )
    printed = command("experts", "pool", *files, "--method", "laplace", "--draws", 500, "--report").stdout
    wanted = read(command("experts", "query", tmp_path / "out", "rain", "--given", "wet=yes"))
    for own in pool, pickle.loads(pickle.dumps(pool)):
        assert own.summary() == printed
        assert_same(own.consensus, read(tmp_path / "out/consensus.csv", 3))
        assert_same(own.biases, read(tmp_path / "out/biases.csv"))
        assert_same(own.query("rain", {"wet": "yes"}), wanted)
        assert own.report().html == (tmp_path / "out/report.html").read_text()


def test_a_saved_or_exported_pool_is_a_network(pool, tmp_path):
    pool.save(tmp_path / "pool")
    loaded = pickle.loads(pickle.dumps(experts.Network(tmp_path / "pool")))
    assert_same(loaded.contributions("wet"), pool.contributions("wet"))
    (tmp_path / "mean.net").write_text(pool.export("net"))
    with pytest.warns(placate.PlacateWarning, match="as certain"):
        found = experts.Network(tmp_path / "mean.net").query("wet").loc["yes", "mean"]
    rain, if_so, if_not = pool.consensus.xs("yes", level="state")["mean"]
    assert found == pytest.approx(rain * if_so + (1 - rain) * if_not)


def test_networks_come_from_networkx():
    graph = nx.DiGraph([("rain", "wet")])
    graph.add_node("wind")
    assert experts.Network(graph).states == {node: ["yes", "no"] for node in graph}
    with pytest.raises(placate.InputError, match="cycle"):
        experts.Network(nx.DiGraph([("a", "b"), ("b", "a")]))


def test_the_plot_shows_the_consensus(pool):
    axes = pool.plot()
    assert axes.lines[-1].get_xdata().tolist() == pool.consensus["q500"].tolist()
    assert axes.get_yticklabels()[2].get_text() == "wet=yes | rain=yes"
