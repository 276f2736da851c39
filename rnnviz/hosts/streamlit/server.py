"""The server around the pages: Streamlit's options, our own routes, and the warm-up."""

import asyncio
import ctypes
import gc
import platform
import socket
import sys
import threading
import tomllib
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import cache
from typing import Any
from urllib.parse import urlencode

import streamlit as st
from starlette.convertors import StringConvertor, register_url_convertor
from starlette.formparsers import MultiPartParser
from starlette.requests import Request
from starlette.responses import RedirectResponse
from starlette.routing import Route
from streamlit import config, net_util
from uvicorn.protocols.http import h11_impl
from uvicorn.protocols.http.auto import AutoHTTPProtocol

from rnnviz.hosts.streamlit import address, files
from rnnviz.palette import COLOURS
from rnnviz.training.pool import POOL
from rnnviz.words import ASSETS

# From glibc's malloc.h
_M_TRIM_THRESHOLD = -1
_M_MMAP_THRESHOLD = -3
_M_ARENA_MAX = -8

_LARGE_BLOCK = 2**21  # bytes
_OPEN_FILES = 10_240  # the most that macOS grants

_first_run = threading.Lock()  # visitors who arrive together wait for one to set the server up

# Each colour of Streamlit's theme, and its role in our palette.
_THEME_ROLES = {
    "primaryColor": "forward",
    "backgroundColor": "paper",
    "textColor": "ink",
    "secondaryBackgroundColor": "zero",
}
_MAX_REQUEST_HEAD = 2**17  # bytes: the longest link, which is under 60 kB, and the headers


def keep_heap_small() -> None:
    """Left alone, glibc keeps much of the memory that pages have freed.

    Each run has its own thread, and threads get heaps of their own: about 100 MB for a class.
    And once it has seen a large file, it keeps blocks of that size too.
    """
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_ARENA_MAX, 1)
        mallopt(_M_MMAP_THRESHOLD, _LARGE_BLOCK)
        mallopt(_M_TRIM_THRESHOLD, 2 * _LARGE_BLOCK)


@cache
def send_without_delay() -> None:
    """Turn Nagle's algorithm off for every new connection, which Streamlit's socket leaves on.

    An answer is several small messages. Each would wait until the browser has acknowledged the
    last one, and during a drag it takes 40 ms to do that.
    """
    protocol: Any = AutoHTTPProtocol  # a websocket also begins as HTTP
    connection_made = protocol.connection_made

    def without_delay(self: asyncio.Protocol, transport: asyncio.Transport) -> None:
        transport.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        connection_made(self, transport)

    protocol.connection_made = without_delay


def allow_open_files() -> None:
    """Streamlit holds four for each visitor, and a Mac allows a program 256 until it asks."""
    if sys.platform != "win32":
        import resource

        allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _OPEN_FILES if most == resource.RLIM_INFINITY else min(_OPEN_FILES, most)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(allowed, wanted), most))


def _to_explore(request: Request) -> RedirectResponse:
    """Explore is at the root, but /lesson and /train lead a visitor to try /explore."""
    return RedirectResponse(f"./?{request.url.query}")


def _to_chapter(request: Request) -> RedirectResponse:
    """A reader may well type /lesson/3."""
    keys = {**request.query_params, "chapter": request.path_params["chapter"]}
    return RedirectResponse(f"../lesson?{urlencode(keys)}")


class _Digits(StringConvertor):
    """They stay text, since `int` refuses a very long number. The page checks the range."""

    regex = "[0-9]+"


register_url_convertor("digits", _Digits())
_REDIRECTS = [
    Route(base + path, redirect)
    for path, redirect in [("/explore", _to_explore), ("/lesson/{chapter:digits}", _to_chapter)]
    for base in ("", "/{base:path}")
]


def options() -> dict[str, Any]:
    """Our values for Streamlit's options, less those that the host has set."""
    ours = tomllib.loads((ASSETS / "streamlit.toml").read_text("utf-8"))
    for name, role in _THEME_ROLES.items():
        light, dark = COLOURS[role]
        ours[f"theme.light.{name}"] = light
        ours[f"theme.dark.{name}"] = dark
    chosen = {key: value for key, value in ours.items() if not config.is_manually_set(key)}
    # This one is not the host's to choose. Two runs at once would both change a visitor's state.
    chosen["runner.fastReruns"] = False
    return chosen


def _tune(chosen: dict[str, Any]) -> None:
    """Set the chosen options. All of this also works on a server that is already listening."""
    keep_heap_small()
    allow_open_files()
    send_without_delay()
    for key, value in chosen.items():
        config.set_option(key, value)
    MultiPartParser.spool_max_size = 0  # no size at which an upload spills from memory to disk
    # Streamlit has no option for these two. uvicorn's own limit, 16 KiB, would refuse a long link,
    # and a websocket from an unknown origin would make Streamlit ask a website for our address.
    vars(h11_impl)["DEFAULT_MAX_INCOMPLETE_EVENT_SIZE"] = _MAX_REQUEST_HEAD
    vars(net_util)["get_external_ip"] = lambda: None


def prepare(chosen: dict[str, Any], import_pages: Callable[[], None]) -> dict[str, Any]:
    """Set the chosen options, and return the arguments for `st.App`."""
    _tune(chosen)

    @asynccontextmanager
    async def lifespan(app: object) -> AsyncIterator[None]:
        # torch is imported while the first browser is still fetching the page.
        threading.Thread(target=_warm_up, args=[import_pages], daemon=True).start()
        yield
        POOL.close()

    return {"routes": [files.ROUTE, *_REDIRECTS], "lifespan": lifespan}


def prepare_from_script(import_pages: Callable[[], None]) -> None:
    """In place of `prepare`, for a plain script. It runs only once a visitor has come."""
    with _first_run:
        _prepare_once(import_pages)


@cache
def _prepare_once(import_pages: Callable[[], None]) -> None:
    _tune(options())
    _warm_up(import_pages)
    files.publish()


def serve(page: Callable[[], None], import_pages: Callable[[], None], host: str, port: int) -> None:
    """Listen on `host`, and name in links an address that others can reach."""
    chosen = options()
    chosen["server.address"] = host
    chosen["server.port"] = port
    chosen["browser.serverAddress"] = address.announced(host)
    # Both get the same options, or Streamlit finds them changed and asks for a restart.
    app = st.App(page, **prepare(chosen, import_pages))
    app.run(config=chosen)


def _warm_up(import_pages: Callable[[], None]) -> None:
    import_pages()
    # torch's objects live for good, and the collector need not walk them again.
    gc.freeze()
    # A page makes thousands of short-lived lists, and a full collection stops everyone.
    gc.set_threshold(20_000)
