"""Times the page in a real browser: from a click to its details, and from the slider to the repainted screen."""

import random
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import places
from measure import ROOT, import_anew, serving
from playwright.sync_api import Page, sync_playwright
from table import Table

# From the input's own time stamp until the frame that shows the changed element has been painted.
STOPWATCH = """([input, watched]) => {
    window.elapsed = new Promise(resolve => addEventListener(input, ({ timeStamp }) => {
        const observer = new MutationObserver(() => {
            observer.disconnect();
            requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - timeStamp)));
        });
        observer.observe(document.querySelector(watched), { subtree: true, childList: true, characterData: true });
    }, { once: true, capture: true }));
}"""
DOT_CENTRES = """canvas => {
    const { data, width } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
    const { left, top } = canvas.getBoundingClientRect(), centres = [];
    for (let pixel = 0; pixel < data.length / 4; pixel += 7) {
        const [red, green, blue, alpha] = data.slice(4 * pixel, 4 * pixel + 4);
        const isColour = Math.max(red, green, blue) - Math.min(red, green, blue) > 100;
        if (alpha === 255 && isColour) centres.push([left + pixel % width, top + Math.floor(pixel / width)]);
    }
    return centres;
}"""


@contextmanager
def opened(store: Path, link: str = "", ready: str = "#rows li") -> Iterator[Page]:
    with serving(store) as (url, _), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1280, "height": 800}, locale="en-US")
        page.goto(url + link)
        page.wait_for_selector(ready, state="attached")
        page.wait_for_timeout(2000)
        yield page


def time_clicks(folder: Path) -> tuple[str, list[float]]:
    store = folder / "garden.ambit"
    import_anew(store, ROOT / "Samples" / "garden.json")
    times = []
    with opened(store) as page:
        for x, y in random.Random(1).sample(page.locator("#dots").evaluate(DOT_CENTRES), 60):
            page.mouse.move(x, y)
            page.wait_for_timeout(200)
            page.evaluate(STOPWATCH, ["click", "#card"])
            page.mouse.click(x, y)
            times.append(page.evaluate("elapsed"))
            page.wait_for_selector("#card dl")
            page.keyboard.press("Escape")
            page.wait_for_selector("#card", state="hidden")
            page.wait_for_timeout(100)
        return f"Page: from a click to its details, among {page.inner_text('#count')} plants", times


def time_slider(store: Path) -> tuple[str, list[float]]:
    times = []
    with opened(store) as page:
        total = page.inner_text("#count")
        page.focus("#low")
        # The lowest steps, where most places still match and every step changes the count.
        for key in (["ArrowRight"] * 10 + ["ArrowLeft"] * 10) * 3:
            page.evaluate(STOPWATCH, ["input", "#count"])
            page.keyboard.press(key)
            times.append(page.evaluate("elapsed"))
            page.wait_for_timeout(100)
        return f"Page: from the slider to the repaint, {total} places", times


def report(table: Table, count: int, seed: int) -> None:
    store, _ = places.prepared(count, seed)
    for work, times in (time_clicks(store.parent), time_slider(store)):
        table.frames(work, [{"milliseconds": milliseconds} for milliseconds in times])
