"""The static site, from a plain file server under a sub-path, beside the live app."""

import json
import re
from urllib.parse import parse_qsl

import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

from rnnviz.cli import main
from rnnviz.hosts.site import build
from rnnviz.hosts.site.folder import write_site
from rnnviz.pages.lesson.contents import CHAPTERS, Lesson
from rnnviz.pages.lesson.page import page as lesson_page
from rnnviz.ui.markup import flatten, to_json
from rnnviz.ui.visit import Host, Visit
from scripts.harness import serving_files, settle
from tests.browser.hands import assert_keys, click, copied, download, keys_of
from tests.helpers import ROOT

pytestmark = pytest.mark.xdist_group("site")

# All a chapter's words and numbers: its text, less the links to the app, and its figures' data.
SHOWN = """chapter => {
  const copy = document.implementation.createHTMLDocument().importNode(chapter, true);
  for (const link of copy.querySelectorAll("a, button[type] + .note, rv-plot")) link.remove();
  for (const figure of copy.querySelectorAll("rv-diagram, rv-backprop, rv-chain")) figure.remove();
  const tags = "rv-plot, rv-diagram, rv-backprop, :not(.network) > rv-chain";
  const figures = chapter.querySelectorAll(tags);
  const readouts = [...chapter.querySelectorAll(".readout")].map((line) => line.textContent);
  return [copy.textContent, readouts, [...figures].map((figure) => figure.given.spec)];
}"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served") / "my course"
    result = CliRunner().invoke(main, ["site", str(folder)])
    assert result.exit_code == 0, result.output
    return folder


@pytest.fixture(scope="module")
def site(folder):
    with serving_files(folder.parent) as server:
        yield f"{server.url}/my%20course/"


def shown(page):
    settle(page)
    return page.locator("[id^=chapter-]").evaluate(SHOWN)


def nudge(page):
    page.get_by_role("slider").first.press("ArrowLeft")


@pytest.mark.parametrize("lang", ["zh", "en"])
def test_every_chapter_has_the_live_apps_numbers(visit, site, lang):
    static, live = visit(url=f"{site}?lang={lang}"), visit("lesson", lang=lang)

    def both(act):
        for page in (live, static):
            act(page)
        assert shown(static) == shown(live), static.url

    for number in range(1, len(CHAPTERS) + 1):
        assert shown(static) == shown(live), static.url
        assert keys_of(static).get("chapter", "1") == str(number)
        both(lambda page: page.locator(".question button").first.click())
        if static.get_by_role("slider").count():
            both(lambda page: nudge(page))
        if static.locator(".cell.state").count():
            both(lambda page: page.locator(".cell.state").last.dispatch_event("click"))
        buttons = ":is(.figure, .prose) button[choice]:not([aria-pressed=true]):visible"
        if static.locator(buttons).count():
            both(lambda page, at=buttons: page.locator(at).last.dispatch_event("click"))
        assert static.locator("a[href]").count() == 1  # the credits
        assert not re.search("Explore|Train page|探索|“训练”", static.locator("main").inner_text())
        if number < len(CHAPTERS):
            both(lambda page: page.locator(".lesson > .row .primary").click())


def test_with_no_app_the_header_has_no_lone_entry(visit, site):
    header = visit(url=f"{site}?lang=en").locator("#pages")
    assert header.inner_text().split() == ["rnnviz", "中文"]


def released_links():
    formats = ROOT / "tests/formats"
    first = json.loads((formats / "v1-lesson.json").read_text("utf-8"))
    second = json.loads((formats / "v1-lesson-second-half.json").read_text("utf-8"))["links"]
    texts = [
        path.read_text("utf-8") for path in [ROOT / "docs/teaching.md", *formats.glob("*.json")]
    ]
    whole = re.findall(r'lesson\?([^)"\s]+)', "\n".join(texts))
    return dict.fromkeys([*first, *second, *whole])


def specs(content):
    for part in flatten(content):
        if not isinstance(part, str):
            if part.tag.startswith("rv-"):
                yield json.loads(to_json(part.attributes["spec"]))
            yield from specs(part.children)


def test_released_links_open_as_in_the_app(visit, site):
    page = visit(url=site)
    for query in released_links():
        page.goto(f"{site}?{query}")
        content = lesson_page(Visit(host=Host(keys=dict(parse_qsl(query)))))
        assert shown(page)[2] == list(specs(content.body)), query
        state = page.locator(".rv").evaluate("root => root.board.state")
        for key in dict(parse_qsl(query)).keys() - {"v", "lang"}:
            assert state[key] == content.state[key], query
        assert not page.get_by_role("alert").count(), query


@pytest.mark.parametrize(
    ("query", "keys"),
    [
        ("chapter=12&memory=1.23", {"chapter": "12", "memory": "1.25"}),
        ("chapter=12&memory=many&seed=99", {"chapter": "12"}),
        ("chapter=10&seed=999", {"chapter": "10", "seed": "5"}),
        ("chapter=99", {"chapter": str(len(CHAPTERS))}),
        ("chapter=18&rule=other&toString=1", {"chapter": "18"}),
    ],
)
def test_a_link_between_stops_opens_the_nearest_page_and_says_so(visit, site, query, keys):
    page = visit(url=f"{site}index.html?{query}")
    assert keys_of(page) == {"v": "1"} | keys
    expect(page.get_by_role("alert")).to_contain_text("nearest")
    assert shown(page) == shown(visit("lesson", **keys))


def test_write_again_goes_round_the_texts_that_were_computed(visit, site):
    page = visit(url=f"{site}?chapter=10")
    texts = []
    for place in [1, 2, 3, 4, 5, 6, 1]:
        expect(page.get_by_text(f"Computed ahead: {place} of 6")).to_be_visible()
        texts.append(page.locator(".drafts").inner_text())
        click(page, "Write again")
    assert len(set(texts)) == 6 and texts[0] == texts[-1]


def test_history_reload_language_and_copy(visit, site):
    page = visit(url=f"{site}?chapter=12")
    page.locator(".question button").first.click()
    for _ in range(3):  # one entry
        nudge(page)
    assert_keys(page, memory="1.85")
    assert copied(page, "Copy link") == page.url == f"{site}?v=1&chapter=12&memory=1.85"
    click(page, "Next chapter")
    page.go_back()
    expect(page.get_by_role("slider")).to_have_value("1.85")
    page.go_back()
    expect(page.locator(".answered")).to_be_visible()
    page.reload()
    expect(page.locator(".answered")).to_be_visible()
    click(page, "中文")
    assert_keys(page, lang="zh", memory="2")
    page.go_forward()
    expect(page.get_by_role("slider")).to_have_value("1.85")
    assert_keys(page, lang="zh")


def test_present_follows_a_clicker(visit, site):
    page = visit(url=f"{site}?chapter=6")
    click(page, "Present")
    page.keyboard.press("PageDown")
    expect(page.locator("[data-presenting] .answered")).to_contain_text("The answer")
    assert_keys(page, layers="3", present="1")
    for key in ["PageDown"] * 4 + ["PageUp"]:
        page.keyboard.press(key)
    assert_keys(page, chapter="8")
    assert not page.locator(".answered").count()
    page.keyboard.press("Escape")
    expect(page.locator("[data-presenting]")).to_have_count(0)


def test_play_an_opened_state_a_loss_and_downloads(visit, site, tmp_path):
    page = visit(url=f"{site}?chapter=3")
    click(page, "Unrolled")
    page.locator("[data-act=play]").click()
    page.wait_for_url(re.compile("step=2"))
    page.locator(".cell.state").nth(2).click()
    expect(page.locator(".inside[data-open] table").first).to_be_visible()
    assert_keys(page, step="3", fold="0")
    page.keyboard.press("Escape")
    assert b"<svg" in download(page, "SVG", tmp_path).read_bytes()
    page = visit(url=f"{site}?chapter=11", leaving=page)
    page.locator(".loss").nth(1).click()
    assert_keys(page, loss="2", step="2")
    page = visit(url=f"{site}?chapter=14", leaving=page)
    assert download(page, "PNG", tmp_path).read_bytes().startswith(b"\x89PNG")


def test_a_failed_fetch_says_so_and_a_slow_one_is_overtaken(visit, site):
    page = visit(url=site)
    chapters = page.locator(".chapters button")
    for pattern in ("**/en-14-*", "**/plotly-*"):
        page.route(pattern, lambda route: route.abort(), times=1)
    chapters.nth(13).click()
    expect(page.get_by_role("alert")).to_contain_text("could not be loaded")
    expect(chapters.first).to_have_attribute("aria-pressed", "true")
    page.get_by_role("button", name="Try again").click()
    expect(page.locator("#chapter-14")).to_be_visible()
    page.get_by_role("button", name="Try again").click()  # for the chart
    settle(page)
    assert not page.get_by_role("alert").count()

    held = []
    page.route("**/en-5-*", lambda route: held.append(route))
    chapters.nth(4).click()
    chapters.nth(5).click()
    assert_keys(page, chapter="6")
    with page.expect_request_finished():
        held[0].continue_()
    assert shown(page) == shown(visit("lesson", chapter=6))


def test_curves_sketched_during_a_drag_lie_where_plotly_then_draws_them(visit, site):
    page = visit(url=f"{site}?chapter=19")
    centres = """dots => dots.map((dot) => dot.getBoundingClientRect())
        .flatMap(({ x, y, width, height }) => [x + width / 2, y + height / 2])"""
    box = page.get_by_role("slider").bounding_box()
    page.mouse.move(box["x"] + box["width"] * 0.75, box["y"] + box["height"] / 2)
    page.mouse.down()
    assert_keys(page, difficulty="6")
    sketched = page.locator(".sketched .point").evaluate_all(centres)
    assert not page.locator(".trace .point:visible").count()
    page.mouse.up()
    settle(page)
    drawn = page.locator(".scatterlayer .point").evaluate_all(centres)
    assert len(drawn) >= 2 * 5 * 6 * 2  # charts, networks, difficulties, coordinates
    assert sketched == pytest.approx(drawn, abs=0.1)


def test_from_a_disk_it_says_what_to_do(browser, folder):
    with browser.new_page(locale="zh-CN") as page:
        page.goto((folder / "index.html").as_uri())
        expect(page.get_by_role("alert")).to_contain_text(re.compile("磁盘.*http.server"))


@pytest.mark.parametrize("lang", ["zh", "en"])
def test_sizes_and_credits(browser, site, folder, lang):
    assert sum(path.stat().st_size for path in folder.rglob("*")) < 60e6
    with browser.new_page() as page:
        responses = []
        page.on("response", lambda response: responses.append(response))
        page.goto(f"{site}?lang={lang}")
        expect(page.locator(".cell.state").first).to_be_visible()
        fetched = [each for each in responses if not each.url.startswith("data:")]
        assert all(each.url.startswith(site) for each in fetched)
        assert 0 < sum(len(each.body()) for each in fetched) < 1e6
        page.locator("a").click()
        for name in (
            "plotly.js",
            "Permission is hereby granted",
            "Adobe",
            "chinese-poetry",
            "Karpathy",
        ):
            expect(page.locator("body")).to_contain_text(name)


def test_links_lead_to_the_app_if_there_is_one(visit, app, site, folder):
    opening = Lesson(lang="zh", chapter=5)
    write_site(folder.with_name("linked"), build.site_files([opening], build.app_folder(app.url)))
    page = visit(url=f"{site}../linked/?{opening.query()}")
    links = page.locator(".pages a, .lesson a").evaluate_all("all => all.map(link => link.href)")
    paths = {link.removeprefix(f"{app.url}/").partition("?")[0] for link in links}
    assert paths == {"", "train", "real-text", "write", "challenges"}
    expect(page.locator(".pages [aria-current]")).to_be_visible()
    page.locator("#chapter-5 a").click()
    page.wait_for_url(f"{app.url}/**")
    assert_keys(page, lang="zh", text="我在看画", model="toy-zh-rnn")


def test_text_is_as_wide_as_in_the_app_and_the_header_fits_a_phone(visit, app, tmp_path):
    def width_of_text(page):
        page.evaluate("document.fonts.ready")
        return page.get_by_role("button", name="Next chapter").bounding_box()["width"]

    opening = Lesson(lang="en")
    write_site(tmp_path, build.site_files([opening], build.app_folder(app.url)))
    with serving_files(tmp_path) as server:
        live, static = visit("lesson", lang="en"), visit(url=f"{server.url}/?{opening.query()}")
        assert width_of_text(static) == pytest.approx(width_of_text(live), abs=0.5)
        static.set_viewport_size({"width": 360, "height": 740})
        assert static.evaluate("document.documentElement.scrollWidth") == 360
