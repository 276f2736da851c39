"""One run in Streamlit: take what the board sent, draw the open page, and send that back."""

import threading
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import cache, partial
from urllib.parse import parse_qsl, urlsplit

import streamlit as st

from rnnviz.app import PAGES, Page
from rnnviz.hosts.streamlit import address, files, insides
from rnnviz.training.pool import POOL
from rnnviz.ui import turns, web_files
from rnnviz.ui.board import Inbox, ServedPage
from rnnviz.ui.markup import to_json
from rnnviz.ui.picker import receive_file
from rnnviz.ui.visit import Host, PageContent, Visit
from rnnviz.words import ASSETS, LANGUAGES, Words

_ICON = (ASSETS / "icon.svg").read_text("utf-8")


@dataclass
class _Session:
    visit: Visit = field(default_factory=Visit)
    has_board: bool = False  # whether the board is in the browser yet
    is_resumed: bool = False  # whether the tab has said what work it had
    # With `runner.fastReruns`, a run begins while the one before it is still ending.
    lock: AbstractContextManager[object] = field(default_factory=threading.RLock)


def run() -> None:
    """Draw the page that the visitor has open."""
    if "session" not in st.session_state:
        st.session_state["session"] = _Session()
    session: _Session = st.session_state["session"]
    visit = session.visit
    with session.lock:
        st.html(insides.STYLE)
        aside = insides.Aside(lambda: visit.t("app.working"))
        visit.host = _host(aside)
        inbox = _last_inbox()
        if inbox and not session.is_resumed:
            _resume(session, inbox)
        visit.work.keep(visit.host.is_connected)
        receive_file(visit, insides.collect)
        if inbox and session.has_board:  # a patch needs the actions of a page that was drawn
            visit.receive(inbox)
        _open_page(visit, partial(_show, session, aside))


def _resume(session: _Session, inbox: Inbox) -> None:
    """After a reload, or a long loss of the connection, the tab names its earlier work."""
    session.is_resumed = True
    visit = session.visit
    visit.work.resume(str(inbox.get("tab")))
    is_old_board = not session.has_board or inbox["id"] in visit.work.applied
    if is_old_board:  # its last patches may be applied already, and not yet in the address bar
        visit.link = visit.work.open_link


def _host(aside: insides.Aside) -> Host:
    folder_url = address.folder_url()
    shared_url = address.reachable(folder_url)
    return Host(
        locale=st.context.locale,
        keys=st.query_params.to_dict(),
        folder_url=shared_url or folder_url,
        is_local=shared_url is None,
        is_embedded=bool(st.context.is_embedded),
        expect_file=aside.add_uploader,
        progress=aside.show_progress,
        is_connected=insides.connection(),
    )


def _last_inbox() -> Inbox | None:
    """What the board sent last. A callback would miss it, if its run were ended as it began."""
    board = st.session_state.get("board") or {}
    inbox: Inbox | None = board.get("inbox")
    return inbox


def _open_page(visit: Visit, show: Callable[[Page], None]) -> None:
    """Show the page that the address names, unless the visitor is on the way to another."""
    t = _words(visit)
    routes = {
        page.path: st.Page(
            partial(show, page), title=page.title(t), url_path=page.name, default=not page.path
        )
        for page in PAGES
    }
    current = st.navigation(list(routes.values()), position="hidden")  # the board has our own
    st.set_page_config(page_title=f"{current.title} · rnnviz", page_icon=_ICON, layout="wide")
    if visit.destination is not None:
        target = urlsplit(visit.destination)
        next_page = routes.get(target.path.removeprefix("./"), current)
        if next_page.url_path != current.url_path:
            st.switch_page(next_page, query_params=parse_qsl(target.query))
    current.run()


def _words(visit: Visit) -> Words:
    """On arrival no page has read the link yet, so the language comes from the address bar."""
    arriving = not visit.work.links
    language = visit.host.keys.get("lang")
    if arriving and language in LANGUAGES:
        return Words(language)
    return visit.t


def _show(session: _Session, aside: insides.Aside, page: Page) -> None:
    try:
        _send(session, page.draw(session.visit))
    except Exception:
        _send(session, page.draw_fault(session.visit))
    aside.hide_progress()


def _send(session: _Session, content: PageContent) -> None:
    visit = session.visit
    # Streamlit passes the address on to a site that frames the app. It is told only once the board
    # is there to keep it out of the history.
    keys = visit.link.params()
    if session.has_board and keys != visit.host.keys:
        st.query_params.from_dict(keys)
    page: ServedPage = {
        **visit.reply(content),
        "folder": files.folder(),
        "tab": visit.work.key,
        "path": visit.link.page,
        "entries": list(visit.trail.entries),
        "poll": _poll_delay(session, content),
        "pause": turns.drag_pause(),
        "scroll_key": content.scroll_key,
    }
    # As bytes, which Streamlit passes on without encoding and hashing them twice more.
    _board()(key="board", data=to_json(page).encode(), on_inbox_change=lambda: None)
    session.has_board = True
    visit.work.open_link = visit.link


def _poll_delay(session: _Session, content: PageContent) -> int:
    """Milliseconds until the browser asks for the page again, or 0 if it need not."""
    if content.poll:
        return POOL.pause()
    return 0 if session.has_board else 1  # a second run writes the address


@cache
def _board() -> Callable[..., object]:
    script = web_files.read("hosts/streamlit/mount.js")
    return st.components.v2.component("rnnviz", js=script, isolate_styles=False)
