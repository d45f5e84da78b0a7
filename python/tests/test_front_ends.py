"""The command, Python and R give the same numbers, and open each other's fits.

It needs the R package to be installed, as `.ci/test` sees to.
"""

import subprocess

import pandas as pd
import pytest
from conftest import EXAMPLES, SIDS, assert_same, command, read

import placate

MODELS = [
    ("sids", SIDS.format(EXAMPLES / "sids/sids.geojson"), "poisson", "P(fips.sd > 1) = 0.01"),
    (
        "panel",
        "cases ~ zone + s(rain) + ar1(month) + (1 | area)",
        "negbinomial",
        "zone[south] ~ normal(0, 1)",
    ),
    ("families", "hits | trials(trials) ~ x + (1 | site)", "binomial", "site.sd ~ half_normal(1)"),
]
R = """
library(placate)
given <- as.list(commandArgs(TRUE))
names(given) <- c("formula", "data", "family", "prior", "folder")
setwd(given$folder)
save_fit(placate(as.formula(given$formula), read.csv(given$data), given$family, given$prior), "r")
for (other in c("command", "python")) save_fit(load_fit(other), paste0(other, "-in-r"))
"""


@pytest.mark.parametrize(
    ("example", "formula", "family", "prior"), MODELS, ids=[model[0] for model in MODELS]
)
def test_front_ends_agree(example, formula, family, prior, tmp_path):
    data = EXAMPLES / example / "data.csv"
    command(
        "fit", formula, "--data", data, "--family", family, "--prior", prior, "--out", tmp_path / "command"
    )
    fit = placate.fit(formula, pd.read_csv(data), family, prior)
    fit.save(tmp_path / "python")
    subprocess.run(["Rscript", "-", formula, data, family, prior, tmp_path], input=R, text=True, check=True)

    for name in "command", "python", "r", "command-in-r", "python-in-r":
        folder = tmp_path / name
        assert_same(read(folder / "parameters.csv"), fit.parameters)
        assert_same(read(folder / "effects.csv", 2), fit.effects)
        assert_same(placate.load(folder).predictor, fit.predictor)
        assert_same(read(command("predict", folder)).reset_index(drop=True), fit.predict())
