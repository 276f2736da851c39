"""The links in tests/formats are what users hold. They are never edited."""

import json
from urllib.parse import parse_qsl

import pytest

import rnnviz
from rnnviz.pages.write.page import view
from rnnviz.scene.source import Source
from rnnviz.topics.language.views.draft import Draft
from rnnviz.topics.language.views.settings import Write
from rnnviz.ui.cache import PLAIN
from rnnviz.words import Words
from tests.helpers import ROOT, elements

FORMATS = ROOT / "tests" / "formats"
RELEASED = json.loads((FORMATS / "v1-write.json").read_text("utf-8"))


def test_the_defaults_are_frozen():
    assert RELEASED["defaults"].items() <= dict(Write()).items()


@pytest.mark.parametrize(("query", "text"), RELEASED["links"].items())
def test_a_link_writes_its_text(query, text):
    link, refused = Write().changed(dict(parse_qsl(query)))
    draft = Draft(Words("en"), link, Source(rnnviz.load(FORMATS / RELEASED["model"])), PLAIN)
    assert not refused and list(elements(view(draft).body, "p"))
    assert link.text + draft.added.text == text
