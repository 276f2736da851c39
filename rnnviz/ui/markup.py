"""Page elements as data: `[tag, attributes, children]`. `dom.js` makes the DOM of them.

Where no script runs, in a notebook or a terminal, they become HTML or plain text.

A string is always a text node, so nothing that a user types can become markup.
"""

import base64
import json
import re
from collections.abc import Iterable
from functools import lru_cache
from html import escape
from math import isclose
from typing import Any, TypeAlias, Unpack

import numpy as np

from rnnviz.text.labels import text_width
from rnnviz.ui.board import Attributes, PackedArray
from rnnviz.ui.board import Element as Element
from rnnviz.words import Words, fill, without_stray_spaces

Content: TypeAlias = "Element | str | Iterable[Content] | None"

_LEAF = (Element, str)
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_MARKS = re.compile(r"(\$[^$]+\$|\*\*.+?\*\*|`[^`]+`)")  # $maths$, **bold** or `code`
_SYMBOL = re.compile(
    r"""
    (?<![A-Za-z]) (?P<arrow>[→←]?) (?P<letter>[A-Zbxαδ]) (?![A-Za-z])  # not part of a word
    (?: _ (?P<subscript>[\w+−]+) )?
    (?: \^ (?P<superscript>\([\w−]+\)|T) )?
    """,
    re.VERBOSE,
)


def el(name: str, *content: Content, **attributes: Unpack[Attributes]) -> Element:
    """`el("p.note", "text", aria_label="x")`. An attribute that is None is left out."""
    tag, *classes = name.split(".")
    named: dict[str, Any] = {}
    for key, value in attributes.items():
        if value is not None:
            named[key.replace("_", "-")] = value
    if classes:
        named["class"] = " ".join(classes)
    return Element(tag, named, flatten(content))


def flatten(content: Content) -> list[Element | str]:
    if content is None:
        return []
    if isinstance(content, _LEAF):
        return [content]
    children = []
    for part in content:
        if isinstance(part, _LEAF):
            children.append(part)
        elif part is not None:
            children.extend(flatten(part))
    return children


@lru_cache(maxsize=256)
def math(formula: str) -> Element:
    """Set one-letter symbols in italics, with `_sub` and `^(sup)`."""
    parts: list[Content] = []
    position = 0
    for symbol in _SYMBOL.finditer(formula):
        parts.append(formula[position : symbol.start()])
        if symbol["arrow"]:
            parts.append(el("span.arrow", symbol["arrow"]))
        parts.append(el("i", symbol["letter"]))
        if symbol["subscript"]:
            parts.append(el("sub", symbol["subscript"]))
        if symbol["superscript"]:
            parts.append(el("sup", symbol["superscript"]))
        position = symbol.end()
    parts.append(formula[position:])
    return el("span.math", parts)


def rich(template: str, /, **values: object) -> list[Content]:
    """Our own prose, with $maths$, **bold** and `code`. Values go in afterwards, as text."""
    parts: list[Content] = []
    for part in _MARKS.split(without_stray_spaces(template, values)):
        if part.startswith("**"):
            parts.append(el("strong", rich(part[2:-2], **values)))
        elif part.startswith("$"):
            parts.append(math(part[1:-1].format(**values)))
        elif part.startswith("`"):
            parts.append(el("code", part[1:-1].format(**values)))
        elif part:
            parts.append(fill(part, **values))
    return parts


def say(t: Words, key: str, /, **values: object) -> list[Content]:
    return rich(t.template(key), **values)


def number(value: float, decimals: int = 4) -> str:
    """Fixed decimals. Only a true zero prints as 0: what is too small or large gets an exponent."""
    if value == 0:
        return "0"
    if 0.5 * 10**-decimals <= abs(value) < 1e6:
        text = f"{value:.{decimals}f}"
    else:
        text = f"{value:.{min(decimals, 2)}e}"
    return text.replace("-", "−")


def significant(value: float) -> str:
    """Three digits of a finite number of any size, such as a gradient's."""
    exponent = int(f"{value:.2e}".partition("e")[2])
    if exponent < -3:
        return f"{value:.2e}".replace("-", "−")
    return number(value, max(2 - exponent, 0)) if exponent < 6 else number(value)


def scientific(value: float) -> str:
    """The same digits for prose, where a beginner meets 4.26 × 10⁻⁹ and not 4.26e−09."""
    digits, _, exponent = significant(value).partition("e")
    if not exponent:
        return digits
    power = power_of_ten(int(exponent.replace("−", "-")))
    return "\N{NO-BREAK SPACE}".join([digits, "×", power])


def power_of_ten(exponent: int) -> str:
    return "10" + str(exponent).translate(_SUPERSCRIPTS)


def percent(share: float, decimals: int = 0) -> str:
    return f"{share:.{decimals}%}"


def share_text(share: float) -> str:
    """In whole per cent. Only nothing reads 0%, and only the whole reads 100%."""
    text = f"{share:.0%}"
    if text == "0%" and share > 0:
        return "<1%"
    if text == "100%" and not isclose(share, 1):
        return ">99%"
    return text


def tint(place: float) -> str:
    """The style for a place from −1 to 1 on the signed scale."""
    colour = "positive" if place > 0 else "negative"
    strength = min(abs(place), 1)
    return f"background:color-mix(in srgb,var(--{colour}) {strength:.0%},var(--zero))"


def size_tint(place: float) -> str:
    """The style for a place from 0 to 1 on the scale of sizes."""
    if place < 0.5:
        low, high, share = "faint", "middle", 2 * place
    else:
        low, high, share = "middle", "strong", 2 * place - 1
    return f"background:color-mix(in srgb,var(--{high}) {share:.0%},var(--{low}))"


def to_json(data: object) -> str:
    """JSON, with arrays packed the way Plotly reads them."""
    return json.dumps(data, default=_pack, separators=(",", ":"), check_circular=False)


def _pack(values: np.ndarray) -> PackedArray:
    dtype = "i1" if values.dtype == np.int8 else "f8"
    little_endian = values.astype(f"<{dtype}").tobytes()
    return {
        "dtype": dtype,
        "bdata": base64.b64encode(little_endian).decode(),
        "shape": ",".join(str(length) for length in values.shape),
    }


def to_html(content: Content) -> str:
    """Strings are escaped, so they stay text."""
    parts = []
    for part in flatten(content):
        if isinstance(part, str):
            parts.append(escape(part))
        else:
            named = part.attributes.items()
            attributes = "".join(f' {key}="{escape(str(value))}"' for key, value in named)
            parts.append(f"<{part.tag}{attributes}>{to_html(part.children)}</{part.tag}>")
    return "".join(parts)


def text_table(rows: list[list[str]]) -> str:
    """In columns that line up, also where a Chinese character takes two cells."""
    widths = [max(map(text_width, column)) for column in zip(*rows, strict=True)]
    lines = []
    for row in rows:
        cells = [
            text + " " * (width - text_width(text)) for text, width in zip(row, widths, strict=True)
        ]
        lines.append("  ".join(cells).rstrip())
    return "\n".join(lines)
