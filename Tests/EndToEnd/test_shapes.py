"""Which shapes are in a box, with GDAL as the judge."""

import json
import random
import re
import subprocess


def test_long_edges_are_in_a_box_when_gdal_says_so(ambit):
    dice = random.Random(1)

    def shape(number):
        east = dice.uniform(-90, 90)
        corners = [[round(east + dice.uniform(-89, 89), 3), round(dice.uniform(-89, 89), 3)] for _ in range(3)]
        line = {"type": "LineString", "coordinates": corners}
        triangle = {"type": "Polygon", "coordinates": [corners + corners[:1]]}
        return {"type": "Feature", "properties": {"n": number}, "geometry": dice.choice([line, triangle])}

    collection = {"type": "FeatureCollection", "features": [shape(number) for number in range(200)]}
    ambit.run("import", "s.ambit", ambit.write("shapes.geojson", json.dumps(collection)))
    for _ in range(8):
        west, south, side = dice.randint(-120, 110), dice.randint(-85, 80), dice.choice([0.01, 1, 10])
        box = [str(edge) for edge in (west, south, west + side, south + side)]
        command = ["ogrinfo", "-q", "-al", "-geom=NO", "-spat", *box, "shapes.geojson"]
        listed = subprocess.check_output(command, cwd=ambit.folder, text=True)
        rows = ambit.json("view", "s.ambit", "--bbox", ",".join(box), "--limit", "200")["rows"]
        assert [row["fields"]["n"] for row in rows] == [int(n) for n in re.findall(r"n \(Integer\) = (\d+)", listed)]
