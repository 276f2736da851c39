"""The Real text page: four shipped taggers on any text."""

import json
from functools import cache

import numpy as np
import regex

from rnnviz.analysis.influence import influence
from rnnviz.app import share
from rnnviz.app.cache import remember
from rnnviz.app.real import units
from rnnviz.app.real.settings import EXAMPLES, RealText
from rnnviz.app.scene import Scene
from rnnviz.app.settings import MAX_CHARACTERS, MAX_TOKENS, Settings
from rnnviz.app.sources import shipped_source
from rnnviz.app.views.influence import tinted
from rnnviz.app.visit import Action, Visit
from rnnviz.errors import RnnvizError
from rnnviz.figures.markup import Content, el, percent, say
from rnnviz.figures.parts import button, card, grid, labelled, link, note, notice, point, refusal, row, text_box
from rnnviz.figures.tags import Score, scoreboard, spelled, tag_table, tagged
from rnnviz.learn.predict import tag_words
from rnnviz.text.split import chunks
from rnnviz.words import ASSETS, Words

NETWORKS = RealText.options("network")
_PUBLISHED = {"zh": {"word_f1": 90.3, "upos_f1": 84.2}, "en": {"accuracy": 94.4}}  # UDPipe 1; see docs/models.md


def page(visit: Visit) -> None:
    settings = visit.open(RealText, _actions(visit), "language")
    t, state = visit.t, dict(settings) | {"text": settings.sentence}
    try:
        scenes = {network: _scene(t, settings, network) for network in NETWORKS}
        step = _chosen(settings, scenes)
        scene = _scene(t, settings, settings.network, step + 1)
        tracker, chosen = units.view(scene, settings)
        body = [_tags(t, settings, scenes), _reasons(scene), tracker]
        state |= chosen | {"step": step + 1}
    except RnnvizError as error:
        body = [refusal(t, error)]
    languages = el(
        "div.tabs",
        (
            button(
                t(f"real.{lang}"),
                {"language": lang, "text": None},
                "tab",
                aria_current=lang == settings.language or None,
            )
            for lang in EXAMPLES
        ),
    )
    examples = (
        button(t(f"real.example_{settings.language}_{n}"), {"text": text})
        for n, text in enumerate(EXAMPLES[settings.language], 1)
    )
    top = [
        row(el("div", el("h1", t("real.title")), note(t("real.about"))), el("div.row.end", share.copy_link(visit))),
        el("div.bar.row", languages),
        text_box(t("real.text", tokens=MAX_TOKENS, characters=MAX_CHARACTERS), "text", "textarea", rows=2, pause=400),
        el("div.pills.examples", examples, role="group", aria_label=t("explore.examples")),
    ]
    visit.show([top, visit.notices(), body, _scores(t, settings.language)], state)


def _actions(visit: Visit) -> dict[str, Action]:
    def mark(step: int) -> None:
        """A first click marks one token, and a second stretches the mark to another."""
        assert isinstance(visit.link, RealText)
        start = visit.link.start if visit.link.start == visit.link.end != 0 else step
        visit.change({"start": min(start, step), "end": max(start, step), "follow": ""})

    return {
        "text": lambda _: visit.change({"step": 0, "start": 0, "end": 0, "unit": 0}),
        "network": lambda _: visit.change({"unit": 0}),
        "follow": lambda tag: visit.change({"unit": 0} | ({"start": 0, "end": 0} if tag else {})),
        "mark": mark,
    }


def _scene(t: Words, settings: RealText, network: str, step: int = 0) -> Scene:
    name = f"{settings.language}-{network}"
    return Scene.of(Settings(model=name, text=settings.sentence, step=step), t, shipped_source(name))


def _chosen(settings: RealText, scenes: dict[str, Scene]) -> int:
    """The selected token. Until one is clicked, it is the first that context gives another tag."""
    pairs = list(zip(scenes["feedforward"].trace.tags or [], scenes["bilstm"].trace.tags or [], strict=False))
    return (
        min(settings.step, len(pairs)) - 1
        if settings.step
        else next((i for i, (a, b) in enumerate(pairs) if a != b), 0)
    )


def _tags(t: Words, settings: RealText, scenes: dict[str, Scene]) -> Content:
    best = scenes["bilstm"]
    tokens, model = best.trace.tokens, best.run.model
    differing = sum(len(set(tags)) > 1 for tags in zip(*(s.trace.tags or [] for s in scenes.values()), strict=True))
    unknown = [not model.knows(token) for token in tokens]
    han, latin = (len(regex.findall(pattern, settings.sentence)) for pattern in (r"\p{Han}", r"\p{Latin}+"))
    other = "en" if settings.language == "zh" else "zh"
    wrong = latin > han if other == "en" else han > latin
    switch = button(t(f"real.{other}"), {"language": other, "text": settings.sentence})
    words = None
    if settings.language == "zh":
        cut = remember(
            (best.run.key, settings.sentence), lambda: tag_words(model, [chunks(settings.sentence)], given=False)
        )
        words = [
            note(t("real.edges")),
            el("h2", t("real.words")),
            el("div.row", tagged(t, cut[0])),
            note(t("real.decoded")),
        ]
    traces = {(network, t(f"network.{network}")): scene.trace for network, scene in scenes.items()}
    return [
        notice(t("real.wrong_language"), switch) if wrong else None,
        notice(t("real.unknown", count=sum(unknown))) if any(unknown) else None,
        point(say(t, "real.point", count=differing, total=len(tokens))),
        el("div.stack", tag_table(t, traces, unknown, selectable=True), words, id="tags"),
    ]


def _reasons(scene: Scene) -> Content:
    """Which tokens move the selected token's best tag against its second best."""
    t, trace, step, head = scene.t, scene.trace, scene.at.step, scene.run.model.head
    assert head is not None and trace.probabilities is not None
    first, second = trace.probabilities[step].topk(2).indices.tolist()
    margin = (head.weight.data[first] - head.weight.data[second]).double().unsqueeze(0)
    values = remember((scene.run.key, "tag", step), lambda: influence(trace.network, trace.inputs, [step], margin)[0])
    shares = values / (values.sum() or 1)
    others = [i for i in np.argsort(-values).tolist() if i != step and values[i] > 0][:3]
    told = say(
        t,
        "real.reasons" if others else "real.no_reasons",
        token=trace.tokens[step],
        tag=spelled(t, scene.spec.tags[first]),
        second=spelled(t, scene.spec.tags[second]),
        own=percent(shares[step]),
        others=t("app.comma").join(t("real.share", token=trace.tokens[i], share=percent(shares[i])) for i in others),
    )
    networks = labelled(t("train.whose"), "network", {name: t(f"network.{name}") for name in NETWORKS})
    return card(
        t("real.why"),
        row(networks, link(t("train.explore"), "", scene.settings.query())),
        el("p", told),
        tinted(scene, shares, (-2, 0)),
        note(t("real.why_note")),
    )


@cache
def measured(name: str) -> dict[str, float]:
    """What `rnnviz score` printed for a shipped model on its treebank's test file."""
    scores: dict[str, float] = json.loads((ASSETS / "models" / f"{name}.score.json").read_text("utf-8"))
    return scores


def _scores(t: Words, lang: str) -> Content:
    best = measured(f"{lang}-bilstm")

    def board(key: str, count: float) -> Content:
        scores = [Score(n, t(f"network.{n}"), "", measured(f"{lang}-{n}")[key] / 100) for n in NETWORKS]
        return scoreboard(t, t(f"real.{key}", count=f"{count:,}"), scores)

    published = {f"theirs_{key}": value for key, value in _PUBLISHED[lang].items()}
    return card(
        t("real.scores"),
        grid(board("accuracy", best["tokens"]), board("ambiguous_accuracy", best["ambiguous_tokens"])),
        note(t(f"real.method_{lang}", **best, **published), t("real.published")),
        note(t(f"real.credit_{lang}")),
    )
