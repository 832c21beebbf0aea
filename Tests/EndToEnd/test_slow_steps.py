"""A slow step must not hold up its tab. The browser makes the steps slow, so nothing depends on the store's size."""

import pytest
from playwright.sync_api import expect
from screen import count, settle


@pytest.fixture
def shown(ambit, shops, page):
    page.goto(ambit.serve("serve", shops))
    assert count(page) == 4
    page.click("#filter-toggle")


def hold(page, is_slow):
    """Never answers a step for which `is_slow(search, filter)` holds once its actions are done."""

    def handle(route):
        step = route.request.post_data_json
        texts = {"searchTyped": step["state"]["search"], "filterEntered": step["state"]["filters"]["expression"]}
        for action in [*step["earlier"], step["action"]]:
            texts |= {name: values["text"] for name, values in action.items() if name in texts}
            texts |= {"searchTyped": ""} if "dismissed" in action else {}
        if not is_slow(*texts.values()):
            route.continue_()

    page.route("**/ui/step", handle)


def posting(page, text):
    return page.expect_request(lambda request: text in (request.post_data or ""))


def enter_filter(page, text):
    page.fill("#filter", text)
    page.press("#filter", "Enter")


def test_a_slow_filter_is_replaced_and_the_search_typed_meanwhile_is_kept(shown, page):
    hold(page, lambda _, expression: expression == "price > 1")
    with posting(page, "price > 1"):
        enter_filter(page, "price > 1")
    with page.expect_event("requestfailed"), posting(page, "searchTyped"):
        page.fill("#search", "D")
    enter_filter(page, "price > 30")
    assert count(page) == 1
    expect(page.locator("#filters .chip")).to_have_text(["Search: D", "Where: price > 30"])
    expect(page.locator("#search")).to_have_value("D")
    expect(page.locator("#offline")).to_be_hidden()


def test_a_slow_search_is_dismissed_and_the_filter_entered_meanwhile_is_kept(shown, page):
    hold(page, lambda search, _: search == "slow")
    with posting(page, "slow"):
        page.fill("#search", "slow")
    with posting(page, "price > 30"):
        enter_filter(page, "price > 30")
    page.keyboard.press("Escape")
    assert count(page) == 2
    expect(page.locator("#search")).to_have_value("")


def test_a_step_that_writes_is_never_aborted(shown, page):
    held, aborted = [], []
    page.on("requestfailed", lambda request: aborted.append(request))
    page.route(
        "**/ui/step",
        lambda route: held.append(route) if "undoPressed" in route.request.post_data else route.continue_(),
    )
    page.locator("#map").focus()
    with posting(page, "undoPressed"):
        page.keyboard.press("Control+z")
    page.fill("#search", "D")
    page.wait_for_timeout(500)
    held[0].continue_()
    expect(page.locator("#results [role=option]")).to_have_count(1)
    assert (len(held), aborted) == (1, [])


def test_a_gesture_shows_frames_though_every_step_is_superseded(shown, page):
    """Each step takes longer than the first grace period, and the typing goes on until it sees results."""
    page.evaluate("""async () => {
        const [send, search] = [window.fetch, document.querySelector('#search')];
        const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
        window.fetch = (...request) => pause(300).then(() => send(...request));
        for (let key = 0; key < 1000 && document.querySelector('#results').hidden; key++, await pause(20)) {
            search.value = 'D' + ' '.repeat(key % 2);
            search.dispatchEvent(new Event('input'));
        }
        if (document.querySelector('#results').hidden) throw new Error('No frame came during the gesture.');
    }""")
    settle(page)
