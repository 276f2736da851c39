"""What a visitor did stays, also when they act again before the page has answered."""

from urllib.parse import parse_qsl

import pytest

from rnnviz.app import PAGES
from rnnviz.pages.lesson.contents import CHAPTERS
from rnnviz.pages.lesson.page import build
from rnnviz.topics.gates.presets import MACHINES, network_keys
from rnnviz.topics.memory.examples import PRESETS
from rnnviz.ui.visit import Host, Visit
from tests.helpers import elements, text_of


class Tab:
    """`body` is the last answer. Patches are applied with no answer between them."""

    def __init__(self, path="", lang="en", **keys):
        self.page = next(page for page in PAGES if page.path == path)
        self.visit = Visit(host=Host(locale=lang, keys={k: str(v) for k, v in keys.items()}))
        self.send()

    def send(self, *patches):
        for patch in patches:
            self.visit.change(patch)
        self.body = self.page.draw(self.visit).body
        assert not self.visit.faults
        return self.visit.link

    def find(self, tag, name):
        return [part for part in elements(self.body, tag) if part.attributes.get("id") == name]

    def patches(self, label, within=None):
        buttons = elements(within or self.body, "button")
        return [button.attributes["set"] for button in buttons if label in text_of(button)]


@pytest.mark.parametrize("keys", [{"view": "gates"}, {"view": "learning", "part": "circuit"}])
def test_each_switch_forces_its_own_gate(keys):
    tab = Tab(cell="lstm", **keys)
    shut, opened, free = (
        tab.patches(tab.visit.t(f"force.{key}")) for key in ("shut", "open", "free")
    )
    link = tab.send(shut[-3], opened[-2], shut[-1], free[-1], {"unit": 2}, opened[-3])
    assert link.force == "1f_i1_0 1f_f1_1 1f_i2_1"


@pytest.mark.parametrize(
    ("swaps", "other"),
    [
        ([(1, "x"), (3, "y")], "x b y d"),
        ([(1, "x y"), (3, "z")], "x y b z d"),
        ([(2, "x y"), (2, "z")], "a z c d"),
        ([(2, ""), (4, "z")], "a c z"),
        ([(2, ""), (2, "z")], "a z c d"),
        ([(2, "x"), (2, "b"), (4, "y")], "a b c y"),
    ],
)
def test_replacements_add_up(swaps, other):
    patches = [patch for step, text in swaps for patch in ({"step": step}, {"swap": ["", text]})]
    assert Tab(view="change", text="a b c d").send(*patches).other == other


def test_units_are_switched_one_by_one():
    tab = Tab("write", model="names-rnn", view="units", off="1 2 3", unit=9)
    (add,) = tab.patches(tab.visit.t("units.switch_off", unit=""))
    first, second, _ = tab.patches("×")
    assert tab.send(first, add, second).off == "3 9"


def test_a_language_tab_keeps_what_was_just_typed():
    tab = Tab("real-text")
    (chinese,) = tab.patches(tab.visit.t("real.zh"), list(elements(tab.body, "div")))[:1]
    link = tab.send({"text": "你好"}, chinese)
    assert (link.language, link.text) == ("zh", "你好")


WORK = {"edits": "hh1f_1_h1_2", "tags": "1_NOUN", "descent": "2x1", "other": "we saw"}


@pytest.mark.parametrize("model", ["", "toy-en-rnn"])
def test_work_stays_until_the_tokens_or_the_model_are_others(model):
    tab = Tab(model=model, text="we fish", **WORK)
    for patch in [
        {"text": "we fish "},
        {"text": " we  fish"},
        {"model": "upload"},
        {"model": model},
    ]:
        assert WORK.items() <= dict(tab.send(patch)).items()
    link = tab.send({"model": "upload"}, {"model": "toy-en-birnn"})
    assert (link.edits, link.tags, link.descent) == ("", "", "")
    link = Tab(model=model, text="we fish", **WORK).send({"text": "we fished"})
    assert (link.edits, link.tags, link.descent, link.other) == (WORK["edits"], "", "", "")


@pytest.mark.parametrize("keys", [*map(network_keys, MACHINES), *PRESETS.values()])
def test_all_that_a_preset_sets_is_in_sight(keys):
    tab = Tab()
    tab.send(keys)
    link = tab.send(*tab.patches("×", tab.find("div", "in-force")))
    assert link.params().keys() <= {"v", "cell", "layers", "hidden", "bi", "memory"}


def test_a_typed_weight_adds_no_row_above_its_box():
    tab = Tab(view="weights")
    assert tab.send({"edit": ["hh1f_1_h1", "2"]}).edits
    assert not tab.find("div", "in-force")
    tab.send({"view": "network"})
    assert tab.find("div", "in-force")


def test_an_example_is_read_as_its_caption_says():
    tab = Tab()
    tab.send(network_keys("counter"), {"text": "I saw the saw."})
    assert tab.visit.link.pieces != ["I", "saw", "the", "saw", "."]
    assert tab.send(*tab.patches("I saw the saw.")).pieces == ["I", "saw", "the", "saw", "."]
    assert tab.visit.t("explore.gloss_4") in text_of(tab.find("div", "sentence"))


@pytest.mark.parametrize("lang", ["en", "zh"])
@pytest.mark.parametrize("number", range(1, len(CHAPTERS) + 1))
def test_an_answer_stands_only_beside_its_own_figure(number, lang):
    def shows_answer():
        return any(p.attributes.get("class") == "answered" for p in elements(tab.body, "p"))

    tab = Tab("lesson", lang, chapter=number)
    chapter = build(tab.visit.t, tab.visit.link)
    answered = tab.send({"guess": 1})
    assert shows_answer()
    back = {"restore": {"path": "lesson", "keys": {"chapter": str(number)}}}
    for way in (back, {"go": f"./lesson?chapter={number}"}):
        tab.send(way)
        if chapter.any_step and chapter.reveal.keys() == {"step"}:  # the same figure
            continue
        assert not shows_answer()
        assert tab.send(*tab.patches(tab.visit.t("lesson.reveal"))) == answered
        assert shows_answer()


class Student(Tab):
    """A tab on the Challenges, whose browser keeps entries in `storage`."""

    def __init__(self, storage, **keys):
        self.storage = storage
        super().__init__("challenges", **keys)

    def send(self, *patches):
        super().send(*patches)
        (article,) = elements(self.body, "article")
        self.storage |= article.attributes["spec"]["unsaved"]
        return super().send({"stored": dict(self.storage)})


ONE, TWO = "hh1f_1_h1_1", "hh1f_1_h1_2"


def typed(value):
    return {"edit": ["hh1f_1_h1", value]}


def test_tabs_add_to_one_homework():
    storage = {}
    first, second = Student(storage, challenge=1), Student(storage, challenge=2)
    first.send(typed("1"))
    second.send(typed("2"))
    for link in (first.send(), second.send(), Student(storage).send()):
        assert (link.count, link.latch) == (ONE, TWO)
    reloaded = Student(storage, **dict(parse_qsl(first.visit.link.query())))
    assert not reloaded.send({"clear": 1}).count
    assert storage == {"count": "", "latch": TWO}


@pytest.mark.parametrize("own", [{}, {"count": ONE, "latch": ONE}, {"count": TWO, "latch": ONE}])
def test_a_link_shows_only_its_weights_and_changes_none_of_the_readers(own):
    storage = dict(own)
    tab = Student(storage, count=TWO)
    assert (tab.visit.link.count, tab.visit.link.latch) == (TWO, "")
    tab.send(typed("3"), {"challenge": 2}, typed("4"), {"clear": 1})
    assert tab.find("div", "not-own") and storage == own
    assert own.items() <= dict(tab.send({"show_own": 1})).items()
    assert not tab.find("div", "not-own") and storage == own


def test_work_that_goes_on_after_back_is_kept():
    storage = {}
    tab = Student(storage)
    earlier = tab.send(typed("1")).params()
    tab.send(typed("2"), {"challenge": 2}, typed("2"))
    tab.send({"restore": {"path": "challenges", "keys": earlier}})
    assert (tab.visit.link.count, tab.visit.link.latch) == (ONE, "")
    assert "earlier weights" in text_of(tab.find("div", "not-own"))
    assert storage == {"count": TWO, "latch": TWO}
    link = tab.send({"edit": ["b1f_1_h1", "3"]})
    assert storage == {"count": f"{ONE} b1f_1_h1_3", "latch": TWO}
    assert storage.items() <= dict(link).items() and not tab.find("div", "not-own")


def test_a_link_can_be_taken_as_ones_own():
    storage = {"count": ONE, "latch": ONE}
    link = Student(storage, count=TWO).send({"adopt": 1})
    assert storage == {"count": TWO, "latch": ONE} == {"count": link.count, "latch": link.latch}


@pytest.mark.parametrize("report", [None, [1], {"count": 1}, {"count": "x", "1": "²", "lang": "q"}])
@pytest.mark.parametrize("path", ["challenges", "lesson"])
def test_damaged_storage_is_passed_over(path, report):
    assert Tab(path).send({"stored": report}).params() == {"v": "1"}
