import base64
import json
import re

from rnnviz.ui.web_files import FILES, PACKAGE, document, read

USED_ALONE = {"frame.css", "site.css", "report.css"}  # around a board, or in a notebook's output


def test_the_app_and_a_saved_page_load_every_style_sheet_in_one_order():
    sheets = FILES["style.css"]
    assert set(sheets) == {path for path in PACKAGE.rglob("*.css") if path.name not in USED_ALONE}
    assert sheets[0].name == "board.css"
    assert read("style.css") in document("hosts/explorer.js", {}, title="")


def test_only_scripts_and_style_sheets_can_be_asked_for():
    assert {path.suffix for paths in FILES.values() for path in paths} == {".js", ".css"}


def test_a_document_holds_every_script_that_its_scripts_import():
    html = document("hosts/explorer.js", {}, title="")
    modules = json.loads(re.search(r'"importmap">(.*?)</script>', html)[1])["imports"]
    sources = "".join(base64.b64decode(url.split(",")[1]).decode() for url in modules.values())
    imported = set(re.findall(r'^import .*"(.+)";$', sources, re.M))
    assert "ui/web/dom.js" in imported
    assert imported <= modules.keys()
