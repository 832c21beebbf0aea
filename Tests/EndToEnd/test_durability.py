"""Crashes, damage, backups, and stores that cannot be written."""

import ctypes
import fcntl
import json
import os
import re
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from conftest import ROOT
from playwright.sync_api import expect
from test_server import request

FIX = {"_type": "location", "lat": 40.5, "lon": -77.25, "tst": 1700000000}
PIN = {"layer": "shops", "lon": 2, "lat": 48}


def obey_permissions():
    """Root may write anything, so the command gives that right up before it starts."""
    drop_capability, override_permissions = 24, 1
    if os.geteuid() == 0:
        assert ctypes.CDLL(None).prctl(drop_capability, override_permissions, 0, 0, 0) == 0


def room_for(size):
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))}


def table(ambit, name, count):
    return ambit.write(name, "lat,lon,n\n" + "".join(f"{n % 80},{n % 170},{n}\n" for n in range(count)))


def files(ambit, pattern="*.ambit*"):
    return sorted(path.name for path in ambit.folder.glob(pattern))


def restore(ambit, store, then=""):
    # The dump of a damaged file ends by undoing itself.
    script = ambit.sql(store, ".dump").replace("ROLLBACK; -- due to errors", "COMMIT;") + then
    subprocess.run(["sqlite3", "restored.ambit"], input=script, text=True, cwd=ambit.folder, check=True)
    return "restored.ambit"


def test_a_sample_of_kills_loses_nothing():
    script = ROOT / "Tests" / "Endurance" / "kills.py"
    result = subprocess.run([sys.executable, script, "--count", "35"], capture_output=True, text=True)
    assert result.returncode == 0 and "Survived 35 of 35 kills" in result.stdout, result.stdout + result.stderr


def start_drafting(ambit, store, source):
    process = ambit.start("import", store, source)
    while not files(ambit, ".ambit-draft-*"):
        assert process.poll() is None
        time.sleep(0.001)
    return process


def test_a_killed_first_import_leaves_no_store_and_the_next_clears_its_draft(ambit):
    process = start_drafting(ambit, "s.ambit", table(ambit, "big.csv", 300_000))
    process.kill()
    process.wait()
    assert [name.partition("-")[0] for name in files(ambit)] == [".ambit"]
    ambit.run("import", "s.ambit", table(ambit, "small.csv", 10))
    assert files(ambit) == ["s.ambit"] and ambit.sql("s.ambit", "PRAGMA journal_mode") == "wal"


def test_a_first_import_that_is_overtaken_goes_into_the_other_store(ambit):
    slow = start_drafting(ambit, "s.ambit", table(ambit, "big.csv", 300_000))
    slow.send_signal(signal.SIGSTOP)
    ambit.run("import", "s.ambit", table(ambit, "small.csv", 10))
    assert len(files(ambit)) == 2
    slow.send_signal(signal.SIGCONT)
    assert slow.wait() == 0 and files(ambit) == ["s.ambit"]
    assert ambit.json("info", "s.ambit")["places"] == 300_010


def test_a_folder_that_a_script_has_locked_takes_a_new_store(ambit):
    folder = os.open(ambit.folder, os.O_RDONLY)
    fcntl.flock(folder, fcntl.LOCK_EX)
    ambit.run("import", "s.ambit", table(ambit, "small.csv", 10))
    os.close(folder)
    assert files(ambit) == ["s.ambit"]


def test_imports_give_the_same_rows_with_no_temporary_folder(ambit):
    """They then read their sources again. The file is several batches long, and brings new fields and forms late."""

    def feature(n):
        ring = [[n % 170, 0], [n % 170 + 1, 0], [n % 170, 1], [n % 170, 0]]
        shapes = [
            {"type": "MultiPolygon", "coordinates": [[ring], [ring, ring]]},
            {"type": "LineString", "coordinates": ring},
        ]
        others = [None, {"type": "Point", "coordinates": [500, 1]}, *shapes]
        point = {"type": "Point", "coordinates": [n % 170, n % 80]}
        fields = {"name": f"é{n}", f"field{n // 5000}": [n, n / 8, True, None, "007"][n // 5000]}
        return {
            "type": "Feature",
            "properties": fields,
            "geometry": others[n % 4] if n > 9000 and n % 7 == 0 else point,
        }

    source = ambit.write("a.geojsonl", "\n".join(json.dumps(feature(n)) for n in range(25_000)))
    reports = [
        ambit.run("import", store, source, env={**os.environ, "TMPDIR": str(folder)})
        for store, folder in [("one.ambit", ambit.folder), ("other.ambit", ambit.folder / "missing")]
    ]
    assert reports[0].stdout.replace("one.ambit", "other.ambit") == reports[1].stdout
    layers = ambit.sql("one.ambit", "SELECT name FROM ambit_layers").splitlines()
    everything = ";".join(f'SELECT *, hex(ambit_key) FROM "{layer}"' for layer in layers)
    assert len(layers) == 2
    assert ambit.sql("one.ambit", everything) == ambit.sql("other.ambit", everything)


def test_a_backup_of_a_store_in_use_is_one_committed_state(ambit):
    ambit.run("import", "s.ambit", table(ambit, "s.csv", 5000))
    url, is_over = ambit.serve("serve", "s.ambit"), threading.Event()

    def add_pairs():
        while not is_over.is_set():
            assert request(url, "/api/edits", "POST", [{"op": "add", **PIN, "layer": "s"}] * 2)[0] == 200

    with ThreadPoolExecutor() as pool:
        writer = pool.submit(add_pairs)
        try:
            for number in range(3):
                acknowledged = request(url, "/api/info")[1]["places"]
                ambit.run("backup", "s.ambit", f"{number}.ambit")
                ambit.run("check", f"{number}.ambit")
                count = ambit.json("info", f"{number}.ambit")["places"]
                assert count >= acknowledged and count % 2 == 0
        finally:
            is_over.set()
        writer.result()
    assert count > 5000
    assert "there already" in ambit.run("backup", "0.ambit", "s.ambit", status=2).stderr
    assert "no/copy.ambit cannot be created" in ambit.run("backup", "s.ambit", "no/copy.ambit", status=1).stderr


def test_a_store_restored_from_a_dump_is_repaired(ambit, shops):
    ambit.run("import", shops, ambit.write("walk.csv", "lat,lon,time\n1,2,1700000000\n1.001,2,1700000060\n"))
    ambit.run("import", shops, ambit.write("lawn.csv", 'wkt\n"POLYGON ((0 0, 1 0, 1 1, 0 0))"\n'))
    ambit.sql(shops, "UPDATE shops SET price = 11 WHERE name = 'A'; DELETE FROM shops WHERE name = 'E'")
    restored = restore(ambit, shops)
    assert "check --repair" in ambit.run("info", restored, status=1).stderr
    ambit.run("check", restored, "--repair")
    assert ambit.json("view", restored) == ambit.json("view", shops)
    assert (ambit.folder / restored).stat().st_mode & 0o777 == 0o600
    assert ambit.sql(restored, "PRAGMA journal_mode; PRAGMA user_version").split() == ["wal", "4"]
    # Edits and deletions are still respected, and no id is used again.
    ambit.run("refresh", restored)
    ambit.sql(restored, "INSERT INTO shops (name, price) VALUES ('F', 1)")
    rows = [(row["id"], row["fields"]["price"]) for row in ambit.json("view", restored, "--layer", "shops")["rows"]]
    assert rows == [("1-1", 11), ("1-2", 20), ("1-3", 60), ("1-4", 40), ("1-6", 1)]


@pytest.mark.parametrize(
    ("change", "message"),
    [("ALTER TABLE ambit_layers ADD COLUMN later", "ambit_layers"), ("DROP TABLE ambit_layers", "not an Ambit store")],
)
def test_repair_leaves_a_file_that_it_does_not_know(ambit, shops, change, message):
    restored = ambit.folder / restore(ambit, shops, then=change)
    before = restored.read_bytes()
    assert message in ambit.run("check", restored, "--repair", status=1).stderr
    assert restored.read_bytes() == before


@pytest.mark.parametrize(("victim", "part"), [("s", "Its rows"), ("ambit_block_columns", "Its index")])
def test_a_damaged_page_is_reported_and_the_rest_can_be_saved(ambit, victim, part):
    ambit.run("import", "s.ambit", table(ambit, "s.csv", 3000))
    page = int(ambit.sql("s.ambit", f"SELECT max(pageno) FROM dbstat WHERE name = '{victim}' AND pagetype = 'leaf'"))
    lost = int(ambit.sql("s.ambit", f"SELECT ncell FROM dbstat WHERE name = 's' AND pageno = {page}") or 0)
    store = ambit.folder / "s.ambit"
    with store.open("r+b") as file:
        file.seek((page - 1) * 16384)
        file.write(b"\xff" * 16384)
    before = store.read_bytes()
    report = ambit.run("check", store, status=1).stdout
    assert "SQLite reports" in report and f'Layer "s": {part} cannot be read in full' in report
    assert "damaged pages" in ambit.run("check", store, "--repair", status=1).stderr
    assert store.read_bytes() == before
    ambit.run("check", restore(ambit, store), "--repair")
    assert ambit.json("info", "restored.ambit")["places"] == 3000 - lost


def test_a_file_that_is_cut_off_is_called_damaged(ambit, shops):
    os.truncate(ambit.folder / shops, 5 * 16384)
    for command in ["check", "info"]:
        assert "is damaged" in ambit.run(command, shops, status=1).stderr


def test_a_full_disk_is_explained_and_loses_nothing(ambit, shops):
    before, big = ambit.sql(shops, ".sha3sum --schema"), table(ambit, "big.csv", 20_000)
    for call in [("import", shops, big), ("import", "new.ambit", big)]:
        assert "disk is full" in ambit.run(*call, status=1, **room_for(700_000)).stderr
    message = ambit.run("backup", shops, "copy.ambit", status=1, **room_for(100_000)).stderr
    assert "copy.ambit cannot be written: the disk is full" in message
    assert files(ambit) == [shops] and ambit.sql(shops, ".sha3sum --schema") == before


def test_a_store_can_be_read_with_no_room_at_all(ambit, shops):
    url = ambit.serve("serve", shops, **room_for(0))
    assert request(url, "/api/view")[1]["count"] == 5
    status, reply = request(url, "/api/records", "POST", PIN)
    assert status == 500 and "disk is full" in reply["error"]
    assert request(url, "/api/track/owntracks", "POST", FIX)[0] == 503


@pytest.fixture(params=["file", "folder"])
def locked(ambit, shops, request):
    """The store's file or its folder, made read-only."""
    path = ambit.folder / shops if request.param == "file" else ambit.folder
    path.chmod(0o500)
    yield path
    path.chmod(0o700)


def test_a_read_only_store_is_explored_and_refuses_writes(ambit, shops, locked, page):
    user = {"preexec_fn": obey_permissions}
    ambit.run("check", shops, **user)
    assert ambit.run("export", shops, "--format", "csv", **user).stdout.count("\n") == 6
    for call in [("import", shops, "shops.csv"), ("refresh", shops), ("check", shops, "--repair")]:
        assert "read-only" in ambit.run(*call, status=1, **user).stderr
    url = ambit.serve("open", shops, "--no-browser", **user)
    page.goto(url)
    expect(page.locator("#count")).to_have_text("4")
    status, reply = request(url, "/api/records", "POST", PIN)
    assert status == 500 and "read-only" in reply["error"]
    assert request(url, "/api/track/owntracks", "POST", FIX)[0] == 503
    assert files(ambit) == [shops]

    # Once it can be written again, the same server follows other writers, and takes the resend.
    locked.chmod(0o700)
    ambit.sql(shops, "DELETE FROM shops WHERE name = 'A'")
    expect(page.locator("#count")).to_have_text("3")
    assert request(url, "/api/track/owntracks", "POST", FIX)[0] == 200
    assert request(url, "/api/info")[1]["fixes"] == 1


@pytest.mark.parametrize("suffixes", [["", "-wal", "-shm"], ["", "-wal"]])
def test_a_read_only_copy_never_ignores_its_wal(ambit, shops, suffixes):
    assert request(ambit.serve("serve", shops), "/api/records", "POST", PIN)[0] == 201
    (disc := ambit.folder / "disc").mkdir()
    for suffix in suffixes:
        os.chmod(shutil.copy(ambit.folder / (shops + suffix), disc), 0o400)
    disc.chmod(0o500)
    can_be_read = "-shm" in suffixes
    result = ambit.run("view", disc / shops, "--json", status=0 if can_be_read else 1, preexec_fn=obey_permissions)
    assert '"count":6' in result.stdout if can_be_read else "Copy all the files" in result.stderr


def test_writers_that_race_for_a_new_store_all_land(ambit):
    imports = [ambit.start("import", "s.ambit", table(ambit, f"{name}.csv", 200)) for name in "abcdef"]
    # One that has waited for the others shows its progress, and must say nothing else.
    ends = [(process.wait(), re.sub(r"(?m)^\w+: \d+%, .*\n", "", process.stderr.read())) for process in imports]
    assert ends == [(0, "")] * 6
    assert ambit.json("info", "s.ambit")["places"] == 1200
    ambit.run("check", "s.ambit")


def test_a_writer_that_is_kept_waiting_says_so_and_readers_carry_on(ambit, shops):
    with closing(sqlite3.connect(ambit.folder / shops, isolation_level=None)) as other:
        other.executescript("BEGIN IMMEDIATE; DELETE FROM shops WHERE name = 'A'")
        waiting = ambit.start("import", shops, table(ambit, "more.csv", 10))
        assert ambit.json("info", shops)["places"] == 4
        assert waiting.wait() == 1 and "is busy: another writer" in waiting.stderr.read()
        other.execute("COMMIT")
    assert ambit.json("info", shops)["places"] == 3
