"""One visitor's state, and what passes between a page and the host that shows it.

A page is a function from a `Visit` to `PageContent`. Its state is its link. The board sends back
patches, such as `{"step": 3}`, which set link keys or call one of the page's actions.

A patch is applied once, and a download is saved once. Each is repeated until the other side has
answered, so that nothing is lost when a connection drops or a run is ended early.
"""

import base64
import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple, TypeVar, cast
from urllib.parse import parse_qsl, urlsplit

from rnnviz.errors import RnnvizError
from rnnviz.links import VERSION, Link
from rnnviz.palette import COLOURS
from rnnviz.ui import turns
from rnnviz.ui.board import Download, Inbox, Patch, Reply, Restore
from rnnviz.ui.cache import Progress
from rnnviz.ui.markup import Content, el, flatten
from rnnviz.ui.parcels import Parcels
from rnnviz.ui.parts import link as page_link
from rnnviz.ui.parts import notice, refusal
from rnnviz.ui.trail import Trail
from rnnviz.ui.work import Work
from rnnviz.words import Words

L = TypeVar("L", bound=Link)
S = TypeVar("S")
Action = Callable[[Any], object]

_MAX_VERSION_DIGITS = 8
_KEEPS_FAULTS = {"lang", "waiting", "stored"}  # any other key in a patch clears the notices


@dataclass(frozen=True)
class Host:
    """What a page may need of the program that shows it. The defaults need no browser."""

    locale: str | None = None  # the browser's, such as "zh-CN"
    keys: Mapping[str, str] = field(default_factory=dict)  # in the address bar
    folder_url: str = "./"  # which a page's path follows, in a link to share
    is_local: bool = True  # whether such a link works only on this computer
    is_embedded: bool = False  # in a frame on someone else's page
    # Makes ready to carry a chosen file, given its picker's key, label and limit in megabytes
    expect_file: Callable[[str, str, int], object] = lambda key, label, megabytes: None
    # For a page, and never for an action: a host may end the run from within this call.
    progress: Progress = lambda share: None
    is_connected: Callable[[], bool] = lambda: False  # the visitor. Any thread may ask, later too.


class PageContent(NamedTuple):
    body: Content
    state: Mapping[str, object] | None = None  # that its controls show, if not just the link's
    poll: bool = False  # whether the browser should ask again soon
    scroll_key: str = ""  # a new one scrolls the page to its top


@dataclass
class Visit:
    link: Link = field(default_factory=Link)  # of the open page
    host: Host = field(default_factory=Host)
    work: Work = field(default_factory=Work)  # which outlasts the visit
    actions: Mapping[str, Action] = field(default_factory=dict)  # the open page's, besides its keys
    faults: list[RnnvizError] = field(default_factory=list)  # shown until the next change
    stop_job: Callable[[], object] = lambda: None  # ends training that only the open page needs
    destination: str | None = None  # the address of the page to go to next
    trail: Trail = field(default_factory=Trail)
    pickers: dict[str, Callable[[str, bytes], None]] = field(default_factory=dict)  # by their keys
    files_taken: int = 0
    _downloads: list[Download] = field(default_factory=list)  # that the browser may not have yet
    _confirmed: tuple[str, int] = ("", 0)  # the board's id, and the number of its last patch
    _held: list[str] = field(default_factory=list)  # the parcels of the board that awaits an answer

    @property
    def t(self) -> Words:
        """The wording in the visitor's language."""
        return Words.for_locale(self.link.lang or self.host.locale)

    @property
    def address(self) -> str:
        """The page's link, as other devices can open it if any can."""
        return f"{self.host.folder_url}{self.link.page}?{self.link.query()}"

    def link_as(self, kind: type[L]) -> L:
        """The link as it is now, for the open page, which knows its class."""
        assert isinstance(self.link, kind)
        return self.link

    def state(self, kind: type[S]) -> S:
        """This visitor's one instance of a page's dataclass, for what the link does not hold."""
        return self.work.state(kind)

    def open(
        self, kind: type[L], actions: Mapping[str, Action] | None = None, language_key: str = ""
    ) -> L:
        """A page's settings. Its link is read on arrival, and written from then on.

        An empty `language_key` becomes the reader's language, and goes into the link.
        """
        self.actions = actions or {}
        link = self.link
        if self.destination is not None or not isinstance(link, kind):
            link = self._arrive(kind)
        if language_key and not getattr(link, language_key):
            link = link.replace(**{language_key: self.t.examples})
        self.link = link
        return link

    def _arrive(self, kind: type[L]) -> L:
        """Read the address. One that sets nothing opens the page as the visitor left it."""
        if self.destination is None:
            params = self.host.keys
        else:
            params = dict(parse_qsl(urlsplit(self.destination).query, keep_blank_values=True))
        if params.keys() & {"v", *kind.model_fields}:
            start = kind()
        else:
            start = kind.model_validate(self.work.links.get(kind, kind()))
        link, refused = start.replace(lang=self.link.lang).changed(params)
        self.faults = [RnnvizError("link_key", key=key) for key in refused]
        self.faults += version_faults(params.get("v", str(VERSION)))
        self.leave()
        self.link = link
        self.destination = None
        return link

    def leave(self) -> None:
        self.stop_job()
        self.work.links[type(self.link)] = self.link
        self.link = Link(lang=self.link.lang)

    def change(self, patch: Patch) -> None:
        """Apply what the visitor did: new values for link keys, or actions."""
        if patch.keys() - _KEEPS_FAULTS:
            self.faults = []
        self.link, refused = self.link.changed(patch)
        self.faults += [RnnvizError("value", key=key) for key in refused]
        if "oversize" in patch:
            self.faults.append(RnnvizError("size", limit=patch["oversize"]))
        if "upload_failed" in patch:
            self.faults.append(RnnvizError("upload_failed"))
            self.files_taken += 1  # the next try needs a new uploader
        if "go" in patch:
            self.destination = str(patch["go"])
        if "restore" in patch:
            self._restore(cast(Restore, patch["restore"]))
        named = {key: value for key, value in patch.items() if key not in self.actions}
        for name in [key for key in patch if key in self.actions]:
            self.attempt(partial(self.actions[name], patch[name]))
            # A preset names a model and its edits. Taking the model must not clear those.
            self.link, _ = self.link.changed(named)

    def attempt(self, act: Callable[[], object]) -> None:
        """Every action and every file passes through here. A refusal becomes a notice."""
        link = self.link
        try:
            with self.work.within_allowance():
                act()
        except RnnvizError as error:
            self.faults.append(error.bare())
            if error.key == "no_room":
                self.link = link

    def _restore(self, entry: Restore) -> None:
        """Take the link of an entry in the history. The language stays, and no action is called."""
        if entry["path"] == self.link.page:
            start = type(self.link)()
            self.link, _ = start.changed(entry["keys"] | {"lang": self.link.lang})
            self.destination = None
            self.trail.start_again()

    def send_file(self, name: str, data: bytes) -> None:
        board, patch_number = self._confirmed
        file_id = f"{board} {patch_number} {name}"  # the same, if another visit gets this patch
        encoded = base64.b64encode(data).decode()
        self._downloads.append({"id": file_id, "name": name, "data": encoded})

    def notices(self) -> Content:
        if not self.faults:
            return None
        return el("div.faults.stack", [refusal(self.t, fault) for fault in self.faults])

    def report_fault(self) -> Content:
        """Log the exception that is being handled, and return what the page says of it."""
        logging.getLogger("rnnviz").exception("A page failed")
        return [notice(self.t("app.fault")), page_link(self.t("app.start_again"), "", "v=1")]

    def copy_link(self) -> Content:
        """The button that copies the page's link."""
        label = self.t("share.copy")
        return el("button.plain", label, type="button", id="copy-link", copy=self.address)

    def reply(self, content: PageContent) -> Reply:
        """What the board is sent: the page, and the answer to its patches."""
        self._record()
        lang = self.t.lang
        parcels = Parcels(self._held)
        self._held = []  # a page that no patch has asked for may go to a new board
        return {
            "body": parcels.take_from(flatten(content.body)),
            "parcels": parcels.by_name,
            "state": dict(content.state or self.link) | {"lang": lang},
            "lang": lang,
            "colours": COLOURS,
            "confirmed": self._confirmed,
            "files": self._downloads,
        }

    def receive(self, inbox: Inbox) -> None:
        """Apply the board's patches. Each comes until it is confirmed, and is applied once."""
        board = inbox["id"]
        last_applied = self.work.applied.get(board, 0)
        new = [item for item in inbox["patches"] if item["n"] > last_applied]
        if new and len(new) == len(inbox["patches"]):
            # The board repeats nothing, so it has had the answer to all its earlier patches.
            self._downloads = []
            self.trail.forget_earlier()
        if new and inbox.get("dragging"):
            turns.note_drag(board)
        self._confirmed = (board, last_applied)  # perhaps by an earlier visit of this tab
        if new:
            self._held = inbox.get("held", [])
        for item in new:
            self._confirmed = (board, item["n"])
            try:
                self.change(item["patch"])
            finally:  # noted together, since another visit of this tab may take over at any time
                self.work.open_link = self.link
                self.work.applied[board] = item["n"]
            self._record(item["patch"].get("gesture"))

    def _record(self, gesture: object = None) -> None:
        if self.host.is_embedded:
            self.trail.start_again()  # Back belongs to the page around the embed
        self.trail.record(self.link, gesture)


def version_faults(version: str) -> list[RnnvizError]:
    if version == str(VERSION):
        return []
    if version.isdecimal() and len(version) <= _MAX_VERSION_DIGITS and int(version) > VERSION:
        return [RnnvizError("newer")]
    return [RnnvizError("link_key", key="v")]
