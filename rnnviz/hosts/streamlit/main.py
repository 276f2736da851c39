"""Where the server meets the pages.

The pages import torch, which takes seconds. So they are imported inside the functions, and the
server is listening before they have loaded.
"""

from typing import Any

from rnnviz.hosts.streamlit import server
from rnnviz.ui.turns import turn


def page() -> None:
    """One run of whichever page the visitor has open."""
    from rnnviz.hosts.streamlit import shell

    with turn():
        shell.run()


def script() -> None:
    """One run of a plain script, for a host that starts the server itself and takes no `st.App`."""
    server.prepare_from_script(_import_pages)
    page()


def prepare() -> dict[str, Any]:
    """Set Streamlit's options, and return the arguments for `st.App`."""
    return server.prepare(server.options(), _import_pages)


def serve(host: str, port: int) -> None:
    server.serve(page, _import_pages, host, port)


def _import_pages() -> None:
    from rnnviz.hosts.streamlit import shell  # noqa: F401
