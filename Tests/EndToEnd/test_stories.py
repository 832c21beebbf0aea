"""The Garden, Pins and Prices stories, from start to end in a real browser."""

from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from screen import MARKUP, PHONE, count, drag, expect_no_markup, middle, names, press, settle


def test_garden(ambit, garden, page, arcgis):
    picture = b'<svg xmlns="http://www.w3.org/2000/svg" width="40" height="30"/>'
    arcgis.files["/rose.svg"] = 200, {"Content-Type": "image/svg+xml"}, picture
    ambit.sql(
        garden,
        f"""UPDATE garden SET Common_Nam = 'Zinnia {MARKUP}', Notes = 'javascript:alert(1) https://example.org/a',
            Picture = '<img src="{arcgis.host}/rose.svg">' WHERE ambit_id = 3""",
    )
    url = ambit.serve("serve", garden)
    page.goto(url)
    # One plant is recorded far from the garden, and the framing leaves it out.
    expect(page.locator("#count")).to_have_text("2,999")
    expect(page.locator("#legend li")).to_have_count(7)
    assert page.locator(".cluster").count() == 0

    page.select_option("#area", label="Children's Garden (600)")
    expect(page.locator("#count")).to_have_text("600")
    page.click("#chips .chip:has-text('Tree')")
    trees = ambit.sql(garden, "SELECT count(*) FROM garden WHERE Location LIKE 'Child%' AND Life_Form = 'Tree'")
    expect(page.locator("#count")).to_have_text(trees)
    page.reload()
    expect(page.locator("#count")).to_have_text(trees)
    page.go_back()
    expect(page.locator("#count")).to_have_text("600")

    # From a fresh page, details are two clicks away.
    page.goto("about:blank")
    page.goto(url)
    page.click("#search")
    page.keyboard.type("zinn")
    page.click("#results [role=option]:has-text('Zinnia')")
    expect(page.locator("#card-title")).to_have_text(f"Zinnia {MARKUP}")
    expect(page.locator("#card-subtitle")).to_have_text("Lobelia cardinalis")
    expect(page.locator("#card dt").first).to_have_text("Life form")
    expect(page.locator("#nearby .row")).to_have_count(5)
    assert page.eval_on_selector_all("#card a", "links => links.map(link => link.href)") == ["https://example.org/a"]
    expect_no_markup(page)
    assert arcgis.requests == []
    press(page, "Show pictures from there")
    expect(page.locator("#card img")).to_have_js_property("naturalWidth", 40)

    # The plant is in the middle of the map, where its dot can be pressed.
    press(page, "Close")
    settle(page)
    page.mouse.click(*middle(page.locator("#map")))
    expect(page.locator("#card-title")).to_contain_text("Zinnia")
    expect(page.locator("#rows [aria-current=true]")).to_contain_text("Zinnia")

    press(page, "Settings")
    page.select_option("#start", "fixedArea")
    page.select_option("#start-area", "Pinetum")
    page.select_option("#units", "metric")
    press(page, "Done", "#settings")
    expect(page.locator("#nearby .value").first).to_contain_text(" m")
    page.goto("about:blank")
    page.goto(url)
    expect(page.locator("#area")).to_have_value("Pinetum")
    ambit.sql(garden, "UPDATE garden SET Location = 'Pines' WHERE Location = 'Pinetum'")
    page.goto("about:blank")
    page.goto(url)
    expect(page.locator("#toast")).to_contain_text("no longer exists")
    expect(page.locator("#count")).to_have_text("2,999")


def test_pins(ambit, page):
    url = ambit.serve("open", "--store", "pins.ambit", "--no-browser")
    other = page.context.new_page()
    other.goto(url)
    page.bring_to_front()
    page.goto(url)
    press(page, "Drop a pin")
    expect(page.locator("#hint")).to_be_visible()
    page.mouse.click(900, 400)
    page.get_by_label("Name", exact=True).fill(MARKUP)
    page.get_by_label("Description").fill("Good coffee")
    press(page, "Save")
    expect(page.locator("#card-title")).to_have_text(MARKUP)
    expect(names(other)).to_have_text([MARKUP])
    expect_no_markup(page)

    page.click(".pin", delay=700)
    page.get_by_label("Name", exact=True).fill("Not this")
    press(page, "Cancel", "#card")
    expect(page.locator(".pin")).to_have_attribute("title", MARKUP)

    def longitude():
        settle(page)
        return float(ambit.sql("pins.ambit", 'SELECT longitude FROM "My places" LIMIT 1'))

    before, (x, y) = longitude(), middle(page.locator(".pin"))
    drag(page, (x, y), (x + 120, y))
    expect(page.locator("#toast")).to_contain_text("Moved")
    assert longitude() > before
    page.keyboard.press("Control+z")
    expect(page.locator("#toast")).to_contain_text("Undone")
    assert longitude() == before

    press(page, "Delete")
    expect(other.locator(".pin")).to_have_count(0)
    press(page, "Undo", "#toast")
    expect(other.locator(".pin")).to_have_count(1)

    page.mouse.click(1000, 600, delay=900)
    page.get_by_label("Name", exact=True).fill("Second")
    assert ambit.stop()[0] == 0
    expect(page.locator("#offline")).to_be_visible()
    press(page, "Save")
    expect(page.locator("#form-problem")).to_contain_text("not answering")
    ambit.serve("serve", "pins.ambit", port=urlsplit(url).port)
    expect(page.locator("#offline")).to_be_hidden()
    press(page, "Save")
    expect(names(other)).to_have_text([MARKUP, "Second"])

    ambit.sql("pins.ambit", """DELETE FROM "My places" WHERE name = 'Second'""")
    expect(page.locator("#card-title")).to_have_text("This record has been deleted")


@pytest.mark.parametrize("page", [PHONE], indirect=True)
def test_a_finger_finds_a_plant_and_drops_a_pin(ambit, garden, page):
    page.goto(ambit.serve("serve", garden))
    page.tap("#search")
    page.keyboard.type("white fir")
    page.locator("#results [role=option]").first.tap()
    expect(page.locator("#card-title")).to_have_text("White Fir")
    settle(page)
    (x, y), (_, centre) = middle(page.locator(".pin")), middle(page.locator("#map"))
    assert abs(x - 195) < 3 and abs(y + 19 - centre) < 3
    page.get_by_role("button", name="Close").tap()

    finger = page.context.new_cdp_session(page)
    finger.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [{"x": 100, "y": 100}]})
    expect(page.locator("#card-title")).to_have_text("New pin")
    finger.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    page.get_by_label("Name", exact=True).fill("Bench")
    page.get_by_role("button", name="Save", exact=True).tap()
    expect(page.locator("#card-title")).to_have_text("Bench")
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_prices(ambit, page):
    rows = [f"{MARKUP},3,2024-03-09T23:30:00-05:00", "Cake,5,2024-03-10T12:00:00Z", "Jam,10,2024-03-11T12:00:00Z"]
    ambit.run("import", "a.ambit", ambit.write("prices.csv", "\n".join(["item,price,time", *rows])), "--as", "table")
    page.goto(ambit.serve("serve", "a.ambit"))
    expect(page.locator("#average")).to_have_text("6")
    expect(page.locator("#map")).to_be_hidden()
    page.select_option("#sort", "price")
    expect(names(page)).to_have_text(["Jam", "Cake", MARKUP])
    page.click("#reverse")
    expect(names(page)).to_have_text([MARKUP, "Cake", "Jam"])
    expect_no_markup(page)

    page.fill("#low", "4")
    expect(page.locator("#average")).to_have_text("7.5")
    press(page, "Add item")
    page.get_by_label("Item", exact=True).fill("Bun")
    page.get_by_label("Price", exact=True).fill("cheap")
    press(page, "Save")
    expect(page.locator("#form-problem")).to_contain_text('Price must be a number, such as 12.5, and "cheap" is not.')
    expect(page.get_by_label("Item", exact=True)).to_have_value("Bun")
    page.get_by_label("Price", exact=True).fill("6")
    press(page, "Save")
    expect(names(page)).to_have_text(["Cake", "Bun", "Jam"])

    press(page, "Edit")
    page.get_by_label("Price", exact=True).fill("15")
    page.keyboard.press("Enter")
    expect(page.locator("#average")).to_have_text("10")
    press(page, "Delete")
    press(page, "Clear filters")
    page.fill("#last-day", "2024-03-09")
    expect(names(page)).to_have_text([MARKUP])
    assert count(page) == 1
