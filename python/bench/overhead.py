"""What Python adds to a fit. Run it in a checkout, with polars, pyarrow and a release build."""

import subprocess
import timeit
from functools import partial
from statistics import median

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa

import placate
from placate._tables import table

SIDS = "deaths ~ nonwhite + offset(log(expected)) + bym2(fips, graph='examples/sids/sids.gal')"
FILE = "examples/sids/data.csv"
HOSTS = {"pandas": pd.DataFrame, "polars": pl.from_pandas, "Arrow": pa.table}
ROUNDS, REPEATS, ROWS = 10, 50, 1_000_000


def times(call, repeats):
    return timeit.repeat(call, "import gc; gc.enable()", number=1, repeat=repeats)


def in_rust():
    example = ["cargo", "run", "--quiet", "--release", "--package", "placate-cli", "--example", "time_fit"]
    return list(map(float, subprocess.check_output([*example, SIDS, FILE, "poisson", str(REPEATS)]).split()))


def small_fits():
    """Rust and each host take turns, so that a drift in the machine's speed falls on all alike."""
    fits = {
        name: partial(placate.fit, SIDS, make(pd.read_csv(FILE)), "poisson") for name, make in HOSTS.items()
    }
    seconds = {name: [] for name in ["Rust", *fits]}
    for _ in range(ROUNDS):
        seconds["Rust"] += in_rust()
        for name, fit in fits.items():
            seconds[name] += times(fit, REPEATS)
    return {name: median(own) for name, own in seconds.items()}


def million_rows():
    """Simulated: five columns of floats, and one each of integers, categories and text."""
    random = np.random.default_rng(1)
    data = pd.DataFrame(random.normal(size=(ROWS, 5)), columns=["y", "x1", "x2", "x3", "x4"])
    data["age"] = random.integers(0, 90, ROWS)
    data["site"] = pd.Categorical(random.integers(0, 100, ROWS).astype(str))
    data["person"] = [f"p{person:05}" for person in random.integers(0, 20_000, ROWS)]
    formula = "y ~ x1 + x2 + x3 + x4 + age + (1 | site) + (1 | person)"
    return {name: median(times(partial(table, make(data), formula), 9)) for name, make in HOSTS.items()}


small, large = small_fits(), million_rows()
print(f"The small fit takes {1000 * small['Rust']:.2f} ms in Rust.\n")
print("| Table | Added to a small fit (ms) | Handing over a million rows (s) |\n|---|--:|--:|")
for name in HOSTS:
    print(f"| {name} | {1000 * (small[name] - small['Rust']):.2f} | {large[name]:.3f} |")
