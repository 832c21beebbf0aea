"""Imports and refreshes lose nothing, leak nothing, and get past a bad member."""

import bz2
import json
import lzma
import os
import shutil
import subprocess
import zipfile
from urllib.request import Request, urlopen

import pytest
from arcgis_mock import ArcGIS
from conftest import ROOT
from test_durability import obey_permissions

MILLS = "id,name,lat,lon\n1,Mill,10,20\n2,Ford,11,21\n"
FORMAT_1 = ROOT / "Tests" / "AmbitStoreTests" / "Formats" / "format-1.ambit"


def ride(day):
    points = [f'<trkpt lat="{n}" lon="{day}"><time>2024-03-0{day}T10:00:0{n}Z</time></trkpt>' for n in (1, 2)]
    return f"<gpx><trk><trkseg>{''.join(points)}</trkseg></trk></gpx>"


def holds(ambit, text):
    return any(text in file.read_bytes() for file in ambit.folder.glob("s*") if file.is_file())


@pytest.fixture
def other():
    mock = ArcGIS()
    yield mock
    mock.close()


def test_restore_brings_back_what_a_refresh_removed(ambit):
    ambit.run("import", "s", ambit.write("p.csv", MILLS))
    ambit.write("p.csv", "id,name,lat,lon\n")
    assert "is empty" in ambit.run("refresh", "s").stderr
    ambit.write("p.csv", "id,name,lat,lon\n1,Quay,12,22\n")
    assert "ambit restore" in ambit.run("refresh", "s").stdout
    assert [revision["removed"] for revision in ambit.json("restore", "s", "--list")["revisions"]] == [2]
    ambit.run("restore", "s")
    assert ambit.sql("s", "SELECT ambit_id, name FROM p") == "1|Mill\n2|Ford"
    assert "nothing to restore" in ambit.run("restore", "s", status=1).stderr


def test_a_pipe_updates_its_own_records_and_no_others(ambit):
    for text in ["id,lat,lon\n1,1,1\n2,2,2\n", "id,lat,lon\n1,1,1\n2,2,3\n", "id,lat,lon\n1,5,5\n"]:
        ambit.run("import", "s", "-", "--layer", "input", input=text)
    assert ambit.sql("s", "SELECT longitude FROM input").split() == ["1.0", "3.0", "5.0"]


def test_addresses_that_differ_only_in_a_key_keep_their_records(ambit, arcgis):
    for sheet in (1, 2):
        arcgis.files["/p.csv"] = 200, {}, f"id,lat,lon\n1,{sheet},1\n".encode()
        ambit.run("import", "s", f"{arcgis.host}/p.csv?sheet_key={sheet}")
    assert ambit.sql("s", "SELECT latitude FROM p").split() == ["1.0", "2.0"]


def test_a_file_that_is_dropped_again_is_updated(ambit, shops):
    url = ambit.serve("serve", shops)
    for text in [MILLS, MILLS.replace("Ford", "Bridge"), "id,name,lat,lon\n1,Quay,12,22\n"]:
        urlopen(Request(f"{url}ui/upload?name=p.csv", text.encode())).read()
    assert ambit.sql(shops, "SELECT name FROM p").split() == ["Mill", "Bridge", "Quay"]


def test_a_skipped_shape_can_be_seen(ambit):
    ambit.run(
        "import", "s", ambit.write("l.csv", 'name,wkt\nA,"LINESTRING (0 0, 1 1)"\nB,"LINESTRING (0 0, 100 95)"\n')
    )
    [record] = ambit.json("skipped", "s")["records"]
    content = json.loads(record["content"])
    assert (content["vertices"], content["fields"]["name"]) == ([["0, 0", "95, 100"]], "B")
    assert "line 3: latitude 95" in ambit.run("skipped", "s").stdout


def test_a_token_reaches_no_source_that_was_imported_without_one(ambit, arcgis):
    arcgis.files["/public.csv"] = arcgis.files["/private.csv"] = 200, {}, MILLS.encode()
    ambit.run("import", "s", f"{arcgis.host}/public.csv")
    variable = {"env": os.environ | {"AMBIT_SOURCE_TOKEN": "hush"}}
    ambit.run("refresh", "s", **variable)
    ambit.run("import", "s", f"{arcgis.host}/private.csv?token=hush")
    ambit.run("refresh", "s", **variable)
    ambit.run("refresh", "s", "--layer", "public", "--source-token", "hush")
    assert [path for path, parameters in arcgis.requests if parameters] == ["/private.csv"] * 2


def test_a_token_does_not_go_to_whichever_host_a_store_names(ambit, arcgis, other):
    arcgis.files["/p.csv"] = other.files["/p.csv"] = 200, {}, MILLS.encode()
    variable = os.environ | {"AMBIT_SOURCE_TOKEN": "hush"}
    ambit.run("import", "theirs", f"{other.host}/p.csv?token=theirs")
    ambit.run("import", "s", f"{arcgis.host}/p.csv?token=hush")
    ambit.sql("s", f"UPDATE ambit_sources SET origin = replace(origin, '{arcgis.host}', '{other.host}')")
    other.requests.clear()
    assert "--source-host" in ambit.run("refresh", "theirs", env=variable, status=1).stderr
    ambit.run("refresh", "theirs", env=variable | {"AMBIT_SOURCE_HOST": arcgis.host}, status=1)
    ambit.run("refresh", "s", env=variable, status=1)
    ambit.run("refresh", "s", "--source-token", "hush", status=1)
    assert other.requests == []
    ambit.run("refresh", "theirs", env=variable | {"AMBIT_SOURCE_HOST": other.host.removeprefix("http://")})
    assert other.requests == [("/p.csv", {"token": "hush"})]


def test_no_secret_is_stored_however_it_is_spelled(ambit, arcgis):
    arcgis.files["/p.csv"] = 200, {}, MILLS.encode()
    names = ["app_secret", "authToken", "x-api-key", "PASSWD", "%74oken", "client%5Fsecret", "SubscriptionKey", "Sig"]
    queries = [f"{name}=hush" for name in names] + ["a=1;token=hush", "key=a;b?hush", "code=hush" + "0" * 20]
    queries += ["u=http%3A%2F%2Fh%2F%3Ftoken%3Dhush", "u=http://me:hush@h/", "u=%252F%253Fkey%253Dhush"]
    urls = [f"{arcgis.host}/p.csv?n={n}&{query}&keyword=oak&author=me" for n, query in enumerate(queries)]
    result = ambit.run("import", "s", *urls)
    assert "hush" not in result.stdout + result.stderr and not holds(ambit, b"hush")
    kept = ambit.sql("s", "SELECT count(*) FROM ambit_sources WHERE origin LIKE '%&keyword=oak&author=me'")
    assert int(kept) == len(urls) == sum("hush" in str(parameters) for _, parameters in arcgis.requests)


def test_a_secret_that_format_1_stored_is_cleaned_out(ambit, arcgis):
    arcgis.files["/trees.csv"] = 200, {}, b"id,name,lat,lon\nT1,Oak,40.5,-77.25\nT3,Yew,,\nT4,Maple,-33.9,179.9\n"
    shutil.copy(FORMAT_1, ambit.folder / "s")
    url = f"{arcgis.host}/trees.csv?app_secret=hush"
    ambit.sql("s", f"UPDATE ambit_sources SET origin = '{url}', location = '{url}' WHERE layer = 4")
    ambit.sql("s", f"PRAGMA secure_delete = OFF; CREATE TABLE t AS SELECT '{url}'; DROP TABLE t")
    ambit.run("info", "s")
    assert not holds(ambit, b"hush")
    report = ambit.json("refresh", "s", "--layer", "trees", "--source-token", "new")
    assert (report["places"], report["unplaced"], report["removed"]) == (0, 0, 0)
    assert arcgis.requests == [("/trees.csv", {"app_secret": "new"})]


def test_keys_that_format_1_made_from_other_bytes_or_from_0_0_still_count(ambit):
    (ambit.folder / "p.csv").write_bytes("name,lat,lon\nCafé,50,20\nNone,0,0\nMill,51,21\n".encode("cp1252"))
    ambit.run("import", "s", "p.csv", "--encoding", "windows-1252")
    # The keys that the first release gave these rows.
    for row, key in enumerate([-3986330103822268960, 3377141728564875887], 1):
        ambit.sql("s", f"UPDATE p SET ambit_key = {key} WHERE ambit_id = {row}")
    assert ambit.json("refresh", "s")["unchanged"] == 3


def test_a_read_only_store_of_format_1_is_read_as_it_is(ambit):
    for name in ("s", "upgraded"):
        shutil.copy(FORMAT_1, ambit.folder / name)
    (ambit.folder / "s").chmod(0o400)
    for command, *options in [["view"], ["info"], ["skipped"], ["restore", "--list"], ["export", "--format", "gpx"]]:
        result = ambit.run(command, "s", *options, preexec_fn=obey_permissions)
        assert result.stdout == ambit.run(command, "upgraded", *options).stdout
    assert (ambit.folder / "s").read_bytes() == FORMAT_1.read_bytes()


def test_a_dump_of_format_1_is_repaired_and_upgraded(ambit):
    shutil.copy(FORMAT_1, ambit.folder / "old")
    subprocess.run(["sqlite3", ambit.folder / "s"], input=ambit.sql("old", ".dump"), text=True, check=True)
    ambit.run("check", "s", "--repair")
    assert ambit.sql("s", "PRAGMA user_version") == "4"
    assert ambit.json("view", "s") == ambit.json("view", "old")


@pytest.mark.parametrize("damage", ["cut off", "checksum", "stream", "method"])
def test_a_bad_member_is_named_and_its_records_stay(ambit, damage):
    def pack(second):
        with zipfile.ZipFile(ambit.folder / "rides.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for day, text in enumerate([ride(1), second, ride(3)], 1):
                archive.writestr(f"{day}.gpx", text)
            return archive.infolist()[1].header_offset

    pack(ride(2))
    ambit.run("import", "whole", "rides.zip")
    start = pack(ride(2)[:-20] if damage == "cut off" else ride(2))
    data = bytearray((ambit.folder / "rides.zip").read_bytes())
    listed = data.rindex(b"2.gpx") - 46
    changes = {"checksum": [start + 14, listed + 16], "stream": [start + 35], "method": [start + 8, listed + 10]}
    for offset in changes.get(damage, []):
        data[offset] = {"method": 97, "stream": 7}.get(damage, data[offset] ^ 1)
    (ambit.folder / "rides.zip").write_bytes(data)
    report = ambit.json("import", "s", "rides.zip")
    assert report["fixes"] == 4
    assert [(file["name"], file["broken"]) for file in report["skipped_files"]] == [("rides.zip/2.gpx", True)]
    assert "2.gpx" in ambit.run("refresh", "whole").stderr
    assert ambit.json("info", "whole")["fixes"] == 6


@pytest.mark.parametrize(("ending", "compress"), [("bz2", bz2.compress), ("xz", lzma.compress)])
def test_a_compressed_file_is_read_whole_or_not_at_all(ambit, ending, compress):
    file = ambit.folder / f"p.csv.{ending}"
    file.write_bytes(compress(MILLS.encode()))
    assert [(layer["name"], layer["records"]) for layer in ambit.json("import", "s", file.name)["layers"]] == [("p", 2)]
    file.write_bytes(file.read_bytes()[:-12])
    assert "cut off" in ambit.run("import", "t", file.name, status=1).stderr
