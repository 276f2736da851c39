"""The app's pages, and the navigation between them. Any host can draw them."""

from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import quote

from rnnviz.links import Link
from rnnviz.pages.challenges import page as challenges
from rnnviz.pages.challenges.homework import Homework
from rnnviz.pages.explore import page as explore
from rnnviz.pages.lesson import page as lesson
from rnnviz.pages.lesson.contents import Lesson
from rnnviz.pages.real_text import page as real_text
from rnnviz.pages.real_text.page import RealText
from rnnviz.pages.train import page as train
from rnnviz.pages.write import page as write
from rnnviz.topics.language.views.settings import Write
from rnnviz.topics.tasks import Training
from rnnviz.ui.markup import Content, el
from rnnviz.ui.parts import button, link
from rnnviz.ui.visit import PageContent, Visit
from rnnviz.views import ExploreLink
from rnnviz.words import ASSETS, LANGUAGES, Words

_MARK = "data:image/svg+xml," + quote((ASSETS / "icon.svg").read_text("utf-8"))


class Page(NamedTuple):
    link: type[Link]
    content: Callable[[Visit], PageContent]
    part_of: str | None = None  # the page whose entry in the navigation stands for this one

    @property
    def path(self) -> str:
        return self.link.page

    @property
    def name(self) -> str:
        return self.path or "explore"

    def title(self, t: Words) -> str:
        return t(f"page.{self.name}")

    def draw(self, visit: Visit) -> PageContent:
        return self._under_navigation(visit, self.content(visit))

    def draw_fault(self, visit: Visit) -> PageContent:
        """In place of a page that has just raised an exception."""
        return self._under_navigation(visit, PageContent(visit.report_fault()))

    def _under_navigation(self, visit: Visit, content: PageContent) -> PageContent:
        if visit.host.is_embedded:
            return content
        return content._replace(body=[navigation(visit.t, self), content.body])


PAGES = (
    Page(ExploreLink, explore.page),
    Page(Lesson, lesson.page),
    Page(Training, train.page),
    Page(RealText, real_text.page),
    Page(Write, write.page),
    Page(Homework, challenges.page, part_of="lesson"),
)


def navigation(t: Words, current: Page) -> Content:
    """The links have no keys, so each opens its page as the visitor left it."""
    entries = [_entry(t, page, current) for page in PAGES if page.part_of is None]
    others = {code: name for code, name in LANGUAGES.items() if code != t.lang}
    languages = [button(name, {"lang": code}, "page") for code, name in others.items()]
    brand = el("span.brand", el("img", src=_MARK, alt=""), el("span", "rnnviz"))
    language = el("div.language", languages, role="group", aria_label=t("app.language"))
    return el("nav.pages", brand, entries, language, id="pages", aria_label=t("app.pages"))


def _entry(t: Words, page: Page, current: Page) -> Content:
    if page is current:
        return el("span.page", page.title(t), aria_current=True)
    style = "page.above" if current.part_of == page.path else "page"
    return link(page.title(t), page.path, style=style)
