from urllib.parse import urlparse

import pytest
from playwright.sync_api import expect

from benchmarks.browser import NoChromium, chromium

expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def browser():
    try:
        with chromium() as browser:
            yield browser
    except NoChromium as absence:
        pytest.skip(str(absence))


@pytest.fixture
def page(browser, server):
    context = browser.new_context(viewport={"width": 1360, "height": 900}, base_url=server.url, reduced_motion="reduce")
    page, hosts = context.new_page(), set()
    page.on("request", lambda request: hosts.add(urlparse(request.url).hostname))
    yield page
    context.close()
    assert hosts <= {"127.0.0.1", None}
