"""Notebooks, plots and ArviZ."""

import arviz
import matplotlib.pyplot as plt
import numpy as np
import pytest

import placate

ODD = "<script>$\\oops$/\x1b"


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@pytest.fixture(scope="module")
def odd_fit(panel):
    table = panel.assign(zone=panel["zone"].replace({"north": "!", "south": ODD}), **{"<b>": panel["area"]})
    return placate.fit("cases ~ zone + month + rw1(month) + (1 | `<b>`)", table, "poisson")


def test_users_text_stays_text(odd_fit):
    for page in odd_fit._repr_html_(), odd_fit.report()._repr_html_():
        assert "lt;script" in page
        assert "<script" not in page and "<b>" not in page
    assert "<script>" in repr(odd_fit) and "\x1b" not in repr(odd_fit)
    axes = odd_fit.plot()
    with pytest.warns(UserWarning, match="Glyph"):
        axes.figure.canvas.draw()
    assert axes.get_yticklabels()[1].get_text() == f"zone[{ODD}]"


def test_plots_show_the_tables(panel_fit, sids_fit):
    assert panel_fit.plot().lines[-1].get_xdata().tolist() == panel_fit.parameters["q500"].tolist()
    curve = panel_fit.effect("month")["q500"]
    assert panel_fit.plot("month").lines[-1].get_xydata().tolist() == [list(point) for point in curve.items()]
    assert (
        sids_fit.plot("fips").lines[-1].get_xdata().tolist() == sorted(sids_fit.effect("fips")["q500"])[::-1]
    )
    with pytest.raises(placate.InputError, match="no term `moth`"):
        panel_fit.plot("moth")


def test_a_posterior_is_drawn_over_its_prior(sids_fit):
    axes = plt.subplots()[1]
    assert sids_fit.plot("fips.sd", ax=axes) is axes
    x, density = axes.lines[0].get_data()
    assert density == pytest.approx(np.log(100) * 100**-x, rel=1e-3)
    heights, edges, _ = axes.patches[0].get_data()
    assert heights @ np.diff(edges) == pytest.approx(1, abs=0.01)


def test_arviz_summarises_the_draws(panel_fit):
    draws = panel_fit.to_arviz(predictor=True)
    found = arviz.summary(draws, var_names="~predictor", kind="stats", round_to="none")
    wanted = panel_fit.parameters
    assert (abs(found["mean"][wanted.index] - wanted["mean"]) < 0.1 * wanted["sd"]).all()
    assert found.loc["area[9]", "sd"] == pytest.approx(panel_fit.effect("area").loc[9, "sd"], rel=0.1)
    rows = draws.posterior["predictor"].mean(["chain", "draw"])
    assert rows.to_numpy() == pytest.approx(panel_fit.predictor["mean"].to_numpy(), abs=0.03)


def test_arviz_takes_any_names(odd_fit):
    posterior = odd_fit.to_arviz(10).posterior
    assert (posterior["month"].shape, posterior["month_"].shape) == ((1, 10), (1, 10, 36))
    assert len(posterior.data_vars) == len(odd_fit.parameters) + 2
