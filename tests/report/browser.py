"""A page in a real browser, with no network."""

import shutil
from contextlib import contextmanager

import pytest


@contextmanager
def browser_page():
    browser = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if browser is None:
        pytest.skip("no Chromium is installed, so the report was not opened in a browser")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page, errors = playwright.chromium.launch(executable_path=browser).new_page(offline=True), []
        page.on("pageerror", lambda error: errors.append(error))
        yield page
        assert not errors
