"""Python's list of what passes to and from the board is the scripts' list too."""

import re
from typing import is_typeddict

import pytest

from rnnviz.topics.backprop import diagram as backprop
from rnnviz.topics.language.views import tokens
from rnnviz.ui import board, chain, diagram
from rnnviz.ui.web_files import PACKAGE

WEB = PACKAGE / "ui" / "web"
ONLY_IN_PYTHON = {"Attributes", "HtmlAttributes"}  # the scripts pass HTML's attributes on unread
SHARED = {
    name: kind
    for module in (board, chain, diagram, backprop, tokens)
    for name, kind in vars(module).items()
    if is_typeddict(kind) and name not in ONLY_IN_PYTHON
}


def script_fields(name):
    """Each field of an interface in types.d.ts, and whether it is required."""
    source = (WEB / "types.d.ts").read_text("utf-8")
    interface = re.search(rf"^interface {name}(?: extends (\w+))? {{(.*?)^}}", source, re.M | re.S)
    assert interface, f"types.d.ts has no interface {name}"
    base, body = interface.groups()
    fields = script_fields(base) if base else {}
    for field, optional in re.findall(r"^  (\w+)(\??):", body, re.M):
        fields[field] = not optional
    return fields


@pytest.mark.parametrize("name", SHARED)
def test_the_scripts_have_the_same_fields(name):
    kind = SHARED[name]
    fields = {field: field in kind.__required_keys__ for field in kind.__annotations__}
    assert script_fields(name) == fields


def test_no_attribute_of_ours_hides_one_of_html():
    ours = board.BoardAttributes.__annotations__
    assert ours.keys().isdisjoint(board.HtmlAttributes.__annotations__)
