"""What a visitor does to a page, and reads off it."""

import base64
import os
import sys
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pytest
from playwright.sync_api import expect

from scripts.harness import settle
from tests.helpers import numbers

expect.set_options(timeout=60_000)

RNNVIZ = [sys.executable, "-c", "from rnnviz.cli import main; main()", "--port", "{port}"]


def missing(program):
    """A program that is not installed skips a test, but fails it in CI."""
    if os.environ.get("CI"):
        pytest.fail(program)
    pytest.skip(program)


def click(page, name):
    page.locator(".rv").get_by_role("button", name=name, exact=True).first.click()
    settle(page)


def choose_task(page, title):
    page.get_by_role("combobox", name="Task").select_option(label=title)
    settle(page)


def unfold_details(page):
    page.get_by_text("Details", exact=True).click()


def more(page):
    """Unfold the controls under "More"."""
    page.locator("#controls .opener").click()


def files(page):
    """Open Explore's menu of links and files, if the page has one and it is closed."""
    if page.locator("#files:not(:popover-open)").count():
        page.locator("[popovertarget=files]").click()


def share(page):
    """Open the panel with the QR code and the embed."""
    files(page)
    click(page, "QR code and embed")


def keys_of(page):
    return dict(parse_qsl(urlsplit(page.url).query))


def assert_keys(page, **keys):
    """The link has these keys, once the page has answered."""
    settle(page)
    assert keys.items() <= keys_of(page).items()


def heatmap(page, name="states"):
    """What Plotly drew, or what is sketched over it during a drag, as [steps, units]."""
    plot = page.locator(f"#{name} rv-plot")
    if plot.locator("canvas").is_visible():
        packed = plot.evaluate("plot => plot.shown.data[0].z")
        shape = [int(length) for length in packed["shape"].split(",")]
        units = np.frombuffer(base64.b64decode(packed["bdata"])).reshape(shape).tolist()
    else:
        units = plot.evaluate("plot => plot.chart._fullData[0].z.map(row => [...row])")
    return list(zip(*units, strict=True))


def own(page, selector):
    """In the diagram of the page's own network, and not in that of its baseline."""
    return page.locator(".network").first.locator(selector)


def states(page):
    """The selected layer's [steps, units]: the heatmap's, or else the diagram's first eight."""
    if page.locator("#states").count():
        return heatmap(page)
    packed, at = page.locator("rv-diagram").evaluate(
        "({ network: { numbers }, selected }) => [[[...numbers.values], numbers.shape], selected]"
    )
    return np.reshape(*packed)[at["layer"], at["direction"]].tolist()


def readout(page):
    return numbers(page.locator(".readout").first.inner_text().partition("=")[2])


def download(page, name, folder, within="body"):
    with page.expect_download() as event:
        page.locator(within).get_by_role("button", name=name).first.click()
    path = folder / event.value.suggested_filename
    event.value.save_as(path)
    settle(page)
    return path


def upload(page, picker, name, data):
    page.locator(f"#pick-{picker}").set_input_files(
        {"name": name, "mimeType": "application/octet-stream", "buffer": data}
    )
    settle(page)


def copied(page, name):
    page.context.grant_permissions(["clipboard-read"])
    if page.locator("#files").get_by_text(name, exact=True).count():
        files(page)
    click(page, name)
    page.keyboard.press("Escape")
    return page.evaluate("navigator.clipboard.readText()")


def unfold(page):
    """Open every fold, and wait for the charts in them."""
    page.locator(".rv details").evaluate_all("all => all.forEach(fold => fold.open = true)")
    settle(page)
