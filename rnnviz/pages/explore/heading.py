"""Explore's first row: the title, which runs on into the sentence, and the page's few actions."""

from rnnviz.core.model import Model
from rnnviz.scene.parts import sentence_box
from rnnviz.scene.settings import Settings
from rnnviz.sources import examples
from rnnviz.text.labels import one_line
from rnnviz.ui.markup import Content, el
from rnnviz.ui.parts import button, dropdown, link
from rnnviz.ui.present import on_slide
from rnnviz.words import Words

# In each, one token is a verb and then a noun. The lesson's taggers were never trained on them.
_TWO_MEANINGS = {"zh": "我在画画", "en": "we fish for fish"}


def heading(t: Words, text: Content, actions: Content) -> Content:
    lesson = link(t("start.lesson"), "lesson", style="primary")
    title = el("h1", t("explore.title"))
    return el("div.heading.row", title, text, el("div.row.end", lesson, actions), id="front")


def sentence(t: Words, settings: Settings, model: Model | None) -> Content:
    """The text box, and the menu of examples."""
    reader = model.spec if model else None
    box = sentence_box(t("control.text"), "text", reader, title=t("help.text"))
    texts = [_example(t, text) for text in examples.offered(settings.model, model)]
    trained = trained_start(t).replace(lang=settings.lang)
    items = [
        texts,
        el("hr") if texts else None,
        link(t("start.trained"), "", trained.query(), "plain"),
        _own_sentence(t, settings),
    ]
    menu = dropdown(t("explore.examples"), items, "examples")
    return el("div.row", on_slide("title", box), menu, id="sentence")


def trained_start(t: Words) -> Settings:
    return Settings(model=f"toy-{t.examples}-rnn", text=_TWO_MEANINGS[t.examples])


def _example(t: Words, text: str) -> Content:
    gloss = None
    if text in examples.SENTENCES:
        gloss = el("small", t(f"explore.gloss_{examples.SENTENCES.index(text) + 1}"))
    return button([one_line(text), gloss], {"text": text, "split": "auto", "step": 0})


def _own_sentence(t: Words, settings: Settings) -> Content:
    """Selects the sentence, ready to be typed over."""
    label = t("start.own")
    if settings.model.startswith("toy-"):  # it knows few words, and random weights read any
        return button(label, {"model": ""}, focus="text")
    return el("button.plain", label, type="button", focus="text")
