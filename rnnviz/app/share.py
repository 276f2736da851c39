"""Taking a state away: its link, and files."""

import streamlit as st

from rnnviz.app.scene import Scene
from rnnviz.app.visit import Visit
from rnnviz.figures.markup import Content, el
from rnnviz.figures.parts import button, card, row
from rnnviz.files.table import states_csv


def address(visit: Visit) -> str:
    return f"{st.context.url}?{visit.link.query()}"


def copy_link(visit: Visit) -> Content:
    return el("button.plain", visit.t("share.copy"), type="button", copy=address(visit))


def buttons(visit: Visit) -> Content:
    t, opened = visit.t, bool(visit.memo.get("share"))
    return el("div.row.end", copy_link(visit), button(t("share.more"), {"share": not opened}, aria_expanded=opened))


def toggle(visit: Visit, opened: object) -> None:
    visit.memo["share"] = opened


def panel(visit: Visit, scene: Scene | None) -> Content:
    t = visit.t
    if not visit.memo.get("share"):
        return None
    return card(t("share.more"), row(button(t("share.csv"), {"download": "csv"})))


def download(visit: Visit, scene: Scene, kind: str) -> None:
    visit.send_file("rnnviz-states.csv", states_csv(scene.trace))
