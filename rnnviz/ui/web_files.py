"""The files that the browser runs, and one HTML document that holds them all.

A script or a style sheet lies beside its subject, and is found there: nothing lists it, and nothing
builds it. The sheets are joined into one, `style.css`, from the lowest layer to the highest, so a
subject's rule wins over the board's. Plotly comes from its Python package, so no page needs the
internet.
"""

import base64
import json
import posixpath
import re
from html import escape
from importlib.resources import files
from pathlib import Path
from string import Template

from rnnviz.ui.markup import to_json

PACKAGE = Path(__file__).parents[1]
_IMPORTED_PATH = re.compile(r'(?<=")\.\.?/[\w./]+\.js(?=")')


def _find(pattern: str, *folders: str) -> list[Path]:
    return [path for folder in folders for path in sorted((PACKAGE / folder).rglob(pattern))]


_SCRIPTS = {
    path.relative_to(PACKAGE).as_posix(): [path]
    for path in _find("*.js", "ui/web", "topics", "pages", "hosts")
}
# Every name that a browser may ask for, and the files that are joined to answer it.
FILES = {
    **_SCRIPTS,
    "style.css": _find("*.css", "ui/web", "topics", "pages"),
    "plotly.min.js": [Path(str(files("plotly") / "package_data" / "plotly.min.js"))],
}


def read(name: str) -> str:
    return "".join(path.read_text("utf-8") for path in FILES[name])


def document(
    script: str, data: object, *, title: str, lang: str = "en", style: str = "", plotly: bool = True
) -> str:
    """A page that holds our scripts, and runs one of them. `data` is its element #data."""
    template = Template((PACKAGE / "ui/web/document.html").read_text("utf-8"))
    return template.substitute(
        lang=lang,
        title=escape(title),
        style=read("style.css") + style,
        plotly=read("plotly.min.js") if plotly else "",
        imports=json.dumps({"imports": {name: _module(name) for name in _SCRIPTS}}),
        data=to_json(data).replace("<", "\\u003c"),  # so that no token can close the script
        script=script,
    )


def _module(name: str) -> str:
    """A script as a data address. That has no folder, so it imports others by full name."""

    def full_name(relative: re.Match[str]) -> str:
        return posixpath.normpath(f"{posixpath.dirname(name)}/{relative[0]}")

    source = _IMPORTED_PATH.sub(full_name, read(name))
    return f"data:text/javascript;base64,{base64.b64encode(source.encode()).decode()}"
