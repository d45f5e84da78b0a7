"""Does a job of the `placate` command through the package, and prints the seconds that the call took.

The arguments are the command's. Inputs are read before the clock starts, and nothing is saved.
"""

import sys
import time
from functools import partial
from itertools import takewhile

import pandas as pd

import placate

words = list(takewhile(lambda word: not word.startswith("--"), sys.argv[1:]))
# A switch has the value "".
options = dict(
    part.partition(" ")[::2] for part in " ".join(["", *sys.argv[1 + len(words) :]]).split(" --")[1:]
)


def read(name, convert=pd.read_csv):
    return convert(options[name]) if name in options else None


def fit(formula):
    data = read("data")

    def call():
        model = placate.Model(formula, data, options["family"])
        if "dry-run" in options:
            return model.summary()
        fitted = model.fit(method=options.get("method", "auto"))
        if options.keys() & {"scores", "leave-out", "leave-out-nearest"}:
            fitted.scores(options.get("leave-out"), nearest=read("leave-out-nearest", int))
        return fitted.parameters, fitted.effects, fitted.predictor, print(fitted.verdict)

    return call


def pool():
    return partial(placate.experts.pool, "network.csv", pd.read_csv("answers.csv"))


def prepare():
    match words:
        case ["fit", formula]:
            return fit(formula)
        case ["predict", folder]:
            return partial(
                placate.load(folder).predict,
                read("data"),
                scale=options.get("scale", "mean"),
                exceed=read("exceed", float),
                by=options.get("by", ()),
                versus=read("versus"),
            )
        case ["draws", folder]:
            return partial(
                placate.load(folder).draws, read("count", int) or 4000, effects="effects" in options
            )
        case ["report", "pool"]:
            return pool()().report
        case ["report" | "sensitivity" as method, folder]:
            return getattr(placate.load(folder), method)
        case ["compare", *folders]:
            return partial(placate.compare, {folder: placate.load(folder) for folder in folders})
        case ["graph", file]:
            return partial(placate.Graph, file, options["id"])
        case ["expected"]:
            return partial(placate.expected, read("data"), options["by"].split(","), options["strata"])
        case ["prior", statement]:
            return lambda: placate.Prior(statement, graph=options["graph"]).rvs(read("draws", int))
        case ["experts", "pool"]:
            return pool()
        case ["experts", "query", folder, node]:
            method = "contributions" if "contributions" in options else "query"
            given = read("given", lambda text: dict([text.split("=")]))
            return lambda: getattr(placate.experts.Network(folder), method)(node, given)
    sys.exit(f"there is no such job: {words}")


call = prepare()
start = time.perf_counter()
call()
print("seconds =", time.perf_counter() - start)
