import os
import shutil
import subprocess
from contextlib import ExitStack
from urllib.parse import quote_plus

import psutil
import pytest
from playwright.sync_api import expect

import rnnviz
from rnnviz.app import PAGES
from rnnviz.palette import COLOURS
from rnnviz.scene.settings import MAX_CHARACTERS, MAX_EDITS_LENGTH, Settings
from rnnviz.words import Words
from scripts.harness import (
    ROOT,
    Server,
    free_port,
    is_tracker,
    serving,
    settle,
    streamlit,
    wait_until_healthy,
)
from tests.browser.hands import (
    RNNVIZ,
    assert_keys,
    click,
    copied,
    download,
    heatmap,
    missing,
    share,
    states,
    upload,
)
from tests.helpers import close, pytorch_output

NGINX = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")


@pytest.fixture
def proxied(tmp_path):
    """deploy/nginx.conf as it is, but for its ports, over two replicas."""
    if not NGINX:
        missing("no nginx: apt install nginx-light")
    env = {"STREAMLIT_SERVER_BASE_URL_PATH": "rnn", "STREAMLIT_SERVER_COOKIE_SECRET": "shared"}
    with ExitStack() as stack:
        replicas = [stack.enter_context(serving(RNNVIZ, env=env, base="/rnn")) for _ in range(2)]
        port = free_port()
        site = (ROOT / "deploy" / "nginx.conf").read_text()
        site = site.replace("listen 8080", f"listen 127.0.0.1:{port}")
        site = site.replace(":8501;", f":{replicas[0].port};")
        site = site.replace(":8502;", f":{replicas[1].port};")
        folders = "".join(
            f"{kind}_temp_path {tmp_path};"
            for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        )
        http = f"http {{ access_log off; {folders}\n{site} }}"
        main = f"daemon off; pid {tmp_path}/pid; events {{}} {http}"
        (tmp_path / "nginx.conf").write_text(main)
        nginx = stack.enter_context(
            subprocess.Popen([NGINX, "-c", tmp_path / "nginx.conf", "-e", tmp_path / "log"])
        )
        stack.callback(nginx.terminate)
        url = f"http://127.0.0.1:{port}/rnn/"
        wait_until_healthy(Server(nginx, port, tmp_path / "log"), f"{url}_stcore/health")
        yield url, replicas


def test_a_visitor_outlives_their_replica(visit, proxied):
    url, replicas = proxied
    page = visit(url=f"{url}train?task=own")
    # The upload and the websocket must reach one replica.
    upload(page, "data", "data.txt", b"a/X\nb/Y\n")
    expect(page.locator("summary").first).to_contain_text("2 sentences")
    page.get_by_role("link", name="Explore", exact=True).click()
    expect(page.locator("#view-network")).to_be_visible()  # Train has such a slider too
    page.get_by_role("slider", name="Hidden units").press("ArrowRight")
    assert_keys(page, hidden="6")
    assert copied(page, "Copy link") == page.url
    (in_use,) = [replica for replica in replicas if psutil.Process(replica.process.pid).children()]
    in_use.process.kill()
    page.reload()
    settle(page)
    close(states(page), pytorch_output(hidden=6))

    text = " ".join(["𠮷" * 999, "𠮷" * 1000])
    edits = " ".join(f"hh1f_{n}_h1_0.1234567" for n in range(1, 370))[
        : MAX_EDITS_LENGTH - 20
    ].rpartition(" ")[0]
    longest = Settings(
        text=text, other=text, split="spaces", edits=edits, view="change", seed=2**32 - 1
    )
    assert len(text) == MAX_CHARACTERS and len(quote_plus(edits)) > MAX_EDITS_LENGTH - 50
    page = visit(url=f"{url}?{longest.query()}", leaving=page)
    expect(page.locator("p.point")).to_contain_text("same tokens")


@pytest.mark.xdist_group("classroom")
def test_a_classrooms_link_and_code_name_the_network_address(visit, classroom):
    page = visit(url=f"{classroom.url}/?hidden=3")
    share(page)
    assert copied(page, "Copy link") == f"http://teacher.example:{classroom.port}/?v=1&hidden=3"
    assert "restart" not in classroom.log.read_text()
    assert page.locator("img.qr").evaluate("image => image.complete && image.clientHeight > 200")


@pytest.fixture
def cloud(tmp_path):
    """The plain script, with the options that Community Cloud forces, and under a path as there.

    The statistics are left off, since they would reach outside.
    """
    forced = ["--runner.fastReruns=true", "--client.showErrorDetails=false"]
    env = {"STREAMLIT_SERVER_BASE_URL_PATH": "hosted", "PYTHONPATH": "", "TMPDIR": str(tmp_path)}
    command = [*streamlit("deploy/streamlit_app.py"), *forced]
    with serving(command, env=env, base="/hosted") as server:
        yield server
        assert "Traceback" not in server.log.read_text()


def test_every_page_works_from_the_plain_script(visit, cloud, tmp_path):
    url = f"{cloud.url}/hosted/"
    page = visit(url=f"{url}?view=states")
    # The first visitor's page began before the script had set the theme.
    expect(page.locator(".rv")).to_have_css("--st-primary-color", COLOURS["forward"][0])
    for _ in range(3):
        page.get_by_role("slider", name="Hidden units").press("ArrowRight")
    assert_keys(page, hidden="8")
    close(heatmap(page), pytorch_output(hidden=8))

    for other in PAGES[1:]:
        page = visit(url=url + other.path, leaving=page)
        expect(page).to_have_title(f"{other.title(Words())} · rnnviz")
        expect(page.locator(".rv h1")).to_have_count(1)
        expect(page.locator(".rv .notice")).to_have_count(0)

    page = visit(url=f"{url}train?task=zh", leaving=page)
    click(page, "Run it again")
    expect(page.locator("#launcher")).to_contain_text("Done.", timeout=300_000)
    trained = download(page, "Bidirectional RNN", tmp_path, "#model-files")
    assert rnnviz.load(trained).spec.training["steps"] == 120
    children = psutil.Process(cloud.process.pid).children()
    (worker,) = [child for child in children if not is_tracker(child)]
    # Streamlit warns of this in a worker that runs the script again.
    assert "ScriptRunContext" not in cloud.log.read_text()

    page = visit(url=f"{url}train?task=own", leaving=page)
    upload(page, "data", "data.txt", b"a/X\nb/Y\n")
    expect(page.locator("summary").first).to_contain_text("2 sentences")
    cloud.process.terminate()
    cloud.process.wait(30)
    worker.wait(30)
