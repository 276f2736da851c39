"""Writing a site into a folder that may hold an earlier one, and the user's own files.

A list in the folder has the digest of each file that was written. Only a file that still matches
the list is ever replaced or removed.
"""

import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path

from rnnviz.data.disk import check_writable, write_whole
from rnnviz.errors import RnnvizError

_LIST = "lesson-files/written.txt"
_HEADING = "rnnviz site wrote these files, and replaces them when it builds again."


def check_folder(folder: Path, names: Iterable[str]) -> None:
    """Refuses if writing these files would lose one of the user's, or if none can be written."""
    ours = _unchanged_files(folder)
    for name in names:
        path = folder / name
        if path.is_symlink() or (path.exists() and name not in ours):
            raise RnnvizError("site_in_the_way", path=path)
    (folder / _LIST).parent.mkdir(parents=True, exist_ok=True)
    check_writable(folder / _LIST)


def write_site(folder: Path, site: Mapping[str, bytes]) -> None:
    """The list names both builds' files until the end, so a build that is cut short loses none."""
    check_folder(folder, site)
    earlier = _unchanged_files(folder)
    lines = [_line(name, content) for name, content in site.items()]
    write_whole(folder / _LIST, "\n".join([_HEADING, *earlier.values(), *lines]).encode())
    for name, content in site.items():
        write_whole(folder / name, content)
    for name in earlier.keys() - site.keys():
        (folder / name).unlink()
    write_whole(folder / _LIST, "\n".join([_HEADING, *lines]).encode())


def _unchanged_files(folder: Path) -> dict[str, str]:
    """The files that are still as an earlier build left them, each with its line of the list."""
    listing = folder / _LIST
    if not listing.exists():
        return {}
    heading, *lines = listing.read_text("utf-8", errors="replace").splitlines() or [""]
    if heading != _HEADING:
        raise RnnvizError("site_in_the_way", path=listing)
    written = {}
    for line in lines:
        _, _, name = line.partition("  ")
        path = folder / name
        is_inside = not Path(name).anchor and ".." not in Path(name).parts
        if is_inside and path.is_file() and line == _line(name, path.read_bytes()):
            written[name] = line
    return written


def _line(name: str, content: bytes) -> str:
    return f"{hashlib.sha256(content).hexdigest()}  {name}"
