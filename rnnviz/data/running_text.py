"""Plain text for a language model: running text, or a list with an item a line."""

from typing import NamedTuple

from rnnviz.core.heads import Form
from rnnviz.data.disk import lines
from rnnviz.data.tables.formats import JSON_OBJECT, json_items
from rnnviz.errors import RnnvizError
from rnnviz.text.split import LINE_END, characters
from rnnviz.words import Words

MAX_ITEM = 1000  # characters
SHORT_ITEM = 100  # characters: the most that is taken for an item, and that the page trains on

_FEWEST_ITEMS = 3
_MOST_WORDS = 4  # in an item, on average


class RunningText(NamedTuple):
    passages: list[str]  # each item with its line's end, or the whole text as one
    blank_lines: int  # left out from between the items

    def notices(self, t: Words) -> list[str]:
        return [t("language.blank_lines", count=self.blank_lines)] if self.blank_lines else []


def guess_form(text: str) -> Form:
    """A list has several lines, all short, and of few words."""
    items = [line.strip() for line in lines(text) if line.strip()]
    if len(items) < _FEWEST_ITEMS or max(map(len, items)) > SHORT_ITEM:
        return "text"
    return "lines" if len(text.split()) <= _MOST_WORDS * len(items) else "text"


def read_text(text: str, form: Form, max_item: int = MAX_ITEM) -> RunningText:
    """Running text is kept as it is. An item loses the spaces around it."""
    if not text.strip():
        raise RnnvizError("blank_text")
    if _is_json(text):
        raise RnnvizError("json_text")
    if form == "text":
        return RunningText([LINE_END.join(lines(text))], blank_lines=0)
    stripped = [line.strip() for line in lines(text.rstrip())]
    for number, item in enumerate(stripped, start=1):
        if len(item) > max_item and len(characters(item)) > max_item:
            raise RnnvizError("long_item", line=number, limit=max_item)
    return RunningText([item + LINE_END for item in stripped if item], stripped.count(""))


def _is_json(text: str) -> bool:
    """A model would learn its braces and keys. A text may well begin with [1] or the like."""
    try:
        items = json_items(text)
    except RnnvizError:
        return JSON_OBJECT.match(text) is not None
    return bool(items) and '"' in text
