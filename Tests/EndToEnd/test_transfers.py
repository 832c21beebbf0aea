"""Importing, refreshing and exporting from the page."""

import csv
import json
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest
from playwright.sync_api import expect
from screen import MARKUP, expect_no_markup, press

SIZES = [3, 4, "about six", 5]


def drop(page, name, text):
    page.evaluate(
        """([name, text]) => {
            const dataTransfer = new DataTransfer();
            dataTransfer.items.add(new File([text], name));
            document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true, cancelable: true }));
        }""",
        [name, text],
    )


def test_an_empty_store_takes_a_dropped_file_and_says_what_is_wrong_with_another(ambit, page):
    page.goto(ambit.serve("open", "--store", "new.ambit", "--no-browser"))
    expect(page.locator("#welcome")).to_be_visible()
    drop(page, "shops.csv", f"name,lat,lon\nA,1,2\n{MARKUP},95,2\n")
    expect(page.locator("#preview td")).to_contain_text([MARKUP])
    expect_no_markup(page)
    press(page, "Import", "#preview")
    expect(page.locator("#transfer")).to_contain_text("Added 1 place, 1 unplaced record.")
    expect(page.locator("#transfer li")).to_contain_text("line 3")
    expect(page.locator("#count")).to_have_text("1")
    expect_no_markup(page)

    drop(page, "prices.csv", "item,price\nTea,3\n")
    expect(page.locator("#preview .problem")).to_contain_text("latitude and longitude")
    assert "--" not in page.inner_text("#preview")
    page.select_option("#preview-as", "table")
    press(page, "Import", "#preview")
    expect(page.locator("#count-noun")).to_have_text("item")


def test_a_preview_asks_where_the_reader_is_unsure_and_takes_corrections(ambit, page):
    page.goto(ambit.serve("open", "--store", "new.ambit", "--no-browser"))
    expect(page.locator("#welcome")).to_be_visible()
    rows = [f"Trip {n},1{n}.5,2{n}.5,3{n}.5,4{n}.5,2022-03-0{n} 20:00,{size}" for n, size in enumerate(SIZES, 1)]
    text = "\n".join(["name,pickup_lat,pickup_lon,dropoff_lat,dropoff_lon,time,size", *rows])
    drop(page, "trips.csv", text)
    press(page, "Cancel", "#preview")
    expect(page.locator("#drop-zone")).to_be_visible()
    drop(page, "trips.csv", text)
    expect(page.locator("#preview-encoding")).to_have_value("UTF-8")
    expect(page.locator("#preview .primary")).to_be_disabled()
    press(page, "dropoff_lat and dropoff_lon")
    expect(page.locator("#preview-longitude")).to_have_value("dropoff_lon")
    page.select_option("#preview-zone", label="Australia/Sydney")
    assert ambit.sql("new.ambit", "SELECT count(*) FROM ambit_layers") == "0"
    press(page, "Import", "#preview")
    expect(page.locator("#count")).to_have_text("4")
    first = "SELECT latitude, datetime(time, 'unixepoch') FROM trips LIMIT 1"
    assert ambit.sql("new.ambit", first) == "31.5|2022-03-01 09:00:00"
    expect(page.locator("#rows li").first).to_contain_text("Mar 1, 2022, 8:00")

    press(page, "Done", "#data")
    press(page, "Settings")
    press(page, "Make Size a number")
    expect(page.locator("#average")).to_have_text("4")


def test_what_gave_no_record_is_shown_and_records_are_erased_for_good(ambit, page):
    log = ambit.write("log.csv", "time,lat,lon\n2022-03-01T08:00Z,60,25\n2022-03-01T08:05Z,160,25")
    ambit.run("import", "a.ambit", log, "--as", "track")
    ambit.run("import", "a.ambit", ambit.write("homes.csv", "name,lat,lon\nHideaway,60,25.1\nMill,60,25.2"))
    url = ambit.serve("serve", "a.ambit")
    urlopen(Request(f"{url}api/track/overland", MARKUP.encode())).read()
    page.goto(url + "#layer=homes")
    page.click("#rows button:has-text('Hideaway')")
    press(page, "Erase for good…")
    expect(page.locator("#erasure")).to_contain_text("Erase 1 place for good?")
    page.keyboard.press("Escape")
    press(page, "Erase for good…")
    press(page, "Erase for good", "#erasure")
    expect(page.locator("#toast")).to_contain_text("Erased 1 place")
    assert not any(b"Hideaway" in path.read_bytes() for path in ambit.folder.glob("a.ambit*"))

    page.click("#open-data")
    expect(page.locator("#skipped")).to_contain_text("line 3")
    page.click("#unread summary")
    expect(page.locator("#unread code")).to_have_text(MARKUP)
    expect_no_markup(page)
    press(page, "Erase these messages…")
    press(page, "Erase for good", "#erasure")
    expect(page.locator("#unread")).to_be_hidden()


def test_an_address_is_imported_refreshed_and_exported(ambit, arcgis, page):
    page.goto(ambit.serve("open", "--store", "new.ambit", "--no-browser"))
    press(page, "Import a file or address…")
    page.get_by_label("Web or ArcGIS address").fill(f"{arcgis.service}/0")
    press(page, "Import")
    expect(page.locator("#preview")).to_contain_text("250 places")
    requests = len(arcgis.requests)
    press(page, "Import", "#preview")
    expect(page.locator("#count")).to_have_text("250")
    assert len(arcgis.requests) == requests
    arcgis.rows.execute("DELETE FROM plants WHERE x > -76.9005")
    page.locator("#sources").get_by_role("button", name="Refresh").click()
    expect(page.locator("#transfer")).to_contain_text("150")
    expect(page.locator("#count")).to_have_text("100")
    press(page, "Restore what it removed or overwrote")
    expect(page.locator("#count")).to_have_text("250")
    page.locator("#sources").get_by_role("button", name="Refresh").click()
    expect(page.locator("#count")).to_have_text("100")

    press(page, "Done", "#data")
    page.click("#chips .chip:has-text('Tree')")
    page.click("#open-data")
    expect(page.locator("#sources")).to_contain_text("Export the 50 places in view")
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    rows = list(csv.DictReader(download.value.path().read_text(encoding="utf-8-sig").splitlines()))
    assert [row["Nm"] for row in rows] == [f"Plant {n}" for n in range(0, 100, 2)]


@pytest.mark.parametrize("scheme", ["", "file://"])
def test_no_route_takes_the_path_of_a_file(ambit, shops, scheme):
    url, path = ambit.serve("serve", shops), ambit.folder / ambit.write("private.csv", "lat,lon\n1,2\n")
    with pytest.raises(HTTPError) as refusal:
        urlopen(Request(f"{url}ui/import", json.dumps({"url": f"{scheme}{path}"}).encode()))
    assert refusal.value.code == 400
    # An upload's name is only a name, so a refresh has nothing to read.
    urlopen(Request(f"{url}ui/upload?name={path}", b"lat,lon\n3,4\n")).read()
    urlopen(Request(f"{url}ui/refresh", json.dumps({"source": "private"}).encode())).read()
    assert ambit.sql(shops, "SELECT latitude FROM private") == "3.0"
