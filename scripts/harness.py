"""A server on loopback and a browser, for the tests, the benchmarks and the screenshot."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
from playwright.sync_api import Browser, Page, sync_playwright

ROOT = Path(__file__).parents[1]
CHROMIUM = (
    shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
)
PATIENCE = 90  # seconds, for a server to start or a page to settle

# True once the server has answered all that was sent, and every visible chart shows its figure.
PAINTED = """() => {
  const root = document.querySelector(".rv");
  if (!root?.firstChild || root.hasAttribute("data-busy")) return false;
  const visible = [...root.querySelectorAll("rv-plot")].filter((plot) => plot.checkVisibility());
  const showing = (plot) => (root.board.sliderIsHeld ? plot.shown : plot.drawn);
  return visible.every((plot) => showing(plot) === plot.given.spec);
}"""
# In the app, also once nothing typed waits to be sent, and the address bar has the page's link.
# An empty patch only polls.
SETTLED = f"""() => {{
  if (!({PAINTED})()) return false;
  const {{ connection, trail, address }} = document.querySelector(".rv");
  if (address) return address.isUpToDate; // the static site
  return !trail || (trail.isUpToDate && Object.keys(connection.pending()).length === 0);
}}"""


@dataclass
class Server:
    process: "subprocess.Popen[bytes]"
    port: int
    log: Path

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"


def is_tracker(child: psutil.Process) -> bool:
    """Whether a server's child is one of the pool's small bookkeepers, and so not a worker."""
    return "resource_tracker" in " ".join(child.cmdline())


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def streamlit(script: str = "streamlit_app.py") -> list[str]:
    """The command that serves a script on loopback."""
    flags = ["--server.address=127.0.0.1", "--server.port={port}"]
    return [sys.executable, "-m", "streamlit", "run", str(ROOT / script), *flags]


@contextmanager
def serving(
    command: Sequence[str] = (),
    *,
    cwd: Path = ROOT,
    env: Mapping[str, str] | None = None,
    base: str = "",
    health: str = "/_stcore/health",
) -> Iterator[Server]:
    """Run the app, or another command with {port} in it, until the block ends."""
    port = free_port()
    arguments = [part.replace("{port}", str(port)) for part in command or streamlit()]
    variables = {**os.environ, "STREAMLIT_SERVER_HEADLESS": "true", **(env or {})}
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "log"
        with log.open("wb") as output:
            process = subprocess.Popen(
                arguments, cwd=cwd, env=variables, stdout=output, stderr=output
            )
        server = Server(process, port, log)
        try:
            wait_until_healthy(server, f"{server.url}{base}{health}")
            yield server
        finally:
            process.kill()
            process.wait()


def serving_files(folder: Path) -> AbstractContextManager[Server]:
    """Python's plain file server, which compresses and rewrites nothing."""
    command = [sys.executable, "-m", "http.server", "--bind", "127.0.0.1", "{port}"]
    return serving(command, cwd=folder, health="/")


def wait_until_healthy(server: Server, url: str) -> None:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline and server.process.poll() is None:
        with suppress(OSError), direct.open(url, timeout=10):
            return
        time.sleep(0.05)
    raise RuntimeError(f"The server did not start:\n{server.log.read_text()}")


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


def settle(page: Page) -> None:
    """Wait until the page and its address show the answer to all that was done to it."""
    page.wait_for_function(SETTLED, timeout=1000 * PATIENCE)
