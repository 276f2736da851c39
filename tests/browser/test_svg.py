"""Diagrams download as SVG files that need nothing from the app."""

import xml.etree.ElementTree as ET
from base64 import b64encode
from collections import Counter

import pytest

from tests.browser.hands import download
from tests.helpers import numbers

SVG = "{http://www.w3.org/2000/svg}"
PLAIN = {"svg", "g", "rect", "path", "polygon", "text", "tspan", "a", "title"}

# The share of the pixels that differ between two pictures of the same size
UNLIKE = """async (sources) => {
  const [one, other] = await Promise.all(sources.map(async (src) => {
    const image = Object.assign(new Image(), { src });
    await image.decode();
    const pen = new OffscreenCanvas(image.width, image.height).getContext("2d");
    pen.drawImage(image, 0, 0);
    return pen.getImageData(0, 0, image.width, image.height).data;
  }));
  return one.filter((value, at) => Math.abs(value - other[at]) > 60).length / one.length;
}"""


def saved(page):
    """The page's last diagram."""
    with page.expect_download() as event:
        page.get_by_role("button", name="Save the diagram as an SVG image").last.click()
    return ET.parse(event.value.path()).getroot()


def texts(file):
    return ["".join(text.itertext()) for text in file.iter(f"{SVG}text")]


def letters(lines):
    return Counter("".join("".join(lines).split()))


@pytest.mark.parametrize(
    ("path", "keys", "shown"),
    [
        ("", {"layers": 2, "bi": 1}, ".network .heading strong, .picture, .legend"),
        ("", {"view": "gates", "cell": "lstm"}, ".circuit text:not(.minor)"),
        ("", {"view": "learning"}, ".picture, .legend > :first-child"),
        ("", {"view": "states", "hidden": 2}, "#plane svg"),
        ("write", {"view": "search", "length": 8}, ".tree"),
        ("lesson", {"chapter": 15}, ".saveable > rv-chain >> nth=-1"),
        ("lesson", {"chapter": 16}, ".wirings figure >> nth=-1 >> :is(figcaption, .picture)"),
        ("lesson", {"chapter": 17}, ".picture"),
    ],
)
def test_a_file_is_plain_shapes_with_all_of_the_diagrams_text(visit, path, keys, shown):
    page = visit(path, **keys)
    tooltips = page.locator(shown).locator("title").all_text_contents()
    on_page = letters(page.locator(shown).all_text_contents()) - letters(tooltips)
    before = page.locator(".rv").inner_html()
    file = saved(page)
    assert letters(texts(file)) == on_page
    assert {part.tag.removeprefix(SVG) for part in file.iter()} <= PLAIN
    attributes = [f" {name}={value}" for part in file.iter() for name, value in part.items()]
    unportable = (" class=", " style=", "var(", "color(", "rgb", "NaN", "width=-")
    assert not [text for text in attributes if any(sign in text for sign in unportable)]
    assert page.locator(".rv").inner_html() == before


def test_every_step_is_saved_and_a_visitors_text_stays_text(visit):
    tokens = ["<script>alert(1)</script>", "a&b", "]]>", "שלום", *(f"w{n}" for n in range(30))]
    page = visit(text=" ".join(tokens), split="spaces")
    assert page.locator(".word").count() < len(tokens)
    assert [text for text in texts(saved(page)) if text in tokens] == tokens


@pytest.mark.parametrize("dark", [False, True])
def test_a_file_opened_alone_has_the_pages_pixels(visit, tmp_path, dark):
    page = visit(dark=dark, view="gates", cell="lstm", size=(1440, 1200))
    area = page.locator(".circuit").bounding_box()
    on_page = page.screenshot(clip=area)
    path = download(page, "Save the diagram as an SVG image", tmp_path)
    across, down = numbers(ET.parse(path).find(f"{SVG}g").get("transform"))
    page.goto(path.as_uri())
    alone = page.screenshot(clip=area | {"x": across, "y": down})
    page.goto("about:blank")
    pictures = [f"data:image/png;base64,{b64encode(png).decode()}" for png in (on_page, alone)]
    assert page.evaluate(UNLIKE, pictures) < 0.02  # the fonts differ
