"""Cut text into tokens. No rule ever splits a grapheme."""

import unicodedata
from itertools import pairwise
from typing import Literal

import regex

Split = Literal["auto", "chars", "spaces"]

_INVISIBLE = regex.compile(r"[\p{Cc}\p{Cs}\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]")
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
LETTER = rf"(?:(?![{_UNSPACED}])(?=[\p{{L}}\p{{N}}])\X)"
_RULES = {
    "auto": regex.compile(rf"{LETTER}+(?:(?:['’]|(?<=\d)[.,](?=\d)){LETTER}+)*|\X"),
    "chars": regex.compile(r"\X"),
    "spaces": regex.compile(r".+"),
}


def chunks(text: str) -> list[str]:
    """The text between spaces, with composed accents. Invisible characters count as spaces."""
    return _INVISIBLE.sub(" ", unicodedata.normalize("NFC", text)).split()


def split(text: str, how: Split = "auto") -> list[str]:
    """`auto` gives characters for scripts written without spaces, and words for the others."""
    return [token for chunk in chunks(text) for token in _RULES[how].findall(chunk)]


def join(tokens: list[str], how: Split = "auto") -> str:
    """Text that splits into these tokens, with spaces only where it needs them."""
    tight = "".join(
        b if not a or split(a + b, how) == split(a, how) + split(b, how) else f" {b}"
        for a, b in pairwise(["", *tokens])
    )
    spaced = " ".join(tokens)
    return tight if split(tight, how) == split(spaced, how) else spaced
