"""Which changes of a link Back and Forward step through.

Every change makes an entry in the browser's history, with two exceptions that alter the last entry
instead: a change of the selection alone, and the rest of a drag or of a run of typing.
`trail.js` writes the entries.
"""

from collections import deque
from uuid import uuid4

from rnnviz.links import Link
from rnnviz.ui.board import HistoryEntry

SELECTION = {"lang", "step", "written", "layer", "dir", "unit", "gate", "row", "token"}
_MOST_ENTRIES = 50  # as many as a browser keeps
_MAX_UNLINKED = 1_000_000  # characters. Browsers limit what an entry may hold.


class Trail:
    def __init__(self) -> None:
        # The present entry, and before it those that the browser may not have been told of.
        self.entries: deque[HistoryEntry] = deque(maxlen=_MOST_ENTRIES)
        self._link: Link | None = None  # of the present entry
        self._gesture: object = None  # that made the present entry

    def record(self, link: Link, gesture: object = None) -> None:
        """Note the page's link. The changes of one drag or run of typing have one `gesture`."""
        if self._link is None or self._link.page != link.page:
            self.entries.clear()
            self.entries.append(_entry(link, uuid4().hex, added=False))
            self._gesture = None
        elif self._is_new_step(self._link, link, gesture):
            self.entries.append(_entry(link, uuid4().hex, added=True))
            self._gesture = gesture
        else:
            present = self.entries.pop()
            self.entries.append(_entry(link, present["id"], added=present["added"]))
        self._link = link

    def start_again(self) -> None:
        """The browser has moved to another entry. The next link belongs in that one."""
        self._link = None

    def forget_earlier(self) -> None:
        """The browser has been told of every entry."""
        while len(self.entries) > 1:
            self.entries.popleft()

    def _is_new_step(self, old: Link, new: Link, gesture: object) -> bool:
        if gesture is not None and gesture == self._gesture:
            return False
        changed = {key for key, value in new if value != getattr(old, key)}
        return bool(changed - SELECTION)


def _entry(link: Link, entry_id: str, *, added: bool) -> HistoryEntry:
    unlinked = {key: text for key, text in link.unlinked().items() if len(text) <= _MAX_UNLINKED}
    return {"id": entry_id, "query": link.query(), "unlinked": unlinked, "added": added}
