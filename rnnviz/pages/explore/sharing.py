"""Explore's menu of links and files, and the panel with a QR code and an embed."""

from dataclasses import dataclass
from html import escape

import segno

from rnnviz.scene.scene import Scene
from rnnviz.scene.settings import UPLOAD
from rnnviz.ui.markup import Content, el
from rnnviz.ui.parts import button, dropdown, grid, note, notice, row
from rnnviz.ui.visit import Visit
from rnnviz.words import Words

_EMBED = '<iframe src="{}" title="rnnviz" width="100%" height="680" style="border:0"></iframe>'
_QR_BYTES = 800  # a longer link makes a code too fine to scan from a classroom


@dataclass
class _Panel:
    is_open: bool = False


def show_panel(visit: Visit, shown: object) -> None:
    visit.state(_Panel).is_open = bool(shown)


def menu(visit: Visit, scene: Scene | None) -> Content:
    t = visit.t
    items = [
        visit.copy_link(),
        button(t("share.panel"), {"share": True}),
        el("hr"),
        _downloads(scene) if scene else None,
        button(t("control.own_model"), {"model": UPLOAD}),
    ]
    return dropdown(t("share.more"), items, "files")


def panel(visit: Visit, *, private: bool) -> Content:
    """`private` says that the model is the visitor's own, which a link can't carry."""
    if not visit.state(_Panel).is_open:
        return None
    t = visit.t
    return el(
        "section.card",
        notice(t("share.private")) if private else None,
        grid(_qr_code(visit), _embed(t, visit.address)),
        row(button(t("share.close"), {"share": False})),
        id="share",
    )


def _qr_code(visit: Visit) -> Content:
    t = visit.t
    link = visit.address
    code: Content = note(t("share.too_long"))
    if len(link) <= _QR_BYTES:
        image = segno.make(link, error="l").svg_data_uri(light="#fff", omitsize=True)
        code = el("img.qr", src=image, alt=t("share.qr"))
    local = note(t("share.local")) if visit.host.is_local else None
    return el("div.stack", el("h2", t("share.qr")), code, local)


def _embed(t: Words, link: str) -> Content:
    markup = _EMBED.format(escape(f"{link}&embed=true"))
    copy = el("button.plain", t("share.copy_embed"), type="button", id="copy-embed", copy=markup)
    return el("div.stack", el("h2", t("share.embed")), note(t("share.embed_note")), row(copy))


def _downloads(scene: Scene) -> Content:
    t = scene.t
    kinds = ["csv", "html", "model"] if "weights" in scene.offers else ["csv", "html"]
    files = [button(t(f"share.{kind}"), {"download": kind}) for kind in kinds]
    return [files, note(t("share.images")), el("hr")]
