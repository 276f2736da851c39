"""Pretrained vectors as GloVe and word2vec write them: a token and its numbers on each line."""

from itertools import takewhile
from typing import NamedTuple

import numpy as np

from rnnviz.arrays import Array
from rnnviz.data.disk import lines
from rnnviz.data.tables.rows import Skipped
from rnnviz.errors import RnnvizError


class Vectors(NamedTuple):
    by_token: dict[str, Array]
    skipped: Skipped


def read_vectors(text: str) -> Vectors:
    """The first vector sets the width. What comes before a line's numbers is its token."""
    vectors: dict[str, Array] = {}
    line_of: dict[str, int] = {}
    skipped = Skipped()
    width = 0
    for number, line in enumerate(lines(text), 1):
        # Only a space or a tab ends the first word: other kinds of space are tokens in some files.
        first_word, _, rest = line.replace("\t", " ").strip(" ").partition(" ")
        fields = [first_word, *rest.split()]
        if not first_word:
            continue
        # word2vec starts with two counts: of the tokens, and of a token's numbers.
        if not width and len(fields) == 2 and "".join(fields).isdigit():
            skipped.add("counts", number)
            continue
        if not width:
            width = len(list(takewhile(_is_number, reversed(fields[1:]))))
        token, vector = _entry(number, fields, width)
        if token in vectors:
            skipped.add("repeated_token", line_of[token])
        vectors[token] = vector
        line_of[token] = number
    if len(vectors) < 2:
        raise RnnvizError("few_vectors")
    return Vectors(vectors, skipped)


def _entry(line: int, fields: list[str], width: int) -> tuple[str, Array]:
    if not 0 < width < len(fields):
        raise RnnvizError("vectors", line=line)
    words, values = fields[:-width], fields[-width:]
    # A token may hold spaces, as `. . .` does. But `cat 0.1` is a vector with a number too many.
    if any(_is_number(word) for word in words[1:]):
        raise RnnvizError("vectors", line=line)
    try:
        vector = np.array(values, float)
    except ValueError:
        raise RnnvizError("vectors", line=line) from None
    if not np.isfinite(vector).all():
        raise RnnvizError("vectors", line=line)
    return " ".join(words), vector


def _is_number(field: str) -> bool:
    try:
        float(field)
    except ValueError:
        return False
    return True
