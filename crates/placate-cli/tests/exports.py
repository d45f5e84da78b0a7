"""Runs the code from `placate prior --export` in Stan or PyMC, and compares log densities.

Usage:
    python exports.py PLACATE pymc
    python exports.py PLACATE stan CMDSTAN_FOLDER
"""

import csv
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

PRIORS = [
    ["P(@sd > 1) = 0.01"],
    ["P(@sd > 1) = 0.01", "--scale", "precision"],
    ["P(@phi < 0.5) = 2/3", "--graph", "map.csv"],
    ["P(@dof < 10) = 0.5"],
    ["P(abs(@rho) > 0.5) = 0.5"],
    ["P(@rho > 0) = 0.9"],
    ["P(abs(@rho) > 0.2) = 0.1", "--exchangeable", "4"],
    ["P(@hurst > 0.9) = 0.1"],
    ["P(@overdispersion > 1) = 0.05"],
    ["P(abs(@skewness) > 0.5) = 0.1"],
    ["P(@shape > 2 or @shape < 0.5) = 0.1"],
    ["P(@shape > 2 or @shape < 0.5) = 0.1", "--family", "gamma"],
    ["P(@shape < 1) = 0.05", "--family", "gamma"],
    ["P(@range < 50) = 0.05", "--dim", "3"],
    ["P(@share > 0.75) = 0.8"],
    ["P(@zero > 0.5) = 0.1"],
    ["P(@intraclass > 0.5) = 0.01"],
    ["@precision ~ gamma(1, 5e-5)", "--scale", "sd"],
    ["@dof ~ gamma(2, 0.1)"],
    ["@sd ~ half_normal(2)"],
    ["@sd ~ half_t(3, 1)"],
    ["@variance ~ lognormal(-1, 2)"],
    ["@sd ~ uniform(1, 5)"],
    ["@rho ~ beta(2, 5)"],
]
PROBABILITIES = "0.005,0.02,0.1,0.3,0.495,0.4999,0.5,0.505,0.7,0.9,0.98,0.995"
TOLERANCE = 1e-8


def run(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def column(*command):
    return [line.split(",")[1] for line in run(*command).split()[1:]]


def ask(placate, program):
    """Each prior's name, its exported code, some values and placate's log densities there."""
    for number, (statement, *options) in enumerate(PRIORS):
        command = [placate, "prior", statement.replace("@", f"p{number}."), *options]
        values, code = column(*command, "--quantiles", PROBABILITIES), run(*command, "--export", program)
        expected = column(*command, "--at", ",".join(values))
        yield re.search(rf"p{number}_\w+?_prior", code)[0], code, values, expected


def in_pymc(cases):
    import numpy as np
    import pymc as pm

    for name, code, values, _ in cases:
        exec(code, scope := {})
        with pm.Model() as model:
            x = scope[name]("x")
        assert np.isfinite(model.compile_dlogp()(model.initial_point())).all(), name
        yield from pm.logp(x, np.array(values, dtype=float)).eval()


def in_stan(cases, cmdstan):
    def block(title, code):
        return "".join(re.findall(rf"^{title} {{\n(.*?)^}}", code, re.S | re.M))

    def declared(name, code):
        return re.search(r"`(real<.*?>) x;`", code)[1] + f" {name}_x;\n"

    calls = [f"{name}_lpdf({x})" for name, _, values, _ in cases for x in values]
    parts = {
        "functions": [block("functions", code) for _, code, *_ in cases],
        "transformed data": [block("transformed data", code) for _, code, *_ in cases],
        "parameters": [declared(name, code) for name, code, *_ in cases],
        "model": [f"{name}_x ~ {name}();\n" for name, *_ in cases],
        "generated quantities": [f"real density_{i} = {call};\n" for i, call in enumerate(calls)],
    }
    Path("all.stan").write_text(
        "".join(f"{title} {{\n{''.join(lines)}}}\n" for title, lines in parts.items())
    )
    run("make", "-C", cmdstan, "O=0", Path("all").resolve())
    run("./all", "sample", "num_warmup=20", "num_samples=1", "random", "seed=1", "output", "sig_figs=18")
    lines = Path("output.csv").read_text().splitlines()
    draw = next(csv.DictReader(line for line in lines if not line.startswith("#")))
    return [float(draw[f"density_{i}"]) for i in range(len(calls))]


def main():
    placate, program, *folder = Path(sys.argv[1]).resolve(), sys.argv[2], *map(os.path.abspath, sys.argv[3:])
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        Path("map.csv").write_text("from,to\n" + "".join(f"{i},{i + 1}\n" for i in range(200)) + "a,b\nc,\n")
        cases = list(ask(placate, program))
        theirs = in_pymc(cases) if program == "pymc" else in_stan(cases, *folder)
        ours = [
            (name, x, float(y))
            for name, _, values, expected in cases
            for x, y in zip(values, expected, strict=True)
        ]
        errors = [(abs(other - y), name, x) for other, (name, x, y) in zip(theirs, ours, strict=True)]
    print(f"{len(errors)} values; the worst difference is", "{:.1e}, for {} at {}".format(*max(errors)))
    failures = [error for error in errors if not error[0] < TOLERANCE]
    sys.exit(f"too large: {failures}" if failures else 0)


if __name__ == "__main__":
    main()
