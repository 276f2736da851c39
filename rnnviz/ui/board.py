"""What Python and the board in the browser say to each other.

The whole page is one component, the board (`web/board.js`). Python sends a `BoardPage`: a tree of
elements, and the state that they show. The board changes the DOM to match. So a redraw is one
message, charts update in place, and a string is always a text node: what a user types can't become
markup. The board turns what the visitor does into patches of the state, and sends them back in an
`Inbox`. A figure's spec is declared beside the code that fills it, as `ChainSpec` is in `chain.py`.
`web/types.d.ts` has the same types for the scripts.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias, TypedDict

import numpy as np

# New values for link keys, arguments for the open page's actions, or one of the `BoardEvents`.
# An empty patch only asks for the page again.
Patch: TypeAlias = Mapping[str, object]
Figure: TypeAlias = dict[str, Any]  # Plotly's {"data": ..., "layout": ...}
SlidePart: TypeAlias = Literal["title", "figure", "question", "caption", "controls", "remote"]


class Element(NamedTuple):
    tag: str
    attributes: dict[str, Any]
    children: list["Element | str"]


class BoardAttributes(TypedDict, total=False):
    """What makes an element do something. A flag is given as an empty string."""

    set: Patch  # a click sends this patch
    choice: str  # flag: the button shows as pressed while the state agrees with its `set`
    bind: str  # the key whose value the element shows, and changes as it is typed or dragged
    pause: int  # with `bind`: how many milliseconds after the last keystroke to send
    keep: Sequence[str]  # with `bind`: keys that the server chose, which now stay as they are shown
    stops: Sequence[float]  # with `bind`: the key's value at each of a slider's positions
    commit: str  # on Enter or on leaving, the box sends this action with [subject, its text]
    subject: str  # with `commit`: what the box stands for
    unfolds: str  # flag: a click flips the button's `aria-expanded`, which a style sheet follows
    lazy: str  # flag: its children are drawn only once `Board.open` has opened it
    go: str  # flag: the link opens its page within the visit
    copy: str  # a click copies this text, once the server has answered all before it
    focus: str  # a click selects the text in the box that is bound to this key
    save: str  # a click saves the chart of the same figure, under this name
    svg: str  # a click saves the diagram that the button belongs to, as SVG under this name
    when: str  # values of keys, as JSON: the element is hidden unless the state agrees
    watched: str  # flag: once a click within it is answered, the page scrolls to show it whole
    slide: SlidePart  # where the element stands in Present, which hides all others
    turns: int  # in Present, a click goes this many slides on
    keeps: str  # the name under which the browser keeps the entries of its `spec`, a `KeptSpec`
    carrier: str  # the key of the picker, under which the host expects the chosen file
    megabytes: int  # with `carrier`: the most that the file may hold
    spec: Mapping[str, object]  # a Plotly figure for <rv-plot>, or another figure's spec


class HtmlAttributes(TypedDict, total=False):
    """Those of HTML's own that we use. An underscore stands for a hyphen."""

    alt: str
    aria_current: bool | None
    aria_disabled: bool
    aria_errormessage: str
    aria_expanded: bool
    aria_hidden: bool
    aria_label: str | None
    aria_live: str
    aria_valuetext: str | None
    autocapitalize: str
    autocomplete: str
    colspan: int
    d: str
    data_act: str
    data_network: str
    data_tag: str
    data_verdict: str | None  # which of its possible claims a sentence makes
    data_wire: str
    disabled: str | None
    dy: float
    href: str
    id: str | None
    max: float
    min: float
    open: str | None
    placeholder: str
    popover: str
    popovertarget: str
    required: str
    role: str
    rows: int
    scope: str
    size: int
    spellcheck: str
    src: str
    step: float | str
    style: str | None
    tabindex: int
    target: str
    title: str | None
    transform: str
    type: str
    value: str | float | None
    viewBox: str


class Attributes(BoardAttributes, HtmlAttributes):
    """All that `markup.el` takes."""


class HistoryEntry(TypedDict):
    """An entry of the browser's history."""

    id: str  # stays, while a selection or a gesture alters the entry
    query: str
    unlinked: dict[str, str]  # the values that are too long for the query
    added: bool  # whether it follows the entry that the browser is at, or else takes its place


class Restore(TypedDict):
    path: str  # of the entry's page
    keys: dict[str, str]  # those of its query, and its unlinked ones


class BoardEvents(TypedDict, total=False):
    """The patches that the board makes up itself, on any page."""

    go: str  # the address of a `go` link that was clicked
    oversize: int  # a chosen file held more than this many megabytes, and was not sent
    upload_failed: bool  # a chosen file did not reach the server
    gesture: str  # beside a `bind` key: the same throughout one drag, or one run of typing
    restore: Restore  # Back or Forward has led to this entry
    waiting: bool  # a `copy` button or a `go` link waits for the answer to this patch
    stored: dict[str, str]  # all that the browser keeps for the page


class Download(TypedDict):
    id: str  # the browser saves each file once
    name: str
    data: str  # base64


class BoardPage(TypedDict):
    """What a board shows, with or without a server."""

    body: list[Element | str]
    state: Mapping[str, object]
    lang: str
    colours: Mapping[str, tuple[str, str]]  # for each role: in the light theme, and in the dark


class Reply(BoardPage):
    confirmed: tuple[str, int]  # the inbox's `id`, and the last `n` that this page includes
    files: list[Download]  # each comes with every page, until the browser has answered one of them
    parcels: Mapping[str, Mapping[str, object] | None]  # all that the body names; None, if `held`


class ServedPage(Reply):
    folder: str  # where the scripts and style sheets are
    tab: str  # the key of the visitor's work, which the tab keeps and no link holds
    path: str  # the page's name in the address
    entries: list[HistoryEntry]  # the last is the present one
    poll: int  # the browser asks again after this many milliseconds; never, if 0
    pause: int  # milliseconds that a dragged slider waits before it sends again
    scroll_key: str  # when it changes, the board scrolls to its top, and focuses its heading


class NumberedPatch(TypedDict):
    n: int  # counts from 1
    patch: Patch


class Inbox(TypedDict):
    id: str  # a board that is mounted anew has a new one, and counts from 1 again
    patches: list[NumberedPatch]  # all that are not yet confirmed
    tab: str  # the last `ServedPage.tab` that it knows of
    dragging: bool  # whether a slider is being dragged
    held: list[str]  # the names of the parcels that the board has; see `parcels.py`
    at: int  # the time, which makes Streamlit deliver a repeated message too


class Question(TypedDict):
    """What the board of `rnnviz.explore` sends."""

    keys: Patch  # of the last answer; at first only "lang", as a locale such as "zh-CN"
    inbox: Inbox


class ExplorerReply(Reply):
    keys: Patch  # the link, once the question's patches are applied


class PackedArray(TypedDict):
    """How an array travels, which is how Plotly reads one."""

    dtype: str  # "i1" or "f8"
    bdata: str  # base64, little-endian
    shape: str  # lengths, between commas


class CodedArray(TypedDict):
    """How a large array of a chart travels, once it is rounded."""

    levels: np.ndarray  # the values that occur
    codes: str  # each entry's place in `levels`: all lowest bytes, then the next; zlib, base64
    shape: Sequence[int]


class KeptSpec(TypedDict):
    """See `kept.Kept`."""

    storage: Literal["localStorage", "sessionStorage"]  # for good, or until the tab is closed
    stored: Mapping[str, str]
    unsaved: Mapping[str, str]
