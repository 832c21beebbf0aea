"""`--follow`: another program writes an app's database, and the map follows."""

import json
import sqlite3
import time
from urllib.request import urlopen

import pytest
from playwright.sync_api import expect

CORE_DATA = """
    CREATE TABLE Z_PRIMARYKEY (Z_ENT INTEGER PRIMARY KEY, Z_NAME VARCHAR, Z_SUPER INTEGER, Z_MAX INTEGER);
    INSERT INTO Z_PRIMARYKEY VALUES (1, 'Location', 0, 1), (2, 'Note', 0, 0);
    CREATE TABLE ZLOCATION (Z_PK INTEGER PRIMARY KEY, Z_ENT INTEGER, Z_OPT INTEGER, ZLATITUDE FLOAT, ZLONGITUDE FLOAT,
        ZTIMESTAMP TIMESTAMP);
    CREATE TABLE ZNOTE (Z_PK INTEGER PRIMARY KEY, Z_ENT INTEGER, Z_OPT INTEGER, ZTEXT VARCHAR);
    CREATE TABLE ACHANGE (Z_PK INTEGER PRIMARY KEY, ZCHANGETYPE INTEGER, ZENTITY INTEGER, ZENTITYPK INTEGER);
    INSERT INTO ZLOCATION VALUES (1, 1, 1, 45.5, -73.5, 700000000);
"""


def view_once(url, test):
    deadline = time.monotonic() + 30
    while not test(view := json.load(urlopen(url + "api/view"))):
        assert time.monotonic() < deadline, view
        time.sleep(0.02)
    return view


def test_a_row_from_the_shell_appears_on_the_map(ambit, page):
    app = sqlite3.connect(ambit.folder / "Trail.sqlite", isolation_level=None)
    app.executescript("PRAGMA journal_mode = WAL;" + CORE_DATA)
    schema = app.execute("SELECT * FROM sqlite_schema").fetchall()
    page.goto(ambit.serve("open", "Trail.sqlite", "--follow", "--no-browser"))
    expect(page.locator("#count")).to_have_text("1")
    ambit.sql("Trail.sqlite", "INSERT INTO ZLOCATION (ZLATITUDE, ZLONGITUDE) VALUES (45.50001, -73.50001)")
    expect(page.locator("#count")).to_have_text("2")
    assert ambit.stop()[0] == 0

    # It catches up with what happened while it was not running.
    app.execute("DELETE FROM ZLOCATION WHERE Z_PK = 2")
    url = ambit.serve("serve", "Trail.ambit", "--follow", "Trail.sqlite")
    assert [row["time"] for row in view_once(url, bool)["rows"]] == ["2023-03-08T20:26:40Z"]
    assert "Following Location: 0 added, 0 updated, 1 removed." in ambit.stop()[1]
    assert app.execute("SELECT * FROM sqlite_schema").fetchall() == schema


@pytest.mark.parametrize("journal", ["DELETE", "PERSIST", "WAL"])
def test_a_writer_that_does_not_wait_is_never_refused(ambit, journal):
    app = sqlite3.connect(ambit.folder / "app.sqlite", isolation_level=None, timeout=0)
    app.executescript(f"PRAGMA journal_mode = {journal}; CREATE TABLE fix (id INTEGER PRIMARY KEY, north, east)")
    options = ["--latitude", "north", "--longitude", "east", "--as", "track"]
    url = ambit.serve("open", "app.sqlite", "--follow", "--no-browser", *options)
    for number in range(60):
        app.execute("INSERT INTO fix (north, east) VALUES (1, ?)", [number / 10_000])
        time.sleep(0.003 * (number % 12))
    view_once(url, lambda view: view["fixes"] == 60)


def test_tables_that_come_and_go_are_followed(ambit):
    ambit.sql("app.sqlite", "CREATE TABLE trip (lat, lon); INSERT INTO trip VALUES (1, 2)")
    url = ambit.serve("open", "app.sqlite", "--follow", "--no-browser")
    ambit.sql("app.sqlite", "ALTER TABLE trip RENAME TO ride; CREATE TABLE dock AS SELECT 3 AS lat, 4 AS lon")
    view_once(url, lambda view: sorted(row["layer"] for row in view["rows"]) == ["dock", "ride"])


def test_a_wrong_call_names_its_cause(ambit):
    ambit.sql("notes.sqlite", "CREATE TABLE note (text)")
    ambit.write("places.csv", "lat,lon\n1,2\n" * 20)
    for arguments, status, words in [
        (["notes.sqlite"], 1, "no table with a latitude and a longitude"),
        (["places.csv"], 1, "not an SQLite database"),
        (["missing.sqlite"], 1, "does not exist"),
        (["notes.sqlite", "--crs", "EPSG:27700"], 2, "--crs does not go with --follow"),
        ([], 2, "needs the file"),
    ]:
        assert words in ambit.run("open", *arguments, "--follow", "--port", "0", status=status).stderr
    assert not list(ambit.folder.glob("*.ambit"))
