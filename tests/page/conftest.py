"""A real Chromium, in which any error in the console fails the test."""

from contextlib import ExitStack, closing, contextmanager
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from glitchscope.api.app import STATIC
from tests.support import missing, program

# As on a machine with no GPU. WebGL is emulated, but the page is not put together through it.
NO_GPU = "--disable-gpu-compositing"
FLAGS = [
    NO_GPU,
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]

expect.set_options(timeout=20_000)


# Not for the whole session: Playwright keeps an event loop running, which other tests may need.
@pytest.fixture(scope="module")
def browser():
    chromium = program("chromium")
    if not (STATIC / "index.html").is_file():
        missing("the built page (run `make setup`)")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture
def servers():
    """Servers that outlive the page, which would otherwise complain as they stopped."""
    with ExitStack() as stack:
        yield stack


@contextmanager
def tab(browser):
    """A test that provokes an error adds a part of its text to the tab's `tolerated`."""
    errors = []
    with browser.new_context(
        viewport={"width": 1280, "height": 720},
        reduced_motion="reduce",
        permissions=["clipboard-read", "clipboard-write"],
    ) as context:
        page = context.new_page()
        page.tolerated = []

        def check_origin(request):
            if urlsplit(request.url).hostname not in ("127.0.0.1", None):
                errors.append(f"The page must work offline, but asked for {request.url}")

        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("request", check_origin)
        yield page
    assert [error for error in errors if not any(part in error for part in page.tolerated)] == []


@pytest.fixture
def page(browser, servers):
    with tab(browser) as page:
        yield page


@pytest.fixture
def other_page(browser):
    """A tab of a second Chromium, which shares nothing with the first."""
    other = browser.browser_type.launch(executable_path=program("chromium"), args=FLAGS)
    with closing(other), tab(other) as page:
        yield page


@pytest.fixture
def api(server):
    """The API of the module's own `server`. What a test changed there is undone after it."""

    def events():
        return server.get("/label-events", params={"limit": 1000}).json()["items"]

    earlier = len(events())
    yield server
    later = events()
    for event in later[: len(later) - earlier]:
        if not event["undone"] and event["undoes"] is None:
            server.post(f"/label-events/{event['id']}/undo").raise_for_status()


@pytest.fixture
def visit(page, servers):
    """Serve an installation, with its worker, and open its page. Returns a client of its API."""

    def visit(installation, path="/"):
        api = servers.enter_context(installation.serving())
        page.goto(api.page + path)
        return api

    return visit
