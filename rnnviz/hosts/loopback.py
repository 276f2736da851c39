"""An explorer in a browser's tab, served by the user's own script to their own machine."""

import json
import os
import secrets
import sys
import threading
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from rnnviz.ui.board import Question
from rnnviz.words import shell_words


def serve(document: str, answer: Callable[[Question], str]) -> None:
    """Returns at Ctrl+C."""
    with _Server(document, answer) as server, suppress(KeyboardInterrupt):
        address = f"http://127.0.0.1:{server.server_port}{server.secret_path}"
        print(shell_words()("explorer.serving", address=address), file=sys.stderr, flush=True)
        if _has_screen():
            # `open` may wait for the browser, which waits for us.
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        server.serve_forever()


def _has_screen() -> bool:
    """Without one, `webbrowser` would start a text browser, over the address that we printed."""
    if sys.platform in ("win32", "darwin"):
        return True
    return any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))


class _Server(ThreadingHTTPServer):
    def __init__(self, document: str, answer: Callable[[Question], str]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.document = document
        self.answer = answer
        # Other users of the machine, and other pages in the browser, can reach the port.
        self.secret_path = f"/{secrets.token_urlsafe(12)}"


class _Handler(BaseHTTPRequestHandler):
    server: _Server

    def do_GET(self) -> None:
        if self._is_admitted():
            self._reply("text/html", self.server.document)

    def do_POST(self) -> None:
        if self._is_admitted():
            question = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            self._reply("application/json", self.server.answer(question))

    def _is_admitted(self) -> bool:
        if self.path == self.server.secret_path:
            return True
        self.send_error(HTTPStatus.NOT_FOUND)
        return False

    def _reply(self, media_type: str, text: str) -> None:
        body = text.encode()
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", f"{media_type}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(body)

    def handle(self) -> None:
        with suppress(ConnectionError):  # the tab was closed
            super().handle()

    def log_message(self, format: str, *args: object) -> None:
        """The terminal is the script's."""
