"""`rnnviz.explore`: the board without Streamlit.

The browser (`explorer.js`) keeps the link, and sends it with each patch. So every question gets a
`Visit` of its own, and any number of tabs or outputs can show one explorer. A script carries the
messages over loopback (`loopback.py`), and a notebook over its kernel (`notebook.py`).
"""

import logging
import sys
import threading
from collections.abc import Callable
from functools import cache

from rnnviz.bridge.devices import default_device
from rnnviz.data.recording import Recording, Traces
from rnnviz.errors import RnnvizError
from rnnviz.hosts.loopback import serve
from rnnviz.pages.explore import recording_page
from rnnviz.sources.files import OpenRecording
from rnnviz.ui.board import ExplorerReply, Question
from rnnviz.ui.markup import to_html, to_json
from rnnviz.ui.parts import notice
from rnnviz.ui.web_files import document
from rnnviz.views import ExploreLink
from rnnviz.words import LANGUAGES, Words, shell_words


def explore(traces: Traces) -> None:
    """Show the views of one trace or many.

    In a notebook they appear under the cell. Elsewhere they open in the browser, and the call
    returns at Ctrl+C.
    """
    explorer = Explorer(Recording.of(traces))
    display = _notebook_display()
    if display is None:
        serve(_document(), explorer.answer)
        return
    # Imported here, so that a script does not wait for IPython.
    from rnnviz.hosts.notebook import Still, Widget

    still = Still(explorer.picture())
    display(Widget(_document(), explorer.answer, still.name))
    display(still)


class Explorer:
    def __init__(self, recording: Recording) -> None:
        self._recording = OpenRecording(recording)
        self._lock = threading.Lock()

    @default_device()
    def picture(self) -> str:
        """The findings and the first states, as HTML that needs no script."""
        first, *_ = next(iter(self._recording.recording.values()))
        findings = self._recording.findings(shell_words(), ExploreLink())
        return to_html(findings) + first._repr_html_()

    @default_device()  # a notebook asks after `explore` has returned
    def answer(self, question: Question) -> str:
        """An `ExplorerReply`, as JSON."""
        keys = question["keys"]
        lang = Words.for_locale(str(keys["lang"])).lang
        settings = ExploreLink.model_validate({**keys, "lang": lang})
        visit = recording_page.visit_to(self._recording, settings)
        before = visit.link
        with self._lock:
            try:
                visit.receive(question["inbox"])
                content = recording_page.page(visit)
            except Exception as error:  # a board that got no answer would wait for good
                logging.getLogger("rnnviz").exception("A view failed")
                visit.link = before
                visit.faults = [RnnvizError("view_failed", cause=repr(error))]
                content = recording_page.page(visit)
        reply: ExplorerReply = {**visit.reply(content), "keys": dict(visit.link)}
        return to_json(reply)


@cache
def _document() -> str:
    """The same for every recording: it asks for its first page."""
    ended = {lang: notice(Words(lang)("explorer.ended")) for lang in LANGUAGES}
    return document("hosts/explorer.js", {"ended": ended}, title="rnnviz")


def _notebook_display() -> Callable[[object], object] | None:
    """What shows an object under the running cell. IPython in a terminal has no kernel."""
    display: Callable[[object], object] | None = None
    marimo, ipython = sys.modules.get("marimo"), sys.modules.get("IPython")
    if marimo and marimo.running_in_notebook():
        display = marimo.output.append
    elif ipython and hasattr(ipython.get_ipython(), "kernel"):
        display = ipython.display.display
    return display
