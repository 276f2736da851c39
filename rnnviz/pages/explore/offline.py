"""The open view as one HTML page that works with no server and no network."""

from dataclasses import replace

from rnnviz import views
from rnnviz.pages.explore.body import show
from rnnviz.palette import COLOURS
from rnnviz.scene.parts import memory_slider, network_name
from rnnviz.scene.scene import Scene
from rnnviz.text.labels import one_line, shortened
from rnnviz.ui.board import BoardPage
from rnnviz.ui.markup import Content, Element, el, flatten
from rnnviz.ui.parts import note
from rnnviz.ui.web_files import document

_TITLE_TOKENS = 12
_TITLE_CHARACTERS = 40


def page(scene: Scene) -> bytes:
    scene = replace(scene, is_saved=True)
    t = scene.t
    title = _title(scene)
    view = views.linked_view(scene)
    free_keys = list(view.free_keys(scene)) if view else []
    data: BoardPage = {
        "body": [_frozen(part, free_keys) for part in flatten(_body(scene, title))],
        "state": scene.state(),
        "lang": t.lang,
        "colours": COLOURS,
    }
    saved = {"page": data, "freeKeys": free_keys}
    html = document("pages/explore/saved.js", saved, title=f"{title} · rnnviz", lang=t.lang)
    return html.encode()


def _title(scene: Scene) -> str:
    if scene.trace.title:
        return shortened(one_line(scene.trace.title), _TITLE_CHARACTERS)
    if scene.known_model is None or not scene.spec.vocabulary:
        view = scene.settings.view
        return scene.t("states.heatmap") if view in ("network", "states") else views.title(scene)
    tokens = scene.trace.tokens
    if scene.spec.reads_verbatim:
        return shortened(one_line("".join(tokens)), _TITLE_CHARACTERS)
    title = " ".join(tokens[:_TITLE_TOKENS])
    return f"{title} …" if len(tokens) > _TITLE_TOKENS else title


def _body(scene: Scene, title: str) -> Content:
    t = scene.t
    trace = scene.trace
    name = network_name(scene) if trace.has_network else t("observed.name")
    about = t("share.about", network=name, layers=trace.depth, hidden=trace.hidden)
    credit = scene.spec.training.get("credit") if scene.known_model else None
    return [
        el("h1", title),
        note(about, t("view.saved")),
        el("div.bar.row", el("strong", views.title(scene)), memory_slider(scene)),
        show(scene, tabs=False),
        note(str(credit)) if credit else None,
    ]


def _frozen(part: Element | str, free_keys: list[str]) -> Element | str:
    """With every control that needs the server disabled. It still shows what was chosen."""
    if isinstance(part, str):
        return part
    attributes = part.attributes
    keys = list(attributes.get("set", ()))
    keys += [attributes[name] for name in ("bind", "commit") if name in attributes]
    if any(key not in free_keys for key in keys):
        attributes = attributes | {"disabled": ""}
    return Element(part.tag, attributes, [_frozen(child, free_keys) for child in part.children])
