"""The Lesson page: one chapter at a time.

The reader's guesses are not in the link, which would give the answers away. The browser keeps them
in its tab, and hands them back after a reload. In Present a class votes, or is just shown the
answer. That is kept apart from the reader's own guesses.
"""

from rnnviz.data.migrations import lesson_example
from rnnviz.pages.lesson.chapter import PAGE_KEYS, Chapter
from rnnviz.pages.lesson.contents import CHAPTERS, Lesson, prose
from rnnviz.ui.cache import by_link
from rnnviz.ui.kept import Kept
from rnnviz.ui.markup import Content, Element, el, flatten, rich
from rnnviz.ui.parts import button, choice, link, note, row
from rnnviz.ui.present import present_button, remote
from rnnviz.ui.visit import Action, PageContent, Visit
from rnnviz.words import Words

_NO_GUESS = 0  # options count from 1
JUST_SHOWN = 9  # in place of an option: the answer was revealed, and nobody chose
# In Present, each chapter is its question and then its answer.
_SLIDES = [
    {"chapter": number, "answered": answered}
    for number in range(1, len(CHAPTERS) + 1)
    for answered in (0, 1)
]
_SCENE_KEYS = ("step", "layer", "dir", "unit", "fold")  # that a scene brings in range


class Guesses(Kept):
    """The option that was chosen, by the number of its chapter."""

    def of(self, settings: Lesson) -> int:
        option = self.entries.get(self._name(settings), "")
        return int(option) if option.isdecimal() and len(option) == 1 else _NO_GUESS

    def choose(self, settings: Lesson, option: int) -> None:
        self.unsaved[self._name(settings)] = str(option)

    @staticmethod
    def _name(settings: Lesson) -> str:
        return f"class {settings.chapter}" if settings.present else str(settings.chapter)


def page(visit: Visit) -> PageContent:
    settings = visit.open(Lesson, _actions(visit))
    return chapter_page(visit, build(visit.t, settings))


def chapter_page(visit: Visit, chapter: Chapter) -> PageContent:
    """The page of the visit's link, whose chapter has been built."""
    t, settings = visit.t, visit.link_as(Lesson)
    guesses = visit.state(Guesses)
    guess = guesses.of(settings)
    body = el(
        "article.lesson",
        _contents(t, settings.chapter),
        visit.notices(),
        _article(t, settings, chapter, guess),
        _footer(visit, settings.chapter),
        remote(t, _SLIDES, f"{settings.chapter} / {len(CHAPTERS)}"),
        keeps="guesses",
        spec=guesses.spec("sessionStorage"),
    )
    state = as_shown(t, settings, chapter) | {"guess": guess, "answered": int(guess != _NO_GUESS)}
    return PageContent(body, state, scroll_key=str(settings.chapter))


@by_link
def build(t: Words, settings: Lesson) -> Chapter:
    return build_afresh(t, settings)


def build_afresh(t: Words, settings: Lesson) -> Chapter:
    """Its content is flattened to lists, since a generator could be drawn only once."""
    chapter: Chapter = list(CHAPTERS)[settings.chapter - 1].build(t, settings)
    return chapter._replace(figure=flatten(chapter.figure), more=flatten(chapter.more))


def as_shown(t: Words, settings: Lesson, chapter: Chapter) -> dict[str, object]:
    """The link's keys, for the controls. A link may ask for a step that the figure lacks."""
    shown = dict(settings) | {"example": lesson_example(settings.example, t.examples)}
    shown |= chapter.state
    if chapter.scene is None:
        return shown
    scene_state = chapter.scene.state()
    return shown | {key: scene_state[key] for key in _SCENE_KEYS}


def _actions(visit: Visit) -> dict[str, Action]:
    """`hosts/site/site.js` does the same where there is no server."""
    guesses = visit.state(Guesses)

    def reveal_if_answered() -> None:
        """An answer's text speaks of the figure as the answer leaves it."""
        settings = visit.link_as(Lesson)
        if guesses.of(settings) != _NO_GUESS:
            visit.change(build(visit.t, settings).reveal)

    def reset_figure(_chapter: object = None) -> None:
        visit.change(Lesson().model_dump(exclude=set(PAGE_KEYS)))
        reveal_if_answered()

    def guess(option: int) -> None:
        guesses.choose(visit.link_as(Lesson), option)
        reveal_if_answered()

    def show_answer(is_shown: int) -> None:
        """A clicker's step. Going back puts the question and its figure as they opened."""
        guesses.choose(visit.link_as(Lesson), JUST_SHOWN if is_shown else _NO_GUESS)
        reset_figure()

    return {
        "chapter": reset_figure,
        "guess": guess,
        "answered": show_answer,
        "stored": guesses.take_report,
    }


@by_link
def _contents(t: Words, current: int) -> Content:
    parts: dict[str, list[Content]] = {}
    for number, (part, text) in enumerate(zip(CHAPTERS.values(), prose(t.lang), strict=True), 1):
        label = [el("small", str(number)), text.name]
        parts.setdefault(part, []).append(button(label, {"chapter": number}, choice=""))
    lists = [el("div.part", note(t(f"lesson.part_{part}")), parts[part]) for part in parts]
    lists.append(el("div.part", link(t("page.challenges"), "challenges")))
    # For narrow screens. With a new id for each chapter, it folds again once one is chosen.
    opener = el(
        "button.plain",
        t("lesson.place", number=current, count=len(CHAPTERS)),
        type="button",
        unfolds="",
        aria_expanded=False,
        id=f"contents-{current}",
    )
    return el("nav.contents", opener, el("div.chapters", lists), aria_label=t("lesson.chapter"))


def _article(t: Words, settings: Lesson, chapter: Chapter, guess: int) -> Content:
    """A chapter's prose, with its gaps filled, around its figure and its question."""
    text = prose(t.lang)[settings.chapter - 1]

    def filled(template: str) -> Content:
        return rich(template, **chapter.facts)

    def each(tag: str, templates: list[str]) -> Content:
        return [el(tag, filled(template)) for template in templates]

    links = [chapter.scene.settings, *chapter.onward] if chapter.scene else chapter.onward
    onward = row(link(t(f"lesson.{to.page or 'explore'}"), to.page, to.query()) for to in links)
    figure = el("div.stack.figure", chapter.figure, slide="figure")
    first_screen = el(
        "div.first-screen",
        el("section.stack.live", figure, el("p.caption", filled(text.caption), slide="caption")),
        el("div.stack", question(t, settings, chapter, guess), onward),
    )
    below = el(
        "div.prose.stack",
        each("p", text.opening),
        el("p.equation", [filled(formula) for formula in text.equation]) if text.equation else None,
        each("p", text.explanation),
        chapter.more,
        each("p", text.closing),
        el("ol.summary", each("li", text.summary)) if text.summary else None,
    )
    return el(
        "div.stack",
        el("div.title", el("h1", text.title, tabindex=-1, slide="title"), present_button(t)),
        el("p.lead", filled(text.lead)),
        first_screen,
        below,
        id=f"chapter-{settings.chapter}",
    )


def question(t: Words, settings: Lesson, chapter: Chapter, guess: int) -> Element:
    """The question's card. It is all that a guess changes on a link's page."""
    text = prose(t.lang)[settings.chapter - 1]
    options = {n: rich(option, **chapter.facts) for n, option in enumerate(text.options, 1)}
    answered: Content
    if guess == _NO_GUESS:
        answered = None
    elif not chapter.is_revealed(as_shown(t, settings, chapter)):
        # The answer's numbers are not those of this figure.
        answered = button(t("lesson.reveal"), {"guess": guess})
    else:
        if guess == chapter.answer:
            verdict = el("strong", t("lesson.right"))
        else:
            key = "lesson.shown" if guess == JUST_SHOWN else "lesson.wrong"
            before, after = t(key, option="\n").split("\n")  # the option is markup
            verdict = el("strong", before, options[chapter.answer], after)
        answered = [
            el("p.answered", verdict, rich(text.answer, **chapter.facts)),
            el("p.look-up", t("lesson.look_up")),  # for narrow screens
        ]
    return el(
        "section.card.question",
        el("h2", t("lesson.predict")),
        el("p", rich(text.question, **chapter.facts)),
        choice(t("lesson.predict"), "guess", options, "pills"),
        el("div", answered, aria_live="polite"),
        slide="question",
        watched="",
    )


def _footer(visit: Visit, number: int) -> Content:
    t = visit.t
    back = button(t("lesson.back"), {"chapter": number - 1}) if number > 1 else None
    onward: Content
    if number == len(CHAPTERS):
        onward = [
            link(t("lesson.real"), "real-text", "v=1"),
            link(t("page.challenges"), "challenges", style="primary.end"),
        ]
    else:
        onward = button(t("lesson.next"), {"chapter": number + 1}, "primary.end")
    return row(back, visit.copy_link(), onward)
