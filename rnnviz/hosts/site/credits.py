"""The site's page of credits: the licences of rnnviz, Plotly, the font and the models' data."""

import re
from importlib.metadata import files

from rnnviz.ui import web_files
from rnnviz.ui.markup import Content, el, rich, to_html
from rnnviz.words import ASSETS

_MARKDOWN_LINK = re.compile(r"\[([^]]+)\]\(([^)]+)\)")
_HEAD = """<!doctype html>
<html lang="en"><meta charset="utf-8"><link rel="icon" href="data:,">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark"><title>Credits and licences · rnnviz</title>
<style>
body { font: 15px/1.5 system-ui, sans-serif; max-width: 46em; margin: auto; padding: 14px; }
body, pre { overflow-wrap: anywhere; } pre { white-space: pre-wrap; }
</style>
"""


def credits_page() -> str:
    plotly_notice, _, _ = web_files.read("plotly.min.js").partition("*/")  # its first comment
    models = (ASSETS / "models/README.md").read_text("utf-8")
    sections: list[Content] = [
        [el("h1", "rnnviz"), _licences("rnnviz")],
        [el("h1", "Plotly"), el("pre", plotly_notice.replace("*", "").lstrip("/"))],
        _licences("plotly"),
        [el("h1", "Source Sans"), el("pre", (ASSETS / "font/OFL.txt").read_text("utf-8"))],
        [_paragraph(line) for line in models.splitlines() if line],
    ]
    return _HEAD + to_html(sections)


def _licences(package: str) -> Content:
    found = [file for file in files(package) or [] if file.name.startswith("LICENSE")]
    return [el("pre", file.read_text("utf-8")) for file in found]


def _paragraph(line: str) -> Content:
    """A line of Markdown, with each link's address written out."""
    text = line.lstrip("#")
    level = len(line) - len(text)
    plain = _MARKDOWN_LINK.sub(r"\1 (\2)", text.removeprefix("- ").strip())
    return el(f"h{level}" if level else "p", rich(plain))
