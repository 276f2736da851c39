"""From the command to the first picture, beside a bare app that prints a tensor."""

import time
from statistics import median

from playwright.sync_api import Browser

from benchmarks.report import report
from scripts.harness import chromium, serving, streamlit

ROUNDS = 5


def launch(browser: Browser, script: str) -> float:
    """Milliseconds from starting the server to the first picture."""
    page = browser.new_page()
    start = time.perf_counter()
    with serving(streamlit(script)) as server:
        page.goto(server.url)
        page.wait_for_function(
            "document.querySelector('[data-testid=stText], rv-diagram .cell')", timeout=90_000
        )
        elapsed = time.perf_counter() - start
    page.close()
    return 1000 * elapsed


def main() -> None:
    ours, bare = [], []
    with chromium() as browser:
        for _ in range(ROUNDS):
            ours.append(launch(browser, "streamlit_app.py"))
            bare.append(launch(browser, "benchmarks/bare_app.py"))
    report("Launch to first picture", median(ours), median(bare), "ms", 1.5)


if __name__ == "__main__":
    main()
