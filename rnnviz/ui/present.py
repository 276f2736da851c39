"""Present: a page as a slide for a projector.

The page is the same with `present=1` and without. It marks the parts that belong on the slide, and
the browser hides the rest and fits those to the screen (`web/present/`).
"""

from collections.abc import Sequence

from rnnviz.ui.board import Patch, SlidePart
from rnnviz.ui.markup import Content, Element, el
from rnnviz.ui.parts import button
from rnnviz.words import Words


def on_slide(part: SlidePart, element: Element) -> Element:
    """The element, as this part of the slide. A page has each part at most once."""
    return element._replace(attributes=element.attributes | {"slide": part})


def present_button(t: Words) -> Element:
    return button(t("present.start"), {"present": 1}, "plain.presents", title=t("present.help"))


def remote(t: Words, slides: Sequence[Patch], place: str) -> Content:
    """Back, on and out. Page Down goes through `slides`: each has the state that shows one."""

    def turner(sign: str, turns: int, label: str) -> Element:
        return el("button.plain", sign, type="button", turns=turns, aria_label=label, title=label)

    return el(
        "div.remote",
        turner("‹", -1, t("present.back")),
        el("span", place),
        turner("›", 1, t("present.on")),
        button(t("present.leave"), {"present": 0}),
        spec={"slides": slides},
        slide="remote",
        role="group",
        aria_label=t("present.start"),
    )
