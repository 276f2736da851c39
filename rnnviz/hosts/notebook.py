"""An explorer in a notebook.

A notebook may save a widget's traits, and never saves its messages. So the scripts, Plotly and the
numbers all travel as messages.
"""

import secrets
from collections.abc import Callable
from typing import TypedDict

import anywidget
import traitlets

from rnnviz.ui import web_files
from rnnviz.ui.board import Question
from rnnviz.words import LANGUAGES, Words


class Message(TypedDict):
    id: str  # the reply has the same
    question: Question | None  # None asks for the frame's document


class Still:
    """An output of its own, which any notebook saves. A widget hides it once the kernel answers."""

    def __init__(self, html: str) -> None:
        self.name = f"rnnviz-still-{secrets.token_hex(6)}"
        self._html = html

    def _repr_html_(self) -> str:
        return f'<div class="{self.name}" style="overflow-x:auto">{self._html}</div>'

    def __repr__(self) -> str:
        return Words()("explorer.not_running")


class Widget(anywidget.AnyWidget):
    _esm = web_files.read("hosts/widget.js")
    still = traitlets.Unicode().tag(sync=True)  # its name
    waiting = traitlets.Dict({lang: Words(lang)("explorer.waiting") for lang in LANGUAGES}).tag(
        sync=True
    )

    def __init__(self, document: str, answer: Callable[[Question], str], still: str) -> None:
        super().__init__(still=still)
        self._document = document
        self._answer = answer
        self.on_msg(self._reply)

    def _reply(self, _widget: object, message: Message, _buffers: object) -> None:
        question = message["question"]
        text = self._document if question is None else self._answer(question)
        self.send({"id": message["id"]}, [text.encode()])

    def __repr__(self) -> str:
        """What a notebook shows where it can't run the widget, as on GitHub."""
        return Words()("explorer.not_running")
