"""The links in what a student handed in, after a form, an editor or an email has changed them.

Only the text is read. No address is ever opened.
"""

import html
import re
import unicodedata
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote

from rnnviz.pages.challenges.catalogue import CHALLENGES
from rnnviz.pages.challenges.homework import Homework
from rnnviz.ui.visit import version_faults

_NAMES = [challenge.name for challenge in CHALLENGES]

_INVISIBLE = re.compile(r"[\u00ad\u200b-\u200d\u2060\ufeff]|<wbr ?/?>")
# A link as a value in another, as Outlook's Safe Links and Google's redirects hold it
_WRAPPED = re.compile(r"(?<=[?&])\w+=([^&\s\"<>]*challenges(?:%2F)?%(?:25)*3F[^&\s\"<>]*)", re.I)
_START = re.compile(r"/challenges\b(?:/?\s*\?)?|\bchallenges\?(?=\w+=)")
_ANY_ADDRESS = re.compile(r"https?://|www\.|localhost|\w/\w*\?\w+=", re.I)
_QUERY_END = re.compile(r"[^\w%+=&.()!?\s-]", re.ASCII)
_WEIGHT_START = r"(?:xh|hh|b)1f_"
_WEIGHT = rf"{_WEIGHT_START}[^_ ]_[a-z]\d_-?(?:\d+(?:\.\d+)?|\.\d+)(?:e-?\d+)?"
# Whole weights, and then the rest of a sentence
_BEFORE_PROSE = re.compile(rf"((?>{_WEIGHT}(?: +{_WEIGHT})*))(?:[^ %_].*)?")


class HandedIn(NamedTuple):
    homework: Homework  # as the page would read it
    refused: list[str]  # the challenges whose weights can't be read
    is_cut_short: bool
    is_newer: bool

    @property
    def has_weights(self) -> bool:
        return any(self.homework.weights.values()) or bool(self.refused)


def links_in(answer: str) -> list[HandedIn]:
    """Those that lead to the Challenges page, on any server."""
    _, *tails = _START.split(_unwrapped(answer))
    return [_read(_query(tail)) for tail in tails]


def has_address(answer: str) -> bool:
    return bool(_ANY_ADDRESS.search(_unwrapped(answer)))


def _unwrapped(answer: str) -> str:
    """Without HTML's escapes, which may be doubled, full-width forms, and redirects."""
    text = unicodedata.normalize("NFKC", html.unescape(html.unescape(answer)))
    text = re.sub(r"<br ?/?>", "\n", _INVISIBLE.sub("", text))
    while _WRAPPED.search(text):
        text = _WRAPPED.sub(lambda found: f"<{unquote(found[1])}>", text)
    return text


def _query(tail: str) -> str:
    """From the text after a link's "?". It goes on past a space or a line break where it can."""
    query = ""
    for piece in _QUERY_END.split(tail, maxsplit=1)[0].split():
        ends_a_number = query.endswith(("_", "-")) and piece[0] in "-0123456789"
        if re.match(_WEIGHT_START, piece) and query[-1:].isdigit():
            query += f"+{piece}"  # a browser may show each + as a space
        elif re.search("[_=&%+]", piece) or ends_a_number:
            query += piece
        else:
            break
    return query


def _read(query: str) -> HandedIn:
    pairs = parse_qsl(query, keep_blank_values=True)
    keys = dict(pairs)
    last, value = pairs[-1] if pairs else ("", "")
    if last in _NAMES and (found := _BEFORE_PROSE.fullmatch(value)):
        keys[last] = found[1]
    homework, refused = Homework().changed({name: keys.get(name, "") for name in _NAMES})
    is_cut_short = query.endswith(("&", "+", "...")) or (bool(last) and not value)
    is_newer = any(fault.key == "newer" for fault in version_faults(keys.get("v", "")))
    return HandedIn(homework, refused, is_cut_short, is_newer)
