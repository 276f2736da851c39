import numpy as np
import pandas as pd
from playwright.sync_api import expect

from scripts.harness import settle
from tests.browser.hands import assert_keys, click, download, keys_of, upload
from tests.helpers import ROOT, numbers


def test_draw_a_wave_and_then_forecast_a_table_of_ones_own(visit, tmp_path):
    page = visit("train", task="forecast", steps=40)
    page.get_by_text("Change the wave").click()
    pad = page.locator("rv-pad svg").bounding_box()
    page.mouse.move(pad["x"], pad["y"] + 1)
    page.mouse.down()
    page.mouse.move(pad["x"] + pad["width"], pad["y"] + pad["height"] + 5)
    page.mouse.up()
    settle(page)
    drawn = keys_of(page)["drawn"]
    heights = [int(drawn[at : at + 2]) for at in range(0, 64, 2)]
    np.testing.assert_allclose(heights, np.linspace(99, 0, 32), atol=3)

    click(page, "Your own table")
    expect(page.locator(".st-key-aside input[type=file]")).to_be_attached()  # it loads late
    path = ROOT / "assets" / "examples" / "visitors.csv"
    upload(page, "data", path.name, path.read_bytes())
    click(page, "temperature")
    click(page, "Train both")
    expect(page.locator("#launcher")).to_contain_text("Done.", timeout=300_000)
    settle(page)
    table = pd.read_csv(download(page, "Download the forecasts", tmp_path))
    known = table.dropna()
    assert known.visitors.tolist() == pd.read_csv(path).visitors[292:].tolist()
    assert table.time[len(known)] == "2026-01-01"
    (shown,) = numbers(page.locator("#error-table tbody tr").nth(1).inner_text())
    assert abs(shown - np.sqrt(np.mean((known.rnn - known.visitors) ** 2))) < 0.051

    click(page, "Feed on its own forecasts")
    assert_keys(page, feed="own")
    page.get_by_role("link", name="Open in Explore").last.click()
    expect(page.locator("#series-lines .scatterlayer .trace")).to_have_count(4)
