"""Writes this folder's files with GDAL, libpysal, openpyxl and Arrow. Run it from this folder."""

from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import geopandas
import libpysal
import openpyxl
import pyarrow
import pyarrow.parquet
from shapely import MultiPolygon, Point, box, force_3d

counties = geopandas.read_file("../../../../../examples/sids/sids.geojson")
for name, rule in [("queen", libpysal.weights.Queen), ("rook", libpysal.weights.Rook)]:
    lists = rule.from_dataframe(counties, ids=list(counties.FIPS)).neighbors
    edges = sorted(f"{a},{b}\n" for a in lists for b in lists[a] if a < b)
    Path(f"sids-{name}.csv").write_text("from,to\n" + "".join(edges))

# A ring, the area that fills its hole, an area in two parts, and an island.
shapes = [box(0, 0, 3, 3) - box(1, 1, 2, 2), box(1, 1, 2, 2)]
shapes += [MultiPolygon([box(9, 9, 10, 10), box(3, 0, 4, 1)]), box(6, 0, 7, 1)]
areas = geopandas.GeoDataFrame({"name": ["a", "b", "c", "Île"], "code": [1, 2, 3, 4]}, geometry=shapes)
areas.to_file("areas.shp")
areas.to_file("areas.gpkg", layer="flat", SPATIAL_INDEX="NO")
areas.set_geometry(force_3d(shapes)).to_file("areas.gpkg", layer="raised", SPATIAL_INDEX="NO")
areas.set_geometry([Point(0, 0)] * 4).to_file("areas.gpkg", layer="towns", SPATIAL_INDEX="NO")

book = openpyxl.Workbook()
for row in [["A title"], [], [None, "id", "x", "day"], [None, "007", 1.234, date(2024, 2, 29)]]:
    book.active.append(row)
book.active.append([None, 'a, "b"', None, datetime(2024, 3, 1, 12, 30)])
for row in [["n", "ill"], [3, True]]:
    (book["More"] if "More" in book else book.create_sheet("More")).append(row)
book.save("book.xlsx")

table = pyarrow.table(
    {
        "id": ["007", None],
        "nested": [[1], [2, 3]],
        "x": pyarrow.array([0.1, float("nan")], pyarrow.float32()),
        "n": [3, -(2**60)],
        "cost": [Decimal("1.25"), Decimal("-0.50")],
        "day": [date(2024, 2, 29), None],
        "stamp": pyarrow.array([datetime(2024, 3, 1), None], pyarrow.timestamp("ns")),
    }
)
codecs = dict(zip(["id", "x", "n", "day"], ["snappy", "gzip", "zstd", "lz4"], strict=True))
pyarrow.parquet.write_table(table, "table.parquet", compression=codecs, store_schema=False)
