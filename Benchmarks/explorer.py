"""Times the explorer's page on the listings, with four charts: from an input to the painted screen, and a bulk edit."""

import os
import shutil
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import listings
import workload
from measure import Answer, delete, import_anew
from page import opened
from playwright.sync_api import Page
from table import Table, figure

CHARTS = "#at=20,10,1.75&measure=&chart=price&chart=size&chart=year&chart=kind"
# From the input's own time stamp until the frame that shows the answer to it has been painted.
STOPWATCH = """(input) => {
    window.elapsed = new Promise(resolve => addEventListener(input, ({ timeStamp }) => {
        const observer = new MutationObserver(() => {
            if (document.body.ariaBusy === 'true') return;
            observer.disconnect();
            requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - timeStamp)));
        });
        observer.observe(document.body, { attributeFilter: ['aria-busy'] });
    }, { once: true, capture: true }));
}"""
BULK = 100_000


def timed(page: Page, event: str, act: Callable[[], None]) -> Answer:
    page.evaluate(STOPWATCH, event)
    act()
    milliseconds = page.evaluate("elapsed")
    page.wait_for_timeout(100)
    return {"milliseconds": milliseconds, "count": int(page.inner_text("#count").replace(",", ""))}


def press_keys(page: Page, keys: list[str]) -> list[Answer]:
    def press(key: str) -> Answer:
        return timed(page, "input", lambda: page.keyboard.press(key))

    return [press(key) for key in keys]


def brush(page: Page) -> list[Answer]:
    """Narrows each histogram in turn, and leaves it a little narrowed, so that the filters add up."""
    steps = []
    for field in ("price", "size", "year"):
        page.focus(f"#from-{field}")
        steps += press_keys(page, ["ArrowRight"] * 11 + ["ArrowLeft"] * 9)
    return steps


def tick(page: Page) -> list[Answer]:
    def toggle(kind: str) -> Answer:
        box = page.locator(f".values label[data-key={kind}] input")
        box.focus()
        return timed(page, "click", lambda: page.keyboard.press("Space"))

    return [toggle(kind) for kind in listings.KINDS[:5] * 8]


def type_words(page: Page) -> list[Answer]:
    page.focus("#search")
    phrases = ["sunny", "modern loft", "berlin", "cosy av", "villa"]
    return press_keys(page, [key for phrase in phrases for key in [*phrase, *["Backspace"] * len(phrase)]])


def true_count(store: Path, page: Page) -> Answer:
    """What SQL counts under the charts' limits."""
    lows = {
        field: page.locator(f".chart[data-key={field}] .limits input").first.input_value()
        for field in listings.SLIDERS
        if field != "rating"
    }
    with closing(sqlite3.connect(store)) as connection:
        condition = " AND ".join(f"{field} >= {low}" for field, low in lows.items())
        return {"count": connection.execute(f"SELECT count(*) FROM listings WHERE {condition}").fetchone()[0]}


def edit_in_bulk(table: Table, store: Path) -> None:
    """Changes, restores and deletes records that lie all over the table and the map."""
    with closing(sqlite3.connect(store)) as connection:
        limit = connection.execute(f"SELECT price FROM listings ORDER BY price LIMIT 1 OFFSET {BULK}").fetchone()[0]
    with opened(store, f"#at=0,0,0&table=1&below.price={limit}", "#grid-rows > div") as page:

        def seconds(button: str, outcome: str) -> str:
            started = time.perf_counter()
            page.get_by_role("button", name=button).first.click()
            page.wait_for_selector(f"#toast:has-text('{outcome}')", timeout=300_000)
            page.wait_for_selector("body[aria-busy=false]", timeout=300_000)
            return figure(time.perf_counter() - started, "s")

        records = page.inner_text("#table-count")
        page.get_by_role("button", name="Change all").click()
        page.select_option("#bulk-field", "Energy")
        page.select_option("#bulk-value", "")
        table.row(f"Page: changing {records}, to the repaint", seconds(f"Change {records}", "Changed"))
        table.row("  undoing that", seconds("Undo", "Undone"))
        page.get_by_role("button", name="Change all").click()
        table.row("  deleting them", seconds(f"Delete {records}", "Deleted"))


def report(table: Table, count: int, seed: int) -> None:
    folder, _ = workload.prepared(listings.write_listings, count, seed)
    store, copy = folder / "listings.ambit", folder / "edited.ambit"
    if not store.exists():
        import_anew(store, folder / "listings.csv")
    with opened(store, CHARTS) as page:
        work = f"Page: a step of a brush, {page.inner_text('#count')} listings"
        table.frames(work, steps := brush(page))
        table.compare(work, steps[-1:], [true_count(store, page)])
        table.frames("  a ticked value", tick(page))
        table.frames("  a typed letter", type_words(page))
    delete(copy)
    shutil.copy(store, copy)
    os.sync()
    edit_in_bulk(table, copy)
    delete(copy)
