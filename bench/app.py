"""The app in Chromium: a click to split until it is drawn, and a large CSV file to its tree."""

import shutil
import statistics
import subprocess
import tempfile
import time
from contextlib import contextmanager

from files import as_csv
from timing import SHARED, gaintree, measure, print_table

TELCO = SHARED / "datasets" / "as-published" / "Telco-Customer-Churn.csv"
SPLITS = ("tenure", "InternetService", "TechSupport", "PaymentMethod", "MonthlyCharges")
CSV_BYTES = 100_000_000
SETTLED = "body:not(.outdated) #panel h3"
# Milliseconds from the click to the frame that shows the new cards, and to the one with the new findings.
TIMED_SPLIT = """async (column) => {
  const drawn = () => new Promise((resolve) => document.getElementById("explorer").addEventListener(
    "treedrawn", () => requestAnimationFrame(() => resolve(performance.now() - start)), { once: true }));
  const start = performance.now();
  document.querySelector(`[data-split="${column}"]`).click();
  return [await drawn(), await drawn()];
}"""


@contextmanager
def start_screen(browser):
    """Of a new server, in an empty folder."""
    line = gaintree("app", "--no-browser", "--port", 0)
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(
            line, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        ) as server,
    ):
        try:
            with browser.new_page(viewport={"width": 1440, "height": 900}) as page:
                page.set_default_timeout(600_000)
                page.goto(server.stdout.readline())
                yield page
        finally:
            server.terminate()


def open_tree(page, path):
    page.set_input_files("[type=file]", path)
    page.click("#grow")
    page.wait_for_selector(".card")


def splits(browser):
    with start_screen(browser) as page:
        open_tree(page, TELCO)
        taken = []
        for column in SPLITS:
            page.wait_for_selector(SETTLED)
            taken.append(page.evaluate(TIMED_SPLIT, column))
    return [statistics.median(each) / 1000 for each in zip(*taken, strict=True)]


def large_csv():
    whole = as_csv("mix1m")
    path = whole.with_name("100-megabytes.csv")
    with whole.open("rb") as file:
        path.write_bytes(file.read(CSV_BYTES) + file.readline())
    return path


def upload(browser, path):
    with start_screen(browser) as page:
        started = time.perf_counter()
        open_tree(page, path)
        return time.perf_counter() - started


def app(rounds):
    from playwright.sync_api import sync_playwright

    path = large_csv()
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        turns = [(upload(browser, path), measure(gaintree("run", path)).seconds) for _turn in range(rounds)]
        own, commands = map(statistics.median, zip(*turns, strict=True))
        rows = [[f"{path.stat().st_size / 1e6:.0f} MB of CSV, from its drop to its tree", f"{own:.1f}"]]
        rows.append(
            [f"The same by the command (the app takes {own / commands:.2f} times as long)", f"{commands:.1f}"]
        )
        if TELCO.exists():
            cards, findings = splits(browser)
            rows.append(["Telco: a click to split the root, until the tree is drawn", f"{cards:.2f}"])
            rows.append(["The same, until the findings and the accuracy follow", f"{findings:.2f}"])
    print_table("The app", ["Task", "Seconds"], rows)
