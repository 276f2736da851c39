"""All that Python and the board in the browser say to each other.

The whole page is one component, the board (`web/board.js`). Python sends a `BoardPage`: a tree of
elements, and the state that they show. The board changes the DOM to match. So a redraw is one
message, charts update in place, and a string is always a text node: what a user types can't become
markup. The board turns what the visitor does into patches of the state, and sends them back in an
`Inbox`. `web/types.d.ts` has the same types for the scripts.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple, NotRequired, TypeAlias, TypedDict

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
    spec: Mapping[str, object]  # a Plotly figure for <rv-plot>, or one of the specs below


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
    preserveAspectRatio: Literal["none"]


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


Spot: TypeAlias = tuple[str, float]  # on a chain's grid: a row's id, and a step from 0


class ChainRow(TypedDict):
    id: str
    height: float
    name: NotRequired[str]  # stands to its left
    gap: NotRequired[float]  # above it
    stretch: NotRequired[bool]  # whether it and its gap grow and shrink with the chain's height


class NodeLook(TypedDict, total=False):
    width: float  # else nearly all of its step's
    span: float  # it is no wider than so many steps, however close they come
    height: float  # else its row's
    padding: float  # added on every side
    frame: str  # the colour of its outline
    dashed: bool
    round: float  # the radius of its corners
    wash: str  # a colour that faintly fills it
    fill: str  # one that fills it fully
    behind: bool  # whether the arrows pass over it
    text: str  # anyone's, in one line or more
    aside: str  # stands at its right edge, and then the text stands at its left
    formula: str  # our own, such as "H_3^(2)", in place of a text
    size: float  # of the letters
    bold: bool
    underlined: bool
    optional: bool  # the text is left out where the node is narrower than two letters
    tip: str  # shows under the pointer
    ink: str  # their colour
    shades: Sequence[int]  # a vector, from −127 to 127, under the formula if there is one
    share: float  # a bar fills this much of its width, from 0 to 1
    tint: str  # the colour of the bar, or of the vector's positive values
    badge: Mapping[str, str]  # a "text" on a plate, whose colour is its "role"
    chosen: bool
    faint: bool
    set: Patch  # makes it a button that sends this patch
    cell: str  # makes it a button that selects a state of the network diagram
    label: str  # what a screen reader calls that button
    classes: str


class ChainNode(NodeLook):
    at: Spot


class ArrowLook(TypedDict, total=False):
    # A "curve" is an S between two rows, and an "arc" leads over one. "around" leaves on the right
    # and enters on the left. A "loop" returns to its node. A "bracket" has a row of its own.
    route: Literal["straight", "curve", "arc", "around", "loop", "bracket"]
    shift: float  # down, or to the right. Above 0, it turns a loop or a bracket the other way.
    role: str  # its colour
    width: float
    dashed: bool
    headless: bool
    faint: bool
    formula: str  # stands on it, as its weights do
    text: str  # stands beside it
    bold: bool
    classes: str


class ChainArrow(ArrowLook):
    start: Spot
    end: Spot


class ChainKey(TypedDict):
    """An entry of a legend: a line in the colour of its role, or the colour scale with its ends."""

    text: str
    role: NotRequired[str]
    dashed: NotRequired[bool]
    ends: NotRequired[tuple[str, str]]


class ChainSpec(TypedDict):
    """`web/diagram/chain.js` explains the whole."""

    label: str  # for a screen reader; empty, if it only adorns
    steps: int
    rows: Sequence[ChainRow]  # from the top down
    nodes: NotRequired[Sequence[ChainNode]]
    arrows: NotRequired[Sequence[ChainArrow]]
    legend: NotRequired[Sequence[ChainKey]]
    title: NotRequired[str]  # above it, in a download
    pitch: NotRequired[float]  # the least distance between two steps
    margins: NotRequired[tuple[float, float]]  # before the first step, and after the last


class Repeat(TypedDict):
    """Two steps that read the same token, which the diagram joins with two brackets."""

    steps: tuple[int, int]  # from 0
    below: str  # what the bracket under the tokens says
    above: str  # and the one over the results


class SumsSpec(TypedDict):
    """What moves when a step is played: the sum of the block that proposes the new state."""

    # Shades, [layers, directions, steps, 5, the first few units]. The five are the old state, the
    # input's term, the memory's, their sum with the bias, and that sum after the activation.
    terms: np.ndarray
    reach: int  # a sum may leave the colour scale, so these shades are divided by this
    from_input: str  # the weights' formula
    from_memory: str  # empty, if there are none
    bias: str
    activation: str


class DiagramSpec(TypedDict):
    """A shade is a place on the colour scale, from −127 to 127."""

    title: str
    remark: str  # follows the title
    beside: "DiagramSpec | None"  # a second network of the same sizes, on the same colour scale
    tokens: Sequence[str]
    glosses: Sequence[str] | None
    tags: Sequence[str] | None
    repeat: Repeat | None
    hidden: int
    shades: np.ndarray  # [layers, directions, steps, the units that are drawn]
    numbers: np.ndarray  # [layers, directions, steps, the first few units]
    inputs: np.ndarray  # shades, [steps, features]
    sums: SumsSpec | None  # None, if the cell doesn't describe its step
    limit: str  # the value at the end of the colour scale
    brief: bool  # without the folding and the caption
    log: bool  # whether the colour scale is logarithmic
    gated: bool  # whether the cell has gates, and so more than one W_xh and W_hh
    carries: Sequence[str]  # what goes from one step to the next: nothing, if feedforward
    first: int  # the number of the first step
    from_zero: bool  # whether the initial state is zero
    window: int  # how many tokens on either side a feedforward network reads
    results: bool  # mark the cells that PyTorch returns as `output` and `h_n`
    words: Mapping[str, str]


class Bar(TypedDict):
    """One class of an output."""

    name: str
    share: str  # the probability, as it is printed
    probability: float
    target: bool


class StepOutput(TypedDict):
    bars: Sequence[Bar]
    target: str | None
    loss: str | None
    sends: bool  # whether this step's loss is part of the one that is sent back


class BackpropSpec(DiagramSpec):
    """A size is the length of a gradient. All are sent at once, so Play needs no server."""

    outputs: Sequence[StepOutput]
    sent: int  # the step whose loss is sent back, from 1, or 0 for all
    scores: np.ndarray  # [steps], the size at the output layer's scores
    above: np.ndarray  # [layers, steps], the size of what a layer gets from above
    handed: np.ndarray  # [layers, directions, steps, 1], of what a step hands to the one before
    gradients: np.ndarray  # [layers, directions, steps, the first few units]
    fates: Sequence[Sequence[Sequence[str]]]  # [layers, directions, steps], see `gradient.Fate`
    cuts: Sequence[Sequence[bool]]  # [directions, steps]: truncation stops what this step hands on
    least: float  # a smaller size has vanished


class WriterSpec(TypedDict):
    """A step is the choice of one token after the start. Its last bar is for all other tokens."""

    keys: Patch  # the link's values for which the text was written
    tokens: Sequence[str]  # the start, and then one for each step
    labels: Mapping[str, str]  # the signs for tokens that would not be seen
    start: int  # how many tokens were typed
    unknown: Sequence[int]  # the places of those that the model doesn't know, from 0
    kept: int  # how many steps were not drawn
    ended: bool  # whether the last token closed a line
    length: int  # the most steps that a text with these settings may have
    resting: int  # the step whose bars are shown beside the finished text, from 1
    candidates: Sequence[Sequence[str]]  # [steps, bars − 1]
    chances: np.ndarray  # [steps, bars], of being drawn at the link's temperature
    probabilities: np.ndarray  # [steps, bars], as the network gives them
    shades: np.ndarray  # [tokens, the first few units], of the top layer's states
    recurrent: bool
    genre: str  # "verse", "word" or "prose"
    pace: int  # milliseconds a step, in play
    words: Mapping[str, str]
