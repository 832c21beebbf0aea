"""The search screen's flags and parameters, against plain Python."""

import json
import struct
from base64 import b64decode
from urllib.parse import urlencode

import pytest
from test_server import request

KINDS = ["flat", "house", "loft"]
HOMES = [
    {
        "name": f"{['Oakleaf', 'Rénové', 'White Oak'][n % 7 % 3]} {n}",
        "price": 90_000_000 if n == 1 else 100_000 + n * 7919 % 500 * 1000,
        "kind": KINDS[n % 3] if n % 10 else None,
        "listed": f"2024-{n % 12 + 1:02}-01T23:30:00Z",
        "tags": ["pool", "lift"][: n % 3],
        "address": {"floor": n % 4},
        "at": [(179 + n % 20 / 10 + 180) % 360 - 180, n / 300],
    }
    for n in range(1, 301)
]


@pytest.fixture
def homes(ambit):
    features = [
        {
            "type": "Feature",
            "geometry": {"type": "Point", "coordinates": home["at"]},
            "properties": {key: value for key, value in home.items() if key != "at"},
        }
        for home in HOMES
    ]
    ambit.write("homes.geojson", json.dumps({"type": "FeatureCollection", "features": features}))
    ambit.run("import", "homes.ambit", "homes.geojson", "--as", "places")
    return "homes.ambit"


def test_one_request_gives_the_whole_screen(ambit, homes):
    flags = [
        ("bbox", "178,-1,-178,2"),
        ("where", "price < 400000 AND kind IN ('house', 'loft')"),
        ("where", "A_CONTAINS(tags, ('pool'))"),
        ("search", "oak"),
        *(("facet", field) for field in ["price", "kind", "tags", "listed:month"]),
        ("zone", "Asia/Tokyo"),
        ("measure", "price"),
        ("quantile", "0.5"),
        ("density", "2"),
        ("density-field", "price"),
        ("sort", "kind:desc"),
        ("sort", "price"),
    ]
    frame = ambit.json("view", homes, *(f"--{name}={value}" for name, value in flags))
    assert request(ambit.serve("serve", homes), f"/api/view?{urlencode(flags)}") == (200, frame)

    tests = {
        "price": lambda home: home["price"] < 400_000,
        "kind": lambda home: home["kind"] in ("house", "loft"),
        "tags": lambda home: "pool" in home["tags"],
    }

    def selected(without=""):
        passing = [home for home in HOMES if all(test(home) for name, test in tests.items() if name != without)]
        return [home for home in passing if "Oak" in home["name"]]

    prices = sorted(home["price"] for home in selected())
    assert frame["count"] == len(prices) > 50
    assert frame["summary"]["median"] == (prices[(len(prices) - 1) // 2] + prices[len(prices) // 2]) / 2
    expected = sorted(selected(), key=lambda home: (-KINDS.index(home["kind"]), home["price"]))
    assert [row["name"] for row in frame["rows"]] == [home["name"] for home in expected[:50]]

    bins = frame["facets"]["price"]["bins"]
    assert bins[-1]["high"] is None and len(bins) > 20
    assert [bin["count"] for bin in bins] == [
        sum(bin["low"] <= home["price"] < (bin["high"] or 1e99) for home in selected("price")) for bin in bins
    ]
    kinds = [home["kind"] for home in selected("kind")]
    assert {value["value"]: value["count"] for value in frame["facets"]["kind"]["values"]} == {
        kind: kinds.count(kind) for kind in KINDS if kind in kinds
    }
    assert frame["facets"]["kind"]["missing"] == kinds.count(None) > 0
    assert [value["value"] for value in frame["facets"]["tags"]["values"]] == ["pool", "lift"]
    assert frame["facets"]["listed"]["bins"][0]["low"] == "2023-12-31T15:00:00Z"

    density = frame["density"]
    size = density["width"] * density["height"]
    counts, means = (
        struct.unpack(f"<{size}{code}", b64decode(density[key])) for key, code in [("counts", "I"), ("means", "d")]
    )
    assert sum(counts) == frame["count"] and frame["markers"] == []
    assert sum(count * mean for count, mean in zip(counts, means, strict=True) if count) == pytest.approx(sum(prices))
    assert density["bbox"][0] <= 178 and -178 <= density["bbox"][2] < 0


def test_rows_come_nearest_or_best_first_and_markers_carry_fields(ambit, homes):
    near = ambit.json("view", homes, "--near", "-179.9,0.5", "--where", "address.floor = 3")["rows"]
    distances = [row["distance_m"] for row in near]
    assert distances == sorted(distances) and near[0]["name"].endswith(" 151")
    best = ambit.json("view", homes, "--search", "oak", "--relevance", "--limit", "300")["rows"]
    assert [row["name"][0] for row in best] == sorted(
        (home["name"][0] for home in HOMES if "Oak" in home["name"]), reverse=True
    )

    flags = [
        "--marker-field",
        "price",
        "--cluster-field",
        "price",
        "--cluster-field",
        "kind",
        "--bbox",
        "178,-1,-178,2",
    ]
    markers = ambit.json("view", homes, *flags)["markers"]
    assert sum(marker["summaries"]["price"]["sum"] for marker in markers) == sum(home["price"] for home in HOMES)
    assert sum(kind["count"] for marker in markers for kind in marker["categories"]["kind"]) == 270
    (pin,) = ambit.json("view", homes, *flags, "--where", "price > 1000000")["markers"]
    assert pin["fields"] == {"price": 90_000_000}


def test_the_text_shows_each_facet(ambit, homes):
    text = ambit.run("view", homes, "--facet", "price", "--facet", "kind", "--near", "180,0", "--limit", "1").stdout
    assert "price: 300 values" in text and " up " in text and "(none)" in text and "METRES" in text


@pytest.mark.parametrize(
    ("flags", "phrase"),
    [
        (["--facet", "prize"], '"price"'),
        (["--facet", "kind:log"], "holds text"),
        (["--facet", "price:5,1"], "ascending"),
        (["--facet", "listed:minute"], "the limit is 10,000"),
        (["--facet", "listed", "--zone", "Mars"], "time zone"),
        (["--density", "0"], "from 1 to 256"),
        (["--near", "1"], "longitude,latitude"),
        (["--quantile", "50"], "from 0 to 1"),
        (["--quantile", "0.5"], "--measure"),
        (["--search", "a", "--search-field", "price"], "cannot be searched"),
    ],
)
def test_a_wrong_flag_says_what_was_expected(ambit, homes, flags, phrase):
    assert phrase in ambit.run("view", homes, *flags, status=2).stderr
