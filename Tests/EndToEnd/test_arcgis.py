import json
import os
from urllib.parse import urlsplit

import pytest
from arcgis_mock import ArcGIS, error, mercator

BLIND = "no count, no ids"
FAULTS = [
    "none",
    *["short pages", "empty page", "flag never", "flag always", "ignored offset", "no paging", "no count", "no ids"],
    *["error in 200", "429", "429 in 200", "time-out", "not JSON", "cut off", "heavy pages", "no order", "unordered"],
    *["overstated page size", "no description", "ignored outSR", "ignored outSR, no system"],
    *[f"{fault}, {BLIND}" for fault in ["short pages", "empty page", "flag never", "flag always", "ignored offset"]],
    *[f"no paging, {BLIND}", f"no paging, flag never, unordered, {BLIND}", f"ignored offset, flag never, {BLIND}"],
    *["no paging, capped ids", "no paging, capped ids, no count", "no paging, overstated page size, flag never"],
    *[
        f"empty page, flag never, {BLIND}",
        "capped count, capped ids, flag never",
        "no paging, capped count, capped ids",
    ],
    *["no paging, heavy pages", "no paging, short pages"],
]


@pytest.mark.parametrize("faults", FAULTS)
def test_every_record_arrives_whatever_the_server_does(ambit, arcgis, faults):
    arcgis.faults = set(faults.split(", "))
    report = ambit.json("import", "g.ambit", f"{arcgis.service}/0", "--layer", "p", "--timeout", "2")
    assert (report["places"], report["warnings"]) == (250, [])
    facts = "count(DISTINCT OBJECTID_1), round(min(longitude), 6), round(max(longitude), 6), round(max(latitude), 6)"
    assert ambit.sql("g.ambit", f"SELECT {facts} FROM p") == "250|-77.0|-76.751|40.5"
    assert len(arcgis.requests) < 40


def test_a_sound_server_is_asked_no_more_than_it_must_be(ambit, arcgis):
    ambit.run("import", "g.ambit", f"{arcgis.service}/0")
    assert (arcgis.page_requests, len(arcgis.requests)) == (3, 6)


def test_a_view_that_hides_its_ids_is_paged_without_them(ambit, arcgis):
    arcgis.faults = {"hidden ids"}
    report = ambit.json("import", "g.ambit", f"{arcgis.service}/0")
    assert (report["places"], report["warnings"]) == (250, [])


def test_a_long_list_of_ids_is_posted(ambit):
    arcgis = ArcGIS(count=1200)
    arcgis.faults = {"no paging", "overstated page size"}
    assert ambit.json("import", "g.ambit", f"{arcgis.service}/0")["places"] == 1200
    arcgis.close()


@pytest.mark.parametrize("ending", ["FeatureServer", "MapServer/", "MapServer/0?f=pjson", "FeatureServer/0/query"])
def test_any_address_of_a_layer_gives_its_labels_and_codes(ambit, arcgis, ending):
    url = arcgis.service.replace("FeatureServer", ending)
    report = ambit.json("import", "g.ambit", url)
    assert len(report["skipped_files"]) == (0 if "0" in ending else 3)
    [layer] = ambit.json("info", "g.ambit")["layers"]
    assert (layer["name"], layer["key"], layer["roles"]["name"]) == ("Plants", ["OBJECTID_1"], "Nm")
    assert {"name": "Nm", "label": "Plant name", "type": "text", "column": "Nm"} in layer["fields"]
    row = ambit.json("view", "g.ambit")["rows"][1]
    assert (row["time"], row["fields"]["Form"]) == ("1970-01-02T00:00:00Z", "Shrub")


def test_a_pasted_query_keeps_its_selection_and_drops_the_rest(ambit, arcgis):
    (west, south), (east, north) = mercator(-76.9905, 40), mercator(-76.7805, 41)
    box = json.dumps({"xmin": west, "ymin": south, "xmax": east, "ymax": north, "spatialReference": {"wkid": 102100}})
    query = f"where=Form+%3D+1 AND Nm LIKE 'Plant%25'&geometry={box}&geometryType=esriGeometryEnvelope&inSR=102100"
    noise = "&text=&outFields=Nm&outSR=102100&resultOffset=40&resultRecordCount=5&geometryPrecision=1&f=html"
    assert ambit.json("import", "g.ambit", f"{arcgis.service}/0/query?{query}{noise}")["places"] == 105
    assert not any("geometryPrecision" in parameters for _, parameters in arcgis.requests)
    assert ambit.json("refresh", "g.ambit")["unchanged"] == 105
    assert (
        "Invalid where clause" in ambit.run("import", "h.ambit", f"{arcgis.service}/0/query?where=x y", status=1).stderr
    )
    assert ambit.json("import", "h.ambit", f"{arcgis.service}/0/query?where=1=0")["places"] == 0


def test_a_token_is_used_and_never_kept_or_shown(ambit, arcgis):
    arcgis.token = "s3cret.T0ken"
    said = [ambit.run("import", "g.ambit", f"{arcgis.service}/0?token=s3cret.T0ken", "--json")]
    said.append(ambit.run("refresh", "g.ambit", status=1))
    assert "--source-token" in said[-1].stderr
    said.append(ambit.run("refresh", "g.ambit", "--source-token", "s3cret.old", status=1))
    said.append(ambit.run("refresh", "g.ambit", env={**os.environ, "AMBIT_SOURCE_TOKEN": arcgis.token}))
    assert "250 unchanged" in said[-1].stdout
    assert not any("s3cret" in result.stdout + result.stderr for result in said)
    assert not any(b"s3cret" in file.read_bytes() for file in ambit.folder.iterdir())


def test_a_token_reaches_no_other_server(ambit, arcgis):
    other = ArcGIS()
    arcgis.token = "s3cret"
    ambit.run("import", "g.ambit", f"{arcgis.service}/0?token=s3cret", f"{other.service}/0")
    assert ambit.json("refresh", "g.ambit", "--source-token", "s3cret")["unchanged"] == 500
    arcgis.files["/moved/FeatureServer/0"] = 307, {"Location": f"{other.service}/0?f=json&token=s3cret"}, b""
    assert (
        "redirects"
        in ambit.run("import", "g.ambit", f"{arcgis.host}/moved/FeatureServer/0?token=s3cret", status=1).stderr
    )
    arcgis.files["/a.csv"] = 302, {"Location": f"{other.host}/a.csv?token=s3cret"}, b""
    assert "redirects" in ambit.run("import", "g.ambit", f"{arcgis.host}/a.csv?token=s3cret", status=1).stderr
    ambit.run("import", "g.ambit", f"{arcgis.service}/0", f"{other.service}/0", "--source-token", "s3cret", status=2)
    proxied = ambit.run("import", "g.ambit", f"{arcgis.host}/proxy.ashx?{other.host}/a?token=s3cret", status=1)
    assert "s3cret" not in proxied.stderr
    assert not any("token" in parameters for _, parameters in other.requests)
    other.close()


def test_refresh_follows_the_service_and_keeps_local_work(ambit, arcgis):
    ambit.run("import", "g.ambit", arcgis.service)
    ambit.sql("g.ambit", "UPDATE Plants SET Nm = 'Mine' WHERE OBJECTID_1 = 5; DELETE FROM Plants WHERE OBJECTID_1 = 8")
    arcgis.rows.executescript(
        """UPDATE plants SET Nm = 'New', Form = 1 WHERE OBJECTID_1 IN (5, 8, 11);
        DELETE FROM plants WHERE OBJECTID_1 = 14;
        INSERT INTO plants VALUES (9000, 1, 'Late', NULL, 0, -77, 41)"""
    )
    report = ambit.json("refresh", "g.ambit")
    assert [report[key] for key in ("places", "updated", "removed", "skipped", "unchanged")] == [1, 2, 1, 1, 246]
    assert ambit.sql("g.ambit", "SELECT Nm, Form FROM Plants WHERE OBJECTID_1 <= 14") == "Mine|Shrub\nNew|Shrub"
    assert ambit.json("info", "g.ambit")["layers"][0]["credits"] == ["The mock garden"]


@pytest.mark.parametrize("fault, status", [("breaks down", 1), ("withheld", 0), ("count too high", 0)])
def test_an_incomplete_download_removes_nothing(ambit, arcgis, fault, status):
    ambit.run("import", "g.ambit", f"{arcgis.service}/0")
    arcgis.rows.execute("DELETE FROM plants WHERE OBJECTID_1 > 700")
    arcgis.faults, arcgis.page_requests = {fault}, 0
    assert " of its 23" in ambit.run("refresh", "g.ambit", status=status).stderr
    assert ambit.json("info", "g.ambit")["places"] == 250


def test_a_plain_url_is_downloaded_whole_or_not_at_all(ambit, arcgis):
    table = b"name,lat,lon\na,1,2\n"
    arcgis.files["/stops.csv"] = 302, {"Location": "/real"}, b""
    arcgis.files["/real"] = 200, {}, table + b"b,3,4\n"
    assert (
        ambit.json("import", "s.ambit", f"{arcgis.host}/stops.csv?v=2&api_key=s3cret")["layers"][0]["name"] == "stops"
    )
    assert ambit.sql("s.ambit", "SELECT origin FROM ambit_sources") == f"{arcgis.host}/stops.csv?v=2&api_key="
    assert "--source-token" in ambit.run("refresh", "s.ambit", status=1).stderr
    arcgis.files["/real"] = 200, {"Content-Length": 99}, table
    assert "broke off" in ambit.run("refresh", "s.ambit", "--source-token", "new", status=1).stderr
    assert ("/stops.csv", {"v": "2", "api_key": "new"}) in arcgis.requests
    arcgis.files["/real"] = 404, {}, b""
    assert "404" in ambit.run("refresh", "s.ambit", "--source-token", "new", status=1).stderr
    assert "web page" in ambit.run("import", "s.ambit", f"{arcgis.host}/", status=1).stderr
    assert ambit.json("info", "s.ambit")["places"] == 2


def test_open_downloads_once(ambit, arcgis):
    ambit.serve("open", f"{arcgis.service}/0", "--no-browser")
    ambit.stop()
    arcgis.requests.clear()
    ambit.serve("open", f"{arcgis.service}/0", "--no-browser")
    assert "ambit refresh ./Garden.ambit" in ambit.stop()[1]
    assert arcgis.requests == []


@pytest.mark.parametrize(("failing", "code"), [("", 500), ("/query", 499)])
def test_a_failing_layer_is_named_and_its_records_stay(ambit, arcgis, failing, code):
    layer = f"{urlsplit(arcgis.service).path}/3"
    arcgis.files[f"{layer}/query"] = {"features": [{"attributes": {"n": 1}, "geometry": {"x": 1, "y": 2}}]}
    assert ambit.json("import", "g.ambit", arcgis.service)["places"] == 251
    arcgis.files[layer + failing] = error(code, "No.")
    report = ambit.json("refresh", "g.ambit")
    assert (report["unchanged"], report["removed"]) == (250, 0)
    assert report["skipped_files"][0]["name"].endswith("/3") and f"error {code}" in report["skipped_files"][0]["reason"]


def test_codes_heights_and_times_are_read_as_the_layer_describes_them(ambit, arcgis):
    arcgis.faults = {"unknown zone", "heights"}
    ambit.run("import", "g.ambit", f"{arcgis.service}/0")
    row = ambit.json("view", "g.ambit", "--where", "Form_code > 0")["rows"][0]
    assert (row["fields"]["Form"], row["fields"]["z"]) == ("Shrub", 12.5)
    assert ambit.sql("g.ambit", "SELECT Planted FROM Plants WHERE OBJECTID_1 = 8") == "1970-01-02T00:00:00"
