"""The Explore page: a sentence, the network's controls, and one view of the trace."""

import secrets
from functools import partial

import streamlit as st

from rnnviz.app import share, views
from rnnviz.app.controls import Controls
from rnnviz.app.scene import Scene
from rnnviz.app.settings import MAX_SEED, Settings
from rnnviz.app.views.change import swapped
from rnnviz.app.views.weights import with_edit
from rnnviz.app.visit import Action, Visit
from rnnviz.errors import RnnvizError
from rnnviz.figures.markup import Content, el
from rnnviz.figures.parts import button, link, note, notice, row, text_box

EXAMPLES = ("我在画画", "我在看画", "画很美", "I saw the saw.", "We can can a can.")


def page(visit: Visit) -> None:
    settings = visit.open(Settings, _actions(visit))
    t = visit.t
    framed = not st.context.is_embedded
    if framed:
        with st.sidebar:
            _sidebar(Controls(visit), settings)
    bar = st.container(key="progress").empty()
    scene = None
    try:
        scene = _scene(visit, progress=lambda share: bar.progress(share, t("app.working")))
        body = views.show(scene, tabs=framed)
    except RnnvizError as error:
        body = notice(error.told(t))
    top = [_heading(visit), share.panel(visit, scene), _sentence(visit)] if framed else None
    foot = None if framed else el("a.note", t("share.open"), href=f"./?{settings.query()}", target="_blank")
    visit.show([top, visit.notices(), body, foot], scene and scene.state())
    bar.empty()


def _settings(visit: Visit) -> Settings:
    assert isinstance(visit.link, Settings)
    return visit.link


def _scene(visit: Visit, **more: object) -> Scene:
    return Scene.of(_settings(visit), visit.t, None, memo=visit.memo, **more)


def _actions(visit: Visit) -> dict[str, Action]:
    return {
        "redraw": lambda _: visit.change({"seed": secrets.randbelow(MAX_SEED + 1), "edits": ""}),
        "reset": lambda _: visit.change(dict(Settings(lang=visit.link.lang))),
        "edit": lambda typed: visit.change({"edits": with_edit(_settings(visit).edits, *typed)}),
        "swap": lambda typed: visit.change({"other": swapped(_scene(visit), typed[1])}),
        "text": lambda _: visit.change({"other": ""}),  # the second sentence was a variant of the old one
        "share": partial(share.toggle, visit),
        "download": lambda kind: share.download(visit, _scene(visit), kind),
    }


def _sidebar(controls: Controls, settings: Settings) -> None:
    controls.choice("cell")
    controls.slider("layers")
    controls.slider("hidden")
    controls.toggle("bi")
    controls.choice("act", disabled=settings.cell != "rnn")
    controls.choice("init")
    controls.number("seed")
    controls.choice("split")
    with st.container(horizontal=True):
        controls.button("redraw")
        controls.button("reset")


def _heading(visit: Visit) -> Content:
    t = visit.t
    title = el("div", el("h1", t("explore.title")), el("p", link(t("explore.lesson"), "lesson")))
    return row(title, share.buttons(visit))


def _sentence(visit: Visit) -> Content:
    t = visit.t
    examples = (button(text, {"text": text, "step": 0}) for text in EXAMPLES)
    box = text_box(t("control.text"), "text", title=t("help.text"))
    pills = el("div.pills.examples", examples, role="group", aria_label=t("explore.examples"))
    text = _settings(visit).text
    gloss = note(t(f"explore.gloss_{EXAMPLES.index(text) + 1}")) if text in EXAMPLES else None
    return [el("div.row", box, pills, id="sentence"), gloss]
