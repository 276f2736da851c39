from playwright.sync_api import expect

from scripts.harness import settle
from tests.browser.hands import assert_keys, choose_task, click, heatmap, upload
from tests.helpers import close, numbers


def test_train_translate_click_an_output_and_reopen(visit, tmp_path):
    page = visit("train", task="next", data="en")
    choose_task(page, "Translate")  # opens on digits, and not on English dates
    page.get_by_role("slider", name="Training steps").fill("150")
    click(page, "Train both")
    expect(page.locator("#launcher")).to_contain_text("Done.", timeout=300_000)
    page.get_by_role("textbox", name="Input").fill("90210")
    expect(page.locator("#one-input")).to_contain_text("It writes 01209: ✓ right")

    page.locator("rv-chain .output").nth(2).click()
    assert_keys(page, step="3")
    expect(page.locator("#attention h3")).to_have_text("Where output 3, “2”, looks")
    weights = [numbers(text)[0] for text in page.locator("#attention td.weight").all_inner_texts()]
    close(weights, [round(weight, 3) for weight in heatmap(page, "alignment")[2]])
    expect(page.locator("#attention tr").last).to_contain_text("1.000")

    with page.expect_download() as event:
        page.locator(".pills").get_by_role("button", name="With attention").click()
    event.value.save_as(tmp_path / "model.safetensors")
    settle(page)
    page = visit("", model="upload", text="90210")
    upload(page, "model", "model.safetensors", (tmp_path / "model.safetensors").read_bytes())
    expect(page.locator("#view-network")).to_contain_text("It writes 01209.")
