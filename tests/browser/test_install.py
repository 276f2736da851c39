"""The three ways to install, into one clean environment, each run from an empty folder."""

import os
import subprocess
import sys

import psutil
import pytest

from scripts.harness import ROOT, serving
from tests.browser.hands import states
from tests.helpers import close, pytorch_output

pytestmark = [
    pytest.mark.skipif(
        not os.environ.get("CI"), reason="installs torch again; set CI=true to run it"
    ),
    pytest.mark.xdist_group("install"),  # one process, so one environment and one download
]


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
    subprocess.run([sys.executable, "-m", "build", "--outdir", folder, ROOT], check=True)
    return folder


@pytest.mark.parametrize("way", ["wheel", "clone", "git"])
def test_the_command_works_from_an_empty_folder(visit, clean, tmp_path, way):
    source = {"wheel": next(clean.glob("*.whl")), "clone": ROOT, "git": f"git+{ROOT.as_uri()}"}[way]
    programs = clean / "venv" / "bin"
    subprocess.run([programs / "pip", "uninstall", "-qy", "rnnviz"], check=True)
    pinned = ["--constraint", ROOT / "requirements.txt"]
    subprocess.run([programs / "pip", "install", "-q", *pinned, source], check=True)
    with serving([str(programs / "rnnviz"), "--port", "{port}"], cwd=tmp_path) as server:
        page = visit(url=server.url)
        close(states(page), pytorch_output())
        assert (
            page.locator(".rv").evaluate(
                "e => getComputedStyle(e).getPropertyValue('--st-primary-color')"
            )
            == "#6b43c4"
        )
        assert visit(url=f"{server.url}/real-text").locator("button.column").count() > 5
        listening = [
            c.laddr.ip
            for c in psutil.Process(server.process.pid).net_connections()
            if c.status == "LISTEN"
        ]
        assert listening == ["127.0.0.1"]
    assert not list(tmp_path.iterdir())
