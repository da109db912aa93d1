import shutil

import pytest

from tests.pipeline.report.samples import Folders


@pytest.fixture
def folders(tmp_path):
    return Folders(tmp_path)


class Visitor:
    """A browser tab that notes errors, alerts and any request that is not for a file."""

    def __init__(self, page):
        self.page, self.faults = page, []
        page.on("console", lambda message: self.faults.append(message.text))
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("dialog", lambda alert: (self.faults.append(alert.message), alert.dismiss()))
        page.on(
            "request", lambda sent: sent.url.startswith(("file:", "data:")) or self.faults.append(sent.url)
        )

    def open(self, site, address):
        self.page.goto(f"{site.as_uri()}/{address}")
        self.settle()

    def settle(self):
        # A change of address is handled in a later task, so let that start before asking whether it is done.
        self.page.evaluate(
            """async () => {
              do await new Promise((resolve) => setTimeout(resolve, 10));
              while (document.querySelector("[data-contents] main:not([aria-busy=false])"));
            }"""
        )

    def click(self, selector):
        self.page.locator(selector).first.click()
        self.settle()

    def choose(self, **options):
        for name, value in options.items():
            self.page.select_option(f"#{name}", value)
            self.settle()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.settle()

    def texts(self, selector):
        return [" ".join(text.split()) for text in self.page.locator(selector).all_text_contents()]

    def focused(self):
        return self.page.evaluate("document.activeElement.id || document.activeElement.textContent")

    def overflows(self):
        return self.page.evaluate(
            "[document.documentElement, ...document.querySelectorAll('dialog[open]')]"
            ".some((element) => element.scrollWidth > element.clientWidth)"
        )


@pytest.fixture(scope="module")
def tab():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("there is no chromium on PATH")
    playwright = pytest.importorskip("playwright.sync_api")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
        yield Visitor(browser.new_context(offline=True).new_page())
        browser.close()


@pytest.fixture
def visitor(tab):
    # Starting a tab costs more than most tests, so they share one.
    tab.page.goto("about:blank")
    tab.page.set_viewport_size({"width": 1100, "height": 800})
    tab.faults.clear()
    yield tab
    assert tab.faults == []
