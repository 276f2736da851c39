"""How our scripts, their style sheet and Plotly reach the browser.

Their address is that of a Streamlit component's files, which a plain script can `publish`. But
Streamlit compresses them anew for each request, and no browser may keep them. So where the server
is ours to set up, `ROUTE` answers at that address instead.
"""

import atexit
import gzip
import hashlib
import shutil
import tempfile
import threading
from functools import cache
from pathlib import Path

from starlette.convertors import StringConvertor, register_url_convertor
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from streamlit.components.v1 import declare_component

from rnnviz.ui import web_files

_compressing = threading.Lock()  # visitors who arrive together wait for one compression


def folder() -> str:
    """Relative to the app. Streamlit names a component after the module that declares it."""
    return f"component/{__name__}.{_component_name()}"


@cache
def _component_name() -> str:
    """It changes when the files do, so no browser runs old ones after an upgrade."""
    stamp = hashlib.sha256()
    for name in web_files.FILES:
        stamp.update(web_files.read(name).encode())
    return f"web-{stamp.hexdigest()[:12]}"


def publish() -> None:
    """Have Streamlit serve the files. It serves a whole folder, so they get one of their own."""
    copies = Path(tempfile.mkdtemp(prefix="rnnviz-web-"))
    atexit.register(shutil.rmtree, copies, ignore_errors=True)
    for name in web_files.FILES:
        (copies / name).parent.mkdir(parents=True, exist_ok=True)
        (copies / name).write_bytes(web_files.read(name).encode())
    declare_component(_component_name(), path=copies)


@cache
def _compressed(name: str) -> bytes:
    return gzip.compress(web_files.read(name).encode(), compresslevel=4)


def _respond(request: Request) -> Response:
    name = request.path_params["name"]
    if name not in web_files.FILES:
        return Response(status_code=404)
    headers = {"Cache-Control": "public, max-age=31536000, immutable", "Vary": "Accept-Encoding"}
    if "gzip" in request.headers.get("accept-encoding", ""):
        headers["Content-Encoding"] = "gzip"
        with _compressing:
            body = _compressed(name)
    else:
        body = web_files.read(name).encode()
    media_type = "text/javascript" if name.endswith(".js") else "text/css"
    return Response(body, headers=headers, media_type=media_type)


class _Stamp(StringConvertor):
    regex = "[0-9a-f]{12}"


register_url_convertor("stamp", _Stamp())
# The route ignores what stands before the stamp, which includes the host's base path.
ROUTE = Route("/{base:path}web-{version:stamp}/{name:path}", _respond)
