import pytest

from rnnviz.text.sentence import KNOWN_TAGS
from rnnviz.topics.modern.tasks import Parity
from rnnviz.words import templates


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_exactly_the_known_tags_have_a_name(lang):
    named = {key.removeprefix("tag.") for key in templates(lang) if key.startswith("tag.")}
    assert named == KNOWN_TAGS | set(Parity.classes)
