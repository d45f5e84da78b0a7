"""Writes the simulated data.csv and stream.csv. Needs NumPy and SciPy."""

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import k1

SITES, RANGE, SD, REACHES = 150, 5.0, 0.7, 10

rng = np.random.default_rng(1)
sites = (10 * rng.random((SITES, 2))).round(2)
x = np.maximum(np.sqrt(8) * cdist(sites, sites) / RANGE, 1e-9)
field = SD * np.linalg.cholesky(x * k1(x)) @ rng.standard_normal(SITES)
counts = rng.poisson(np.exp(1 + field))
height = 100 + 8 * sites[:, 0] + 30 * np.sin(sites[:, 1] / 2)

with open("data.csv", "w") as data:
    print("count,east,north,height,row,column,reach", file=data)
    for count, (east, north), metres in zip(counts, sites, height, strict=True):
        row, column = int(north) + 1, int(east) + 1
        print(f"{count},{east},{north},{metres:.0f},{row},{column},r{column}", file=data)

with open("stream.csv", "w") as stream:
    print("i,j,value", file=stream)
    for reach in range(1, REACHES + 1):
        print(f"r{reach},r{reach},2.1", file=stream)
        if reach < REACHES:
            print(f"r{reach},r{reach + 1},-1", file=stream)
