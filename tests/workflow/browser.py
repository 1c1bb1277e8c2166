"""Pages in headless Chromium."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright


@contextmanager
def chromium():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not on the PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        yield browser
        browser.close()


@contextmanager
def opened(browser, file, width=1400, **options):
    """Fails at the end if the page has asked for anything but itself, or has raised an error."""
    requests, errors = [], []
    page = browser.new_page(viewport={"width": width, "height": 1000}, offline=True, **options)
    page.set_default_timeout(10_000)
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: errors.append(message.text))
    page.goto(file.as_uri())
    yield page
    page.close()
    asked = {address.partition("?")[0] for address in requests if not address.startswith("data:")}
    assert asked == {file.as_uri()}
    assert not errors
