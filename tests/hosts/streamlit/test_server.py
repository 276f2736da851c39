"""The server leans on Streamlit's config and Starlette's parser. An upgrade may break either."""

import asyncio
import gzip
import socket
import subprocess
import sys
import time
import tomllib
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, closing
from pathlib import Path

import pytest
import uvicorn
from starlette.datastructures import Headers
from starlette.formparsers import MultiPartParser
from streamlit import config, get_option, net_util
from streamlit.web.server.server_util import is_url_from_allowed_origins

import rnnviz
from benchmarks.visitor import visiting
from rnnviz.hosts.streamlit import server
from rnnviz.ui import web_files
from rnnviz.words import ASSETS
from scripts.harness import ROOT, serving, streamlit

COMMAND = [sys.executable, "-c", "from rnnviz.cli import main; main()", "--port", "{port}"]
PLAIN = "deploy/streamlit_app.py"


@pytest.fixture(autouse=True)
def restore_globals(monkeypatch):
    monkeypatch.setattr(MultiPartParser, "spool_max_size", MultiPartParser.spool_max_size)
    yield
    config.get_config_options(force_reparse=True)


def test_streamlit_knows_and_takes_each_of_our_options():
    ours = server.options()
    assert "theme.dark.primaryColor" in ours
    server.prepare(ours, lambda: None)
    assert {key: get_option(key) for key in ours} == ours


def test_an_option_that_the_host_has_set_is_left_alone():
    assert "server.maxUploadSize" in server.options()
    config.get_config_options(force_reparse=True, options_from_flags={"server.maxUploadSize": 7})
    assert "server.maxUploadSize" not in server.options()


def test_a_large_upload_never_touches_the_disk():
    async def body():
        yield b'--edge\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n'
        yield bytes(5_000_000)
        yield b"\r\n--edge--\r\n"

    def is_in_memory():
        headers = Headers({"Content-Type": "multipart/form-data; boundary=edge"})
        with ThreadPoolExecutor() as thread:  # Playwright may have a loop running in this one
            form = thread.submit(asyncio.run, MultiPartParser(headers, body()).parse()).result()
        with form["file"].file as file:
            return file.name is None

    MultiPartParser.spool_max_size = 1_000_000
    assert not is_in_memory()
    server.prepare({}, lambda: None)
    assert is_in_memory(), "Starlette no longer reads MultiPartParser.spool_max_size"


def test_the_server_can_listen_before_torch_is_imported():
    program = "import sys, streamlit_app; print('torch' in sys.modules)"
    root = Path(rnnviz.__file__).parents[1]
    printed = subprocess.check_output([sys.executable, "-E", "-c", program], cwd=root, text=True)
    assert printed.split() == ["False"]


def test_an_unknown_origin_causes_no_look_up_of_the_public_address(monkeypatch):
    looked_up = []
    monkeypatch.setattr(net_util, "get_internal_ip", lambda: None)
    monkeypatch.setattr(net_util, "get_external_ip", lambda: looked_up.append("asked"))
    assert not is_url_from_allowed_origins("http://elsewhere.example")
    assert looked_up == ["asked"]
    server.prepare({}, lambda: None)
    assert not is_url_from_allowed_origins("http://elsewhere.example")
    assert looked_up == ["asked"]


def test_the_options_that_streamlit_reads_at_its_start_are_ours():
    ours = tomllib.loads((ASSETS / "streamlit.toml").read_text("utf-8"))
    early = tomllib.loads((ROOT / ".streamlit" / "config.toml").read_text("utf-8"))
    flat = {f"{part}.{key}": value for part in early for key, value in early[part].items()}
    assert flat.items() <= ours.items()


# Runs the plain script, and then prints what it has made of the server.
WATCHED = """
import gc, runpy, sys
from streamlit import config, net_util

runpy.run_path({script!r})
options = map(config.get_option, ["client.showErrorDetails", "runner.fastReruns"])
frozen, looks_up = gc.get_freeze_count() > 0, net_util.get_external_ip.__name__ != "<lambda>"
print("Seen:", *options, frozen, looks_up, sys.path.count({root!r}), flush=True)
"""


def visit_twice(port, base=""):
    async def visit():
        async with visiting(port, "lesson", base) as visitor:
            await visitor.run()
            await visitor.patch(chapter=2)
        return visitor.shown

    with ThreadPoolExecutor() as thread:  # Playwright may have a loop running in this one
        return thread.submit(asyncio.run, visit()).result()


def test_under_community_clouds_options_the_plain_script_sets_the_server_up(tmp_path):
    watched = tmp_path / "watched.py"
    watched.write_text(WATCHED.format(script=str(ROOT / PLAIN), root=str(ROOT)))
    forced = ["--client.showErrorDetails=false", "--runner.fastReruns=true"]  # with tracebacks
    env = {"PYTHONPATH": "", "TMPDIR": str(tmp_path)}
    with serving([*streamlit(watched), *forced], env=env) as running:
        assert visit_twice(running.port)["state"]["chapter"] == 2
        seen = [line for line in running.log.read_text().splitlines() if "Seen:" in line]
        first, second = seen
        assert first.startswith("Seen: none False True False ")
        # No run adds the root to the path again. An editable install may have put it there too.
        assert second == first
        assert status_in_pieces(running.port, "/?text=" + "a" * 60_000) == 200


def status_in_pieces(port, path):
    """As a request arrives over a real network."""
    request = f"GET {path} HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\n\r\n".encode()
    with socket.create_connection(("127.0.0.1", port)) as connection:
        for start in range(0, len(request), 4096):
            connection.sendall(request[start : start + 4096])
            time.sleep(0.02)
        return int(connection.recv(100).split()[1])


@pytest.mark.parametrize("command", [COMMAND, streamlit()], ids=["rnnviz", "streamlit"])
def test_the_longest_link_opens_when_it_arrives_in_pieces(command):
    with serving(command) as running:
        assert status_in_pieces(running.port, "/?text=" + "a" * 60_000) == 200


def test_the_containers_health_check_follows_the_server(monkeypatch):
    monkeypatch.setenv("STREAMLIT_SERVER_BASE_URL_PATH", "/rnn/")
    with serving(base="/rnn") as running:
        check = [sys.executable, ROOT / "deploy" / "health.py", str(running.port)]
        assert subprocess.run(check).returncode == 0
    assert subprocess.run(check, capture_output=True).returncode == 1


@pytest.mark.parametrize("base", ["", "/rnn"])
@pytest.mark.parametrize(
    ("typed", "found"), [("explore?{}", "?{}"), ("lesson/3?{}", "lesson?{}&chapter=3")]
)
def test_an_address_that_a_visitor_would_guess_leads_on_with_its_keys(base, typed, found):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    query = "v=1&text=%E7%94%BB+a%26b"
    with (
        serving(env={"STREAMLIT_SERVER_BASE_URL_PATH": base}, base=base) as running,
        direct.open(f"{running.url}{base}/{typed.format(query)}") as response,
    ):
        assert response.url == f"{running.url}{base}/{found.format(query)}"


@pytest.mark.parametrize(("script", "is_kept"), [("streamlit_app.py", True), (PLAIN, False)])
def test_the_web_files_are_served_and_no_other_file_of_the_package(script, is_kept, tmp_path):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    direct.addheaders = [("Accept-Encoding", "gzip")]
    base = "/my-web-app"  # it must not be taken for the files' folder
    kinds = {"style.css": "css", "ui/web/board.js": "javascript", "plotly.min.js": "javascript"}
    env = {"STREAMLIT_SERVER_BASE_URL_PATH": base, "TMPDIR": str(tmp_path)}
    with serving(streamlit(script), env=env, base=base) as running:
        folder = f"{running.url}{base}/{visit_twice(running.port, base)['folder']}"
        for name, kind in kinds.items():
            with direct.open(f"{folder}/{name}") as response:
                assert gzip.decompress(response.read()).decode() == web_files.read(name)
                assert response.headers.get_content_subtype() == kind
                assert ("immutable" in response.headers["Cache-Control"]) == is_kept
        for name in ("words.py", "ui/web/types.d.ts", "ui/web"):
            with pytest.raises(urllib.error.HTTPError, match="404"):
                direct.open(f"{folder}/{name}")
        running.process.terminate()
        running.process.wait(30)
    assert not list(tmp_path.glob("rnnviz-web-*"))


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such limit")
def test_a_macs_limit_on_open_files_stops_no_page():
    async def load_pages(port):
        async with AsyncExitStack() as staying:
            for _ in range(90):
                visitor = await staying.enter_async_context(visiting(port, "challenges"))
                await visitor.run()
        return visitor.shown["path"]

    limited = ["sh", "-c", 'ulimit -Sn 256 && exec "$@"', "sh", *streamlit()]
    with serving(limited) as app, ThreadPoolExecutor() as thread:
        assert thread.submit(asyncio.run, load_pages(app.port)).result() == "challenges"


def test_a_connection_sends_small_messages_at_once():
    """On a socket made as Streamlit makes its own, where asyncio leaves Nagle's algorithm on."""

    async def no_delay():
        state = uvicorn.server.ServerState()
        settings = uvicorn.Config(lambda scope, receive, send: None, log_config=None)
        settings.load()
        listening = socket.create_server(("127.0.0.1", 0))
        with listening, socket.create_connection(listening.getsockname()):
            accepted, _ = listening.accept()
            transport, _ = await asyncio.get_running_loop().connect_accepted_socket(
                lambda: settings.http_protocol_class(settings, state, {}), accepted
            )
            with closing(transport):
                return accepted.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)

    server.send_without_delay()
    with ThreadPoolExecutor() as thread:  # Playwright may have a loop running in this one
        assert thread.submit(asyncio.run, no_delay()).result()
