"""Writes data.csv and map.gal: simulated monthly counts in nine areas on a 3 by 3 grid."""

import math
import random

random.seed(1)
cells = [(row, column) for row in range(3) for column in range(3)]

with open("map.gal", "w") as gal:
    print(len(cells), file=gal)
    for area, cell in enumerate(cells, 1):
        neighbours = [other for other, near in enumerate(cells, 1) if math.dist(cell, near) == 1]
        print(area, len(neighbours), file=gal)
        print(*neighbours, file=gal)


def poisson(mean):
    count, clock = 0, random.expovariate(1)
    while clock < mean:
        count, clock = count + 1, clock + random.expovariate(1)
    return count


with open("data.csv", "w") as data:
    print("area,zone,month,rain,cases", file=data)
    for area, (row, column) in enumerate(cells, 1):
        level, slope = 1.2 + 0.3 * row + random.gauss(0, 0.2), random.gauss(0.1, 0.2)
        for month in range(1, 37):
            rain = round(random.gauss(0, 1), 2)
            season = 0.4 * math.sin(math.pi * month / 6)
            drift = 0.25 * (column - 1) * math.sin(month / 8)
            cases = poisson(math.exp(level + season + drift + slope * rain + 0.3 * math.sin(2 * rain)))
            print(area, "south" if row == 2 else "north", month, rain, cases, sep=",", file=data)
