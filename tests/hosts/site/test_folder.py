"""`rnnviz site` loses nothing of the user's, and refuses before the long part."""

import signal
from pathlib import Path

import pytest
from click.testing import CliRunner

from rnnviz.cli import main
from rnnviz.errors import RnnvizError
from rnnviz.hosts.site import build
from rnnviz.hosts.site.build import app_folder
from rnnviz.hosts.site.folder import write_site

FIRST = {"lesson-files/a.json": b"a", "lesson-files/b.json": b"b", "index.html": b"first"}
SECOND = {"lesson-files/c.json": b"c", "index.html": b"second"}
LIST = "lesson-files/written.txt"


def contents(folder):
    paths = [path for path in folder.rglob("*") if path.is_file()]
    found = {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
    return {name: content for name, content in found.items() if name != LIST}


def test_building_again_removes_only_what_was_written_and_not_changed(tmp_path):
    write_site(tmp_path, FIRST)
    own = {"CNAME": b"x", "lesson-files/notes.txt": b"y", "lesson-files/b.json": b"edited"}
    for name, content in own.items():
        (tmp_path / name).write_bytes(content)
    write_site(tmp_path, SECOND)
    assert contents(tmp_path) == SECOND | own


def test_a_build_that_was_cut_short_leaves_nothing_stale(tmp_path):
    (tmp_path / "blocked").write_bytes(b"")
    with pytest.raises((RnnvizError, OSError)):
        write_site(tmp_path, FIRST | {"blocked/d.json": b"d"})
    write_site(tmp_path, SECOND)
    assert contents(tmp_path) == SECOND | {"blocked": b""}


def test_a_build_that_is_terminated_leaves_no_half_written_file(tmp_path, monkeypatch):
    monkeypatch.setattr(build, "site_files", lambda openings, app: FIRST)
    monkeypatch.setattr(Path, "replace", lambda draft, target: signal.raise_signal(signal.SIGTERM))
    result = CliRunner().invoke(main, ["site", str(tmp_path)])
    assert result.exit_code == 128 + signal.SIGTERM
    assert contents(tmp_path) == {}


@pytest.mark.parametrize("earlier", [{}, FIRST])
def test_the_users_own_index_is_refused(tmp_path, earlier):
    write_site(tmp_path, earlier)
    (tmp_path / "index.html").write_bytes(b"mine")
    result = CliRunner().invoke(main, ["site", str(tmp_path)], env={"LC_ALL": "en_US"})
    assert result.exit_code == 1 and "index.html would be lost" in result.output
    assert contents(tmp_path) == earlier | {"index.html": b"mine"}


@pytest.mark.parametrize("base", ["https://app.example", "http://127.0.0.1:8080/rnn"])
def test_the_apps_address_may_lack_its_slash(base):
    assert app_folder(base) == app_folder(f"{base}/") == f"{base}/"


@pytest.mark.parametrize(
    "address",
    ["", "app.example", "ftp://a.example", "https://", "http://a:b", "http://[", "http://a/?v=1"],
)
def test_a_bad_address_is_refused(tmp_path, address):
    arguments = ["site", str(tmp_path / "new"), "--app", address]
    result = CliRunner().invoke(main, arguments, env={"LC_ALL": "zh_CN"})
    assert result.exit_code == 1 and "应用的网址" in result.output
    assert not (tmp_path / "new").exists()
