"""The examples, and the command against which results are checked."""

import io
import subprocess
import sys
from pathlib import Path

import matplotlib
import pandas as pd
import pytest

import placate

matplotlib.use("agg")

EXAMPLES = Path(__file__).parents[2] / "examples"
SIDS = "deaths ~ nonwhite + offset(log(expected)) + bym2(fips, graph='{}')"


def command(*arguments, check=True):
    call = [sys.executable, "-m", "placate", *map(str, arguments)]
    return subprocess.run(call, capture_output=True, text=True, check=check)


def read(source, keys=1):
    """A table that the command wrote, to the last digit."""
    source = io.StringIO(source.stdout) if isinstance(source, subprocess.CompletedProcess) else source
    table = pd.read_csv(source, dtype={"level": str}).fillna({"given": ""})
    return table.set_index(list(table.columns[:keys])) if keys else table


def assert_same(found, wanted):
    """Files leave an infinite mean or sd empty."""
    found, wanted = (table.replace(float("inf"), float("nan")) for table in (found, wanted))
    pd.testing.assert_frame_equal(found, wanted, check_exact=True, check_dtype=False, check_index_type=False)


@pytest.fixture(scope="session")
def sids():
    return pd.read_csv(EXAMPLES / "sids/data.csv")


@pytest.fixture(scope="session")
def panel():
    return pd.read_csv(EXAMPLES / "panel/data.csv")


@pytest.fixture(scope="session")
def sids_fit(sids):
    return placate.fit(SIDS.format(EXAMPLES / "sids/sids.gal"), sids, "poisson", "P(fips.sd > 1) = 0.01")


@pytest.fixture(scope="session")
def panel_fit(panel):
    return placate.fit("cases ~ zone + rain + (1 | area) + rw1(month)", panel, "poisson")
