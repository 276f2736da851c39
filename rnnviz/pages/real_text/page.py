"""The Real text page: four shipped taggers on any text, and how they do on their treebanks."""

from typing import ClassVar, Literal

from pydantic import Field

from rnnviz.core.spec import MAX_HIDDEN, MAX_LAYERS
from rnnviz.data.model_files import measured
from rnnviz.errors import RnnvizError
from rnnviz.scene.scene import Scene
from rnnviz.scene.settings import MAX_CHARACTERS, MAX_TOKENS, Settings, TextLink
from rnnviz.sources.named import link_scene
from rnnviz.text.split import chunks
from rnnviz.text.vocabulary import wrong_script
from rnnviz.topics.states.tracking import MarkedSteps, Selection
from rnnviz.topics.tagging import reasons, units
from rnnviz.topics.tagging.predict import tag_words
from rnnviz.topics.tagging.tag_table import tag_table, tagged
from rnnviz.ui.markup import Content, el, say
from rnnviz.ui.parts import (
    TYPING_PAUSE,
    button,
    card,
    choice,
    details,
    grid,
    note,
    notice,
    point,
    refusal,
    row,
    text_box,
)
from rnnviz.ui.tags import Score, scoreboard, word_tag
from rnnviz.ui.visit import Action, PageContent, Visit
from rnnviz.words import Words

EXAMPLES = {
    "zh": (
        "这项研究表明，研究语言的人越来越多。",
        "我在看画",
        "這座城市的發展很快，政府計劃發展旅遊業。",
        "1998年，他从北京搬到上海，在一所大学教历史。"
        "学生们很喜欢他的课，因为他总能把复杂的问题讲得很简单。",
    ),
    "en": (
        "I'd like to book a room, but I left my book at work.",
        "Time flies like an arrow; fruit flies like a banana.",
        "The old man the boats.",
        "We didn't plan to visit the museum (it was cold), but the visit changed our plan. "
        "Anna said that that was the best part of the trip.",
    ),
}
_BEST_NETWORK = "bilstm"
# Of UDPipe 1, in per cent. See docs/models.md.
_PUBLISHED = {
    "zh": {"theirs_word_f1": 90.3, "theirs_upos_f1": 84.2},
    "en": {"theirs_accuracy": 94.4},
}
# In each, the last 画 is a word of its own, and a noun.
_SENTENCES = ("我在看画", "我在画画")
_WORD_END = "E-"  # begins the tag of a longer word's last character
_FAMILIAR = "我在看漫画"  # the treebank often has 漫画


class RealText(TextLink, frozen=True):
    page: ClassVar[str] = "real-text"

    language: Literal["", "zh", "en"] = ""  # of the models. Empty becomes the reader's.
    text: str | None = None  # None is the language's first example
    network: Literal["feedforward", "rnn", "birnn", "bilstm"] = "bilstm"
    step: int = Field(0, ge=0, le=MAX_TOKENS)
    follow: str = Field("", max_length=10)  # a tag. Empty is the span, or else the commonest tag.
    start: int = Field(0, ge=0, le=MAX_TOKENS)  # of the marked span, from 1. 0 is no span.
    end: int = Field(0, ge=0, le=MAX_TOKENS)
    layer: int = Field(1, ge=1, le=MAX_LAYERS)
    dir: Literal["forward", "backward"] = "forward"
    unit: int = Field(0, ge=0, le=MAX_HIDDEN)  # 0 is the best match, wherever it is

    @property
    def shown_text(self) -> str:
        return EXAMPLES[self.language][0] if self.text is None else self.text


NETWORKS = RealText.options("network")


def page(visit: Visit) -> PageContent:
    settings = visit.open(RealText, _actions(visit), "language")
    t = visit.t
    state = dict(settings) | {"text": settings.shown_text, "tab": settings.language}
    try:
        results, choices = _results(t, settings)
        state |= choices
    except RnnvizError as error:
        results = refusal(t, error)
    languages = {lang: t(f"real.{lang}") for lang in EXAMPLES}
    heading = el(
        "div.heading.row",
        el("h1", t("real.title")),
        choice(t("real.taggers"), "tab", languages),
        el("div.row.end", visit.copy_link()),
    )
    body = [
        heading,
        el("p", t("real.about")),
        _text_input(t, settings),
        visit.notices(),
        results,
        _scoreboards(t, settings.language),
    ]
    return PageContent(body, state)


def _actions(visit: Visit) -> dict[str, Action]:
    """Whatever changes what the units are matched to goes back to the best match, `unit` 0."""

    def follow(tag: str) -> None:
        if tag:
            visit.change({"unit": 0, "start": 0, "end": 0})

    def mark(step: int) -> None:
        settings = visit.link_as(RealText)
        span = MarkedSteps(settings.start, settings.end).after_click(step)
        visit.change({"start": span.start, "end": span.end, "follow": "", "unit": 0})

    def open_tab(language: str) -> None:
        """The visitor's own text stays. An example gives way to the other language's."""
        settings = visit.link_as(RealText)
        is_example = settings.shown_text in EXAMPLES[settings.language]
        visit.change({"language": language, "text": None if is_example else settings.text})

    return {
        "tab": open_tab,
        "text": lambda _: visit.change({"step": 0, "start": 0, "end": 0, "unit": 0}),
        "network": lambda _: visit.change({"unit": 0}),
        "follow": follow,
        "mark": mark,
    }


def _text_input(t: Words, settings: RealText) -> Content:
    lang = settings.language
    examples = []
    hint = None
    for number, text in enumerate(EXAMPLES[lang], 1):
        examples.append(button(t(f"real.example_{lang}_{number}"), {"text": text}, choice=""))
        if text == settings.shown_text:
            hint = el("p", t(f"real.hint_{lang}_{number}"))
    label = t(f"real.text_{lang}", tokens=MAX_TOKENS, characters=f"{MAX_CHARACTERS:,}")
    return [
        text_box(label, "text", "textarea", rows=2, pause=TYPING_PAUSE),
        row(
            el("div.pills.examples", examples, role="group", aria_label=t("explore.examples")), hint
        ),
    ]


def _results(t: Words, settings: RealText) -> tuple[Content, dict[str, object]]:
    """All that depends on the text, and the link keys of the choices that it shows."""
    scenes = {network: _scene(t, settings, network) for network in NETWORKS}
    best = scenes[_BEST_NETWORK]
    disputed = _disputed_steps(scenes)
    first_disputed = disputed[0] if disputed else 1
    step = min(settings.step or first_disputed, len(best.trace.tokens))

    scene = _scene(t, settings, settings.network, step)
    why = reasons.find(scene)
    target = units.followed(scene, settings.follow, MarkedSteps(settings.start, settings.end))
    selection = Selection(settings.unit, settings.layer, settings.dir)
    unit_card, choices = units.tracking_units(scene, settings.network, target, selection)
    tags = el(
        "div.stack",
        _warning(best, settings),
        _agreement(t, len(disputed), len(best.trace.tokens)),
        reasons.in_words(scene, settings.network, why),
        _tags(t, scenes),
        el("p", t("real.edges")) if settings.language == "zh" else None,
        _data_lesson(t, scenes),
        id="tags",
    )
    words = _words(best) if settings.language == "zh" else None
    colours = reasons.in_colours(scene, why, NETWORKS)
    return [tags, colours, unit_card, words], choices | {"step": step}


def _scene(t: Words, settings: RealText, network: str, step: int = 0) -> Scene:
    name = f"{settings.language}-{network}"
    explore_settings = Settings(model=name, text=settings.shown_text, step=step)
    return link_scene(explore_settings, t)


def _disputed_steps(scenes: dict[str, Scene]) -> list[int]:
    """The steps, from 1, at which the networks give different parts of speech."""
    by_network = [scene.trace.tags or [] for scene in scenes.values()]
    steps = []
    for step, tags in enumerate(zip(*by_network, strict=True), 1):
        if len({word_tag(tag) for tag in tags}) > 1:
            steps.append(step)
    return steps


def _warning(scene: Scene, settings: RealText) -> Content:
    """If the text is in the other language, or has tokens that the models never saw."""
    t = scene.t
    vocabulary = scene.model.vocabulary
    if wrong_script(settings.shown_text, vocabulary.reading):
        other = "en" if settings.language == "zh" else "zh"
        switch = button(t(f"real.{other}"), {"tab": other})
        return notice(t("real.wrong_language"), switch)
    unknown = [f"“{token}”" for token in vocabulary.unknown_among(scene.trace.tokens)]
    if unknown:
        return notice(t("real.unknown", tokens=" ".join(unknown)))
    return None


def _agreement(t: Words, disputed: int, total: int) -> Content:
    verdict = "point" if disputed else "agree"
    return point(say(t, f"real.{verdict}", count=disputed, total=total), verdict=verdict)


def _tags(t: Words, scenes: dict[str, Scene]) -> Content:
    best = scenes[_BEST_NETWORK]
    tokens = best.trace.tokens
    unknown = [not best.model.vocabulary.knows(token) for token in tokens]
    traces = {(network, t(f"network.{network}")): scene.trace for network, scene in scenes.items()}
    return tag_table(t, traces, unknown, selectable=True)


def _words(scene: Scene) -> Content:
    """Chinese text, cut into words by its characters' tags."""
    t = scene.t
    text = scene.settings.text
    (sentence,) = scene.remember(
        ("words", text),
        lambda: tag_words(scene.model, [chunks(text)], given=False),
    )
    return card(t("real.words"), row(tagged(t, sentence)), note(t("real.decoded")))


def _data_lesson(t: Words, scenes: dict[str, Scene]) -> Content:
    """Shown only where both bidirectional taggers really do go wrong."""
    traces = [scenes[network].trace for network in ("birnn", "bilstm")]
    is_misread = all(trace.tags and trace.tags[-1].startswith(_WORD_END) for trace in traces)
    if "".join(traces[0].tokens) not in _SENTENCES or not is_misread:
        return None
    return card(
        t("real.data_title"),
        el("p", say(t, "real.data_lesson")),
        row(button(t("real.data_try", text=_FAMILIAR), {"text": _FAMILIAR})),
    )


def _scoreboards(t: Words, lang: str) -> Content:
    best = measured(f"{lang}-bilstm")
    boards = grid(
        _board(t, lang, "accuracy", best["tokens"]),
        _board(t, lang, "ambiguous_accuracy", best["ambiguous_tokens"]),
    )
    method = t(f"real.method_{lang}", **best, **_PUBLISHED[lang])
    return card(
        t("real.scores"),
        boards,
        details(t, el("p", method, t("real.published"))),
        note(t(f"real.credit_{lang}")),
    )


def _board(t: Words, lang: str, measure: str, token_count: float) -> Content:
    scores = []
    for network in NETWORKS:
        per_cent = measured(f"{lang}-{network}")[measure]
        scores.append(Score(network, t(f"network.{network}"), detail="", value=per_cent / 100))
    return scoreboard(t, t(f"real.{measure}", count=f"{token_count:,}"), scores, decimals=2)
