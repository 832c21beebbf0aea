"""Tables that other programs convert for the command, and the flags that settle a table's reading."""

import subprocess
import zipfile

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
PACKAGE = "http://schemas.openxmlformats.org/package/2006"
FORMATS = ["General", "d/m/yy", "h:mm AM/PM", "00000", "0.0"]


def relations(*targets):
    items = [
        f'<Relationship Id="r{n}" Type="{RELATIONS}/{kind}" Target="{to}"/>' for n, (kind, to) in enumerate(targets)
    ]
    return f'<Relationships xmlns="{PACKAGE}/relationships">{"".join(items)}</Relationships>'


def sheet(rows):
    """A cell is text, or a number and its format."""

    def cell(place, value):
        if isinstance(value, str):
            return f'<c r="{place}" t="inlineStr"><is><t>{value}</t></is></c>'
        return f'<c r="{place}" s="{FORMATS.index(value[1])}"><v>{value[0]}</v></c>'

    lines = [
        f'<row r="{n}">{"".join(cell(f"{chr(65 + column)}{n}", value) for column, value in enumerate(row))}</row>'
        for n, row in enumerate(rows, 1)
    ]
    return f'<worksheet xmlns="{MAIN}"><sheetData>{"".join(lines)}</sheetData></worksheet>'


def write_workbook(path, sheets):
    """Its days count from 1904."""
    names = "".join(f'<sheet name="{name}" sheetId="{n + 1}" r:id="r{n}"/>' for n, name in enumerate(sheets))
    codes = "".join(f'<numFmt numFmtId="{164 + n}" formatCode="{code}"/>' for n, code in enumerate(FORMATS))
    styles = "".join(f'<xf numFmtId="{164 + n}" applyNumberFormat="1"/>' for n in range(len(FORMATS)))
    parts = [("worksheet", f"worksheets/{n}.xml") for n in range(len(sheets))]
    with zipfile.ZipFile(path, "w") as book:
        book.writestr("[Content_Types].xml", f'<Types xmlns="{PACKAGE}/content-types"/>')
        book.writestr("_rels/.rels", relations(("officeDocument", "xl/workbook.xml")))
        book.writestr(
            "xl/workbook.xml",
            f'<workbook xmlns="{MAIN}" xmlns:r="{RELATIONS}"><workbookPr date1904="1"/>'
            f"<sheets>{names}</sheets></workbook>",
        )
        book.writestr("xl/_rels/workbook.xml.rels", relations(*parts, ("styles", "styles.xml")))
        book.writestr(
            "xl/styles.xml",
            f'<styleSheet xmlns="{MAIN}"><numFmts count="5">{codes}</numFmts>'
            f'<cellXfs count="5">{styles}</cellXfs></styleSheet>',
        )
        for (_, part), text in zip(parts, sheets.values(), strict=True):
            book.writestr(f"xl/{part}", text)


def test_a_sheet_gives_dates_clocks_and_codes_as_shown_and_positions_unrounded(ambit):
    row = ["Mill", (44.1234, "0.0"), (-71.5678, "0.0"), (43831, "d/m/yy"), (0.75, "h:mm AM/PM"), (3581, "00000")]
    table = sheet([["name", "lat", "lon", "day", "at", "zip"], row])
    write_workbook(ambit.folder / "book.xlsx", {"Empty": sheet([]), "R&amp;D": table, "Shops": table})
    report = ambit.json("import", "s.ambit", "book.xlsx", "--zone", "America/New_York")
    assert [layer["name"] for layer in report["layers"]] == ["R&D", "Shops"]
    found = ambit.json("view", "s.ambit")["rows"][0]
    assert (found["lat"], found["lon"], found["fields"]["zip"]) == (44.1234, -71.5678, "03581")
    assert found["time"] == "2024-01-02T23:00:00Z"

    write_workbook(ambit.folder / "cut.xlsx", {"Shops": table[:-90]})
    assert "cut off" in ambit.run("import", "s.ambit", "cut.xlsx", status=1).stderr


def test_a_geopackage_keeps_its_key_its_curves_and_a_point_that_cannot_be_projected(ambit):
    def save(name):
        arc = '"CIRCULARSTRING (500000 4000000, 500100 4000100, 500200 4000000)"'
        ambit.write(
            "a.csv", f"asset,name,WKT\n71,{name},POINT (500000 4000000)\n80,Far,POINT (1e30 1e30)\n95,Arc,{arc}"
        )
        options = [
            "-a_srs",
            "EPSG:32633",
            "-lco",
            "FID=asset",
            "-oo",
            "AUTODETECT_TYPE=YES",
            "-oo",
            "KEEP_GEOM_COLUMNS=NO",
        ]
        subprocess.run(["ogr2ogr", "-overwrite", "a.gpkg", "a.csv", *options], cwd=ambit.folder, check=True)
        return ambit.json("import", "s.ambit", "a.gpkg")

    first = save("Pump")
    assert (first["places"], first["unplaced"], first["shapes"]) == (1, 1, 1)
    second = save("Valve")
    assert (second["places"], second["updated"]) == (0, 1)
    assert [row["name"] for row in ambit.json("view", "s.ambit", "--where", "asset = 71")["rows"]] == ["Valve"]


def test_a_retyped_field_stays_numbers_when_its_file_comes_again(ambit):
    table = ambit.write("trees.csv", "lat,lon,height\n1,1,2\n2,2,tall\n3,3,12")
    ambit.run("import", "s.ambit", table)
    ambit.run("retype", "s.ambit", "height")
    assert ambit.run("import", "s.ambit", table).stderr == ""
    ambit.run("refresh", "s.ambit")
    assert ambit.json("view", "s.ambit", "--measure", "height")["summary"]["sum"] == 14
    ambit.run("check", "s.ambit")


def test_a_time_without_a_zone_stays_on_its_day_in_the_timeline(ambit):
    walk = "time,lat,lon\n2022-03-01 20:00,-33.87,151.2\n2022-03-01 20:05,-33.88,151.2"
    ambit.run("import", "s.ambit", ambit.write("walk.csv", walk))
    timeline = ambit.run("timeline", "s.ambit").stdout
    assert "2022-03-01" in timeline and "20:00" in timeline
