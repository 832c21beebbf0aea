"""`ambit erase` beside a running server, judged by the bytes of the store's files."""

import json
import struct
from urllib.request import urlopen

SECRETS = [b"Hideout", b"10.123456", *(struct.pack(order, 10.123456) for order in ("<d", ">d"))]


def contents(ambit):
    return b"".join(path.read_bytes() for path in sorted(ambit.folder.glob("s*")) if not path.name.endswith("-shm"))


def test_nothing_is_left_though_a_server_has_the_store_open(ambit):
    rows = [f"{n},Hideout {n},10.123456,20" if n % 10 == 0 else f"{n},Shop {n},50,{n / 100}" for n in range(3000)]
    ambit.run("import", "s", ambit.write("p.csv", "\n".join(["id,name,lat,lon", *rows])))
    url = ambit.serve("serve", "s")

    def count():
        return json.load(urlopen(f"{url}api/view"))["count"]

    assert count() == 3000
    # Another program's writes leave old copies in free space, in the log and in the WAL.
    ambit.sql("s", "PRAGMA secure_delete = OFF; UPDATE p SET description = name; DELETE FROM p WHERE id = 10")
    before = contents(ambit)
    assert "would erase 299 places" in ambit.run("erase", "s", "--search", "hideout").stdout
    assert contents(ambit) == before and SECRETS[0] in before and SECRETS[2] in before
    assert "Say what to erase" in ambit.run("erase", "s", "--yes", status=2).stderr

    assert ambit.run("erase", "s", "--search", "hideout", "--yes").stdout == "Erased 299 places.\n"
    assert [secret for secret in SECRETS if secret in contents(ambit)] == []
    ambit.write("p.csv", "\n".join(["id,name,lat,lon", *rows, "3000,New,1,1"]))
    ambit.run("refresh", "s")
    assert [secret for secret in SECRETS if secret in contents(ambit)] == []
    assert count() == 2701
    ambit.run("check", "s")


def test_every_command_means_the_same_day(ambit):
    rows = ["2022-03-01T20:00Z,-33.87,151.2", "2022-03-01T20:05Z,-33.88,151.2"]
    ambit.run("import", "s", ambit.write("t.csv", "\n".join(["time,lat,lon", *rows])), "--as", "track")
    for start, end, fixes in [("2022-03-01", "2022-03-02", 0), ("2022-03-02", "2022-03-03", 2)]:
        day = ["--from", start, "--to", end]
        assert len(ambit.json("timeline", "s", *day)["days"]) == fixes / 2
        assert len(ambit.json("view", "s", *day)["rows"]) == ambit.json("erase", "s", *day)["fixes"] == fixes
        assert ambit.run("export", "s", "--format", "csv", *day).stdout.count("151.2") == fixes
