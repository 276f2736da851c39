"""The elements that every page is built from. `board.py` says what their attributes do."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Unpack

from rnnviz.errors import RnnvizError
from rnnviz.text.labels import step_number, token_label
from rnnviz.ui.board import Attributes, Patch
from rnnviz.ui.markup import Content, Element, el, say
from rnnviz.words import Words

TYPING_PAUSE = 400  # milliseconds after the last key, until the text is sent
# For a box whose text the browser must leave as it was typed
AS_TYPED: dict[str, Any] = {"autocomplete": "off", "autocapitalize": "off", "spellcheck": "false"}


def point(*content: Content, verdict: str | None = None) -> Element:
    """The one thing to notice. `verdict` names its claim, where it could have made another."""
    return el("p.point", content, data_verdict=verdict)


def note(*content: Content, verdict: str | None = None) -> Element:
    return el("p.note", content, data_verdict=verdict)


def notice(*content: Content) -> Element:
    return el("p.notice", content, role="alert")


def refusal(t: Words, error: RnnvizError, *more: Content) -> Element:
    return notice(say(t, f"error.{error.key}", **error.values), more)


def row(*content: Content) -> Element:
    return el("div.row", content)


def grid(*content: Content, wide: bool = False) -> Element:
    """Equal columns that stack when the page is narrow, or when their content is `wide`."""
    return el("div.stack" if wide else "div.grid", content)


def dropdown(label: str, items: Content, name: str) -> Content:
    """A button that opens a list of buttons and links. A choice closes it, and so does Escape."""
    opener = el("button.plain.opener", label, type="button", popovertarget=name)
    return [opener, el("div.dropdown", items, id=name, popover="", role="group", aria_label=label)]


def explained(label: str, text: Content, name: str) -> Content:
    """A question mark that opens a line of help, by mouse, touch or key."""
    opener = el("button.help", "?", type="button", popovertarget=name, aria_label=label)
    return [opener, el("p.popover", text, id=name, popover="")]


def details(t: Words, *content: Content) -> Element:
    """What most readers can do without, folded away."""
    return el("details", el("summary", t("app.details")), el("div.stack", content))


def card(title: Content, *content: Content) -> Element:
    return el("section.card", el("h2", title), content)


def folded(title: Content, *content: Content, name: str) -> Element:
    """A section that its title opens. By its name it stays open while the page changes."""
    return el("details", el("summary", title), el("div.stack", content), id=name)


def button(
    label: Content,
    patch: Patch,
    look: str = "plain",
    **attributes: Unpack[Attributes],
) -> Element:
    attributes["type"] = "button"
    attributes["set"] = dict(patch)
    return el(f"button.{look}", label, **attributes)


def link(label: Content, page: str, query: str = "", style: str = "link") -> Element:
    """To another page of the app, within the visit."""
    return el(f"a.{style}", label, href=f"./{page}?{query}", go="")


def choice(
    label: str, key: str, options: Mapping[Any, Content], style: str = "segments"
) -> Element:
    """Buttons for one key. The browser marks the current one."""
    buttons = (button(text, {key: value}, choice="") for value, text in options.items())
    return el(f"div.{style}", buttons, role="group", aria_label=label)


def labelled(label: str, key: str, options: Mapping[Any, Content]) -> Element | None:
    """A choice with its label in sight, or nothing where there is nothing to choose."""
    if len(options) <= 1:
        return None
    return el("div.field", el("span", label), choice(label, key, options))


def menu(
    label: str,
    key: str,
    options: Mapping[Any, str],
    **attributes: Unpack[Attributes],
) -> Element:
    attributes["bind"] = key
    items = [el("option", text, value=str(value)) for value, text in options.items()]
    return el("label.field", el("span", label), el("select", items, **attributes))


def slider(
    label: Content,
    key: str,
    low: float,
    high: float,
    step: float = 1,
    shown: str | None = None,
) -> Element:
    """A slider that reports while it is dragged. `shown` stands beside it in place of its value."""
    handle = el("input", type="range", min=low, max=high, step=step, bind=key, aria_valuetext=shown)
    value = el("span.value", bind=key) if shown is None else el("span.shown", shown)
    return el("label.field.slider", el("span", label), handle, value)


def stops_slider(label: Content, key: str, stops: Sequence[float], shown: str) -> Element:
    """A slider over these values, in this order."""
    last = len(stops) - 1
    handle = el("input", type="range", max=last, stops=stops, bind=key, aria_valuetext=shown)
    return el("label.field.slider", el("span", label), handle, el("span.shown", shown))


def text_box(label: str, key: str, tag: str = "input", **attributes: Unpack[Attributes]) -> Element:
    attributes["bind"] = key
    return el("label.field.text", el("span", label), el(tag, **attributes, **AS_TYPED))


def token(text: str) -> Element:
    return el("span.token", el("bdi", token_label(text)))


def step_token(tokens: list[str], step: int) -> Element:
    """With its step's number, unless the token is that number."""
    text, numeral = tokens[step], str(step_number(tokens, step))
    subscript = None if text == numeral else el("sub", numeral)
    return el("span.token", el("bdi", token_label(text)), subscript)


def chips(
    label: str,
    tokens: list[str],
    styles: Sequence[str] = (),
    tips: Sequence[str] = (),
    tags: Sequence[str] | None = None,
) -> Element:
    """The sentence, as buttons that choose a step. The other lists, if given, have one a token."""
    blanks = [None] * len(tokens)
    columns = zip(styles or blanks, tips or blanks, tags or blanks, strict=True)
    buttons = []
    for step, (style, tip, tag) in enumerate(columns):
        name = [step_token(tokens, step), el("small", f"→ {token_label(tag)}") if tag else None]
        buttons.append(button(name, {"step": step + 1}, "chip", choice="", style=style, title=tip))
    return el("div.chips", buttons, role="group", aria_label=label)


def share_bar(share: float) -> Element:
    """A bar that fills this share of its track, from 0 to 1."""
    return el("div.track", el("b.fill", style=f"width:{share:.2%}"))


def table(
    label: str,
    head: Iterable[Content],
    rows: Iterable[Iterable[Content]],
    style: str = "data",
) -> Element:
    header = el("thead", _table_row("th", head))
    body = el("tbody", [_table_row("td", cells) for cells in rows])
    whole = el(f"table.{style}", header, body)
    return el("div.scroll", whole, tabindex=0, role="group", aria_label=label)


def _table_row(tag: str, contents: Iterable[Content]) -> Element:
    """What is not already a `td` or `th` is put in a `tag`."""
    cells = []
    for content in contents:
        is_cell = isinstance(content, Element) and content.tag in ("td", "th")
        cells.append(content if is_cell else el(tag, content))
    return el("tr", cells)


def chart(t: Words, title: str, figure: Mapping[str, Any], name: str) -> Element:
    """A Plotly figure under its title, with a button that saves it as `name`.png."""
    save_label = t("chart.save", title=title)
    save = el("button.quiet", "↓ PNG", type="button", save=name, aria_label=save_label)
    size = f"height:{figure['layout']['height']}px"
    plot = el("rv-plot", spec=figure, role="img", aria_label=title, style=size)
    return el("figure", el("figcaption", el("span", title), save), plot, id=name)


def saveable(t: Words, diagram: Element, name: str) -> Element:
    """A diagram above a button that saves it as `name`.svg."""
    label = t("diagram.save")
    save = el("button.quiet", "↓ SVG", type="button", svg=name, aria_label=label, title=label)
    return el("div.saveable", diagram, save)


def page(index: int, size: int, count: int) -> range:
    """The page of `size` that holds `index`. A matrix too short for it shows its first."""
    start = index // size * size
    if start >= count:
        start = 0
    return range(start, min(start + size, count))


def pager(label: str, key: str, count: int, size: int, current: int, offset: int = 0) -> Content:
    """A menu of pages, counted from 1. The open page has the link's own value, so it is marked.

    Their titles count on from `offset`.
    """
    if count <= size:
        return None
    options = {}
    for first in range(1, count + 1, size):
        last = min(first + size - 1, count)
        is_open = first <= min(current, count) <= last
        options[current if is_open else first] = f"{offset + first}–{offset + last}"
    return menu(label, key, options)
