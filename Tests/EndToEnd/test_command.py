import os
import re
import shlex
import time

import pytest
from conftest import ROOT

COMMANDS = ["open", "import", "info", "view", "serve", "check", "backup"]


def test_import_reports_every_record_and_adds_nothing_twice(ambit):
    ambit.write("a.csv", "name,lat,lon\nGood,1,2\nBad,95,2\n")
    first = ambit.run("import", "a.ambit", "a.csv")
    assert 'as places in layer "a"' in first.stdout and "Added 1 place, 1 unplaced record." in first.stdout
    assert (
        'line 3: latitude 95 is outside -90...90 (are the axes swapped? --swap-axes says so); "Bad" is kept'
        in first.stderr
    )
    second = ambit.json("import", "a.ambit", "a.csv")
    counts = {"places": 0, "unplaced": 0, "fixes": 0, "shapes": 0, "updated": 0, "unchanged": 2, "skipped": 0}
    assert counts.items() <= second.items()


def test_info(ambit, shops):
    info = ambit.json("info", shops)
    assert (info["places"], info["unplaced"], info["fixes"], info["first_time"]) == (4, 1, 0, None)
    assert info["bbox"] == [2.35, 35.68, 139.69, 48.87]
    assert "shops: 4 places, and 1 without a position" in ambit.run("info", shops).stdout


def test_view(ambit, shops):
    assert ambit.json("view", shops)["count"] == 5
    flags = ["--bbox", "-10,40,10,55", "--zoom", "5", "--measure", "price", "--sort", "price:desc", "--limit", "2"]
    frame = ambit.json("view", shops, *flags, "--dots", "3")
    assert frame["summary"] == {"count": 3, "sum": 90, "mean": 30, "min": 10, "max": 60}
    assert [marker["count"] for marker in frame["markers"]] == [3] and len(frame["dots"]) == 3
    row = {"id": "1-3", "lon": 2.37, "lat": 48.87, "name": "C", "time": "2024-03-01T00:00:00Z", "fields": {"price": 60}}
    assert row.items() <= frame["rows"][0].items() and len(frame["rows"]) == 2
    period = ambit.json("view", shops, "--from", "2024-02-01", "--to", "2024-04-01", "--where", "price < 50")
    assert [row["name"] for row in period["rows"]] == ["B"]
    text = ambit.run("view", shops, *flags).stdout
    assert "3 places in view" in text and re.search(r"1-3 +C +48.87 +2.37 +2024-03-01T00:00:00Z +60", text)


def test_the_sqlite3_shell_can_add_fixes(ambit):
    ambit.run("import", "t.ambit", ambit.write("trail.csv", "lat,lon\n45.5019,-73.5674\n"), "--as", "track")
    ambit.sql("t.ambit", "INSERT INTO trail (latitude, longitude) VALUES (30.2672, -97.7431), (47.6062, -122.3321)")
    legs = ambit.json("view", "t.ambit", "--bbox", "-130,40,-65,55", "--zoom", "4")["lines"]
    assert [leg["kind"] for leg in legs] == ["track", "track"]
    assert (legs[0]["coordinates"][0], legs[1]["coordinates"][1]) == ([-73.5674, 45.5019], [-122.3321, 47.6062])


def test_imported_text_cannot_steer_the_terminal(ambit):
    ambit.run("import", "a.ambit", ambit.write("a.csv", "name,lat,lon,\x1b[2Jx\n\x1b[31mred,1,2,3\n"))
    assert "\x1b" not in ambit.run("view", "a.ambit").stdout + ambit.run("info", "a.ambit").stdout


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        ("veiw shops.ambit", 'Did you mean "view"?'),
        ("shops.csv", "ambit open shops.csv"),
        ("view shops.ambit --mesure price", 'Did you mean "--measure"?'),
        ("view shops.ambit --layer shop", 'Did you mean "shops"?'),
        ("view shops.ambit --sort prize:desc", 'Did you mean "price"?'),
        ("view shops.ambit --where 'pirce > 1'", 'Did you mean "price"?'),
        ("view shops.ambit --bbox 1,2,3", "west,south,east,north"),
        ("view shops.ambit --limit", "needs a value"),
        ("import shops.ambit shops.csv --as tracks", 'Did you mean "track"?'),
        ("import shops.ambit", "Usage"),
        ("serve shops.ambit --port http", "0 to 65535"),
    ],
)
def test_a_wrong_call_exits_2_with_advice(ambit, shops, call, advice):
    result = ambit.run(*shlex.split(call), status=2)
    assert advice in result.stderr and result.stdout == ""


def test_a_bad_file_changes_nothing_and_creates_nothing(ambit, shops):
    ambit.write("cut.json", '{"type": "FeatureCollection", "features": [\n{"type": "Fea')
    before = (ambit.folder / shops).read_bytes()
    for store in (shops, "new.ambit"):
        errors = ambit.run("import", store, "shops.csv", "cut.json", status=1).stderr
        assert errors.startswith("ambit: cut.json, feature 1 (line 2): the file ends early") and errors.count("\n") == 1
    assert (ambit.folder / shops).read_bytes() == before and not list(ambit.folder.glob("new.*"))


def test_a_file_that_is_no_store_is_refused_untouched(ambit, shops):
    before = (ambit.folder / "shops.csv").read_bytes()
    assert "not an Ambit store" in ambit.run("import", "shops.csv", "shops.csv", status=1).stderr
    assert (ambit.folder / "shops.csv").read_bytes() == before
    assert "no store" in ambit.run("info", "missing.ambit", status=1).stderr


@pytest.mark.parametrize("store", ["shops.ambit", "new.ambit"])
def test_ctrl_c_while_writing_leaves_the_store_as_it_was(ambit, shops, store):
    ambit.write("big.csv", "lat,lon,n\n" + "".join(f"{n % 80},{n % 170},{n}\n" for n in range(2_000_000)))
    before = ambit.sql(shops, ".sha3sum --schema")
    process = ambit.start("import", store, "big.csv")
    # A new store is written under a hidden name.
    written = f"{store}-wal" if store == shops else ".ambit-draft-*"
    while not any(file.stat().st_size > 1_000_000 for file in ambit.folder.glob(written)):
        assert process.poll() is None
        time.sleep(0.01)
    status, errors = ambit.stop()
    assert status == 1 and "interrupted" in errors
    assert ambit.sql(shops, ".sha3sum --schema") == before and not list(ambit.folder.glob("new.*"))
    assert not list(ambit.folder.glob(".ambit-draft-*"))


def test_check_finds_and_repairs_a_damaged_index(ambit, shops):
    assert ambit.json("check", shops) == {"ok": True, "problems": []}
    ambit.sql(shops, "UPDATE ambit_blocks SET header = x'00'")
    assert "--repair" in ambit.run("check", shops, status=1).stdout
    ambit.run("check", shops, "--repair")
    ambit.run("check", shops)


def test_open_imports_only_when_needed_and_opens_the_browser(ambit):
    browser = ambit.folder / ambit.write("browser", '#!/bin/sh\necho "$1" > visited\n')
    browser.chmod(0o700)
    os.mkfifo(ambit.folder / "visited")
    url = ambit.serve("open", ambit.write("a.csv", "lat,lon\n1,2\n"), env={**os.environ, "BROWSER": str(browser)})
    assert (ambit.folder / "visited").read_text().strip() == url
    status, errors = ambit.stop()
    assert status == 0 and "Added 1 place" in errors
    ambit.serve("open", "a.csv", "--no-browser")
    assert "Added" not in ambit.stop()[1]
    ambit.serve("open", ambit.write("a.csv", "lat,lon\n1,2\n3,4\n"), "a.ambit", "--no-browser")
    assert "Added 1 place; 1 unchanged" in ambit.stop()[1]


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_examples_and_the_manual_has_every_option(ambit, command):
    assert command in ambit.run("--help").stdout
    options, examples = ambit.run(command, "--help").stdout.split("Examples:")
    assert f"ambit {command} " in examples
    manual = (ROOT / "docs" / "command.md").read_text()
    assert [flag for flag in re.findall(r"^  (--[a-z-]+)", options, re.MULTILINE) if f"`{flag}" not in manual] == []


def test_version(ambit):
    assert re.fullmatch(r"ambit \d+\.\d+\.\d+\n", ambit.run("--version").stdout)


def test_columns_line_up_in_a_terminal_whatever_the_script(ambit):
    names = {"abcd": 4, "東京": 4, "e\u0301": 1, "⚽": 2, "🇯🇵": 2}
    ambit.run("import", "s.ambit", ambit.write("s.csv", "name,lat,lon\n" + "".join(f"{it},7,7\n" for it in names)))
    table = ambit.run("view", "s.ambit", env={"LC_ALL": "C"}).stdout
    for name, cells in names.items():
        assert f"{name}{' ' * (4 - cells)}  {'7':>8}  " in table
