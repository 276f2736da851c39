import random

import pytest
import torch

from rnnviz import views
from rnnviz.core.model import Model
from rnnviz.pages.explore.body import show
from rnnviz.scene.settings import Settings
from rnnviz.scene.source import Source
from rnnviz.sources.scenes import make_scene
from rnnviz.topics.states.headline import headline
from rnnviz.ui.cache import Runner
from rnnviz.ui.markup import flatten, say, to_json
from rnnviz.words import Words
from tests.helpers import (
    SENTENCES,
    charts,
    elements,
    scene,
    text_of,
)
from tests.topics.claims import (
    LONG,
    is_left_out,
)

NETWORKS = [
    {},
    {"text": "画", "hidden": 1},
    {
        "cell": "gru",
        "layers": 2,
        "bi": 1,
        "dir": "backward",
        "gate": "n",
        "step": 99,
        "unit": 99,
        "row": 99,
    },
    {
        "cell": "lstm",
        "memory": 0,
        "hidden": 20,
        "overlay": 1,
        "other": "你们在画画",
        "form": "module",
    },
    {"cell": "mingru", "layers": 2, "bi": 1, "layer": 2, "form": "module", "part": "shared"},
    {"act": "relu", "hidden": 1, "edits": "b1f_1_h1_-99"},
    {"text": LONG, "act": "relu", "memory": 2, "hidden": 64, "layers": 6},
    {"model": "toy-zh-feedforward"},
    {"model": "en-bilstm", "text": "Book a 😀 room"},
    {"model": "quatrains-lstm", "text": "明月 😀\n明"},
]


@pytest.mark.parametrize("view", views.VIEW_NAMES)
@pytest.mark.parametrize("keys", NETWORKS)
def test_every_view_draws_in_both_languages(view, keys):
    for lang in ("zh", "en"):
        content = flatten(show(scene(lang, view=view, **keys)))
        text, sent = text_of(content), to_json(content)
        assert not any(raw in text for raw in ("nan", "**", "$", "`"))
        assert ("alert" in sent) == (keys.get("text") == LONG)


@pytest.mark.parametrize(
    "case", [case for case in SENTENCES if case["tokens"]], ids=lambda case: case["why"]
)
def test_every_view_takes_awkward_sentences(case):
    for view in views.VIEW_NAMES:
        assert "alert" not in to_json(
            list(
                flatten(show(scene(view=view, cell="gru", text=case["text"], split=case["split"])))
            )
        )


def view_buttons(view, look):
    buttons = elements(show(scene(view=view)), "button")
    found = [button for button in buttons if button.attributes.get("class") == look]
    return {text_of(button): button.attributes["set"]["view"] for button in found}


@pytest.mark.parametrize("view", views.VIEW_NAMES)
def test_every_view_stands_under_one_of_the_same_eight_tabs(view):
    tabs = view_buttons(view, "tab")
    assert list(tabs) == [
        "Network",
        "States",
        "Gates",
        "Context",
        "Memory",
        "Learning",
        "Weights",
        "PyTorch",
    ]
    assert list(tabs.values()).count(view) == 1


def test_the_unit_finder_has_a_way_back_to_the_states():
    assert view_buttons("units", "plain end") == {"← States": "states"}


def test_tokens_and_compare_are_one_view_that_opens_at_either_part():
    tokens, compare = (text_of(views.open_view(scene(view=v))) for v in ("tokens", "compare"))
    assert tokens.startswith(text_of(say(Words(), "tokens.about_one_hot", size=3, width=3)))
    assert compare.startswith(text_of(headline(scene())))
    assert sorted(tokens + Words()("compare.inputs")) == sorted(compare)  # the title of a fold


def test_the_memory_tab_opens_the_same_view_whatever_came_before():
    opened = [view_buttons(view, "tab")["Memory"] for view in ("network", "fading", "network")]
    assert opened == ["influence", "fading", "influence"]


@pytest.mark.parametrize("view", ["compare", "influence", "change"])
def test_a_baseline_that_overflows_leaves_the_network(view):
    # Alone, b drives the unit out of range. After a, the memory holds it shut.
    found = scene(view=view, text="a b", other="a a", act="relu", hidden=1)
    weights = found.model.state_dict()
    weights["rnn.weight_ih_l0"] = torch.tensor([[1e30, 1e39]], dtype=torch.float64)
    weights["rnn.weight_hh_l0"] = torch.tensor([[-1e10]], dtype=torch.float64)
    t = found.t
    names = {
        "compare": t("compare.baseline"),
        "influence": t("memory.feedforward"),
        "change": t("change.first", network=t("compare.feedforward")),
    }
    content = show(make_scene(found.settings, found.t, Source(Model(found.spec, weights))))
    assert is_left_out(content, names[view])
    assert charts(content) and not any("feedforward" in name for name in charts(content))


@pytest.mark.parametrize("view", ["influence", "fading", "change"])
def test_a_sentence_that_was_shortened_still_has_its_comparisons(view):
    text = " ".join(f"w{n}" for n in range(80))
    found = scene(view=view, text=text, act="relu", hidden=32, memory=2)
    assert found.overflow and charts(show(found))


class Remembering(Runner):
    def __init__(self):
        self.kept = {}

    def remember(self, key, make, size):
        if key not in self.kept:
            self.kept[key] = make()
        return self.kept[key]


def test_a_view_depends_on_its_link_alone():
    rng = random.Random(0)
    options = {
        "view": list(views.VIEW_NAMES),
        "text": ["我在画画", "画很美"],
        "other": ["", "我看画"],
        "memory": [0, 0.5, 1, 2],
        "cell": ["rnn", "gru"],
        "bi": [0, 1],
        "step": [0, 1, 2],
        "overlay": [0, 1],
    }
    runner = Remembering()
    settings = Settings()
    for _ in range(40):
        key = rng.choice(list(options))
        settings = settings.replace(**{key: rng.choice(options[key])})
        for link in (settings, settings.replace(view=rng.choice(["states", "influence"]))):
            after_clicks = show(make_scene(link, Words("en"), runner=runner))
            fresh = show(make_scene(link, Words("en")))
            assert to_json(flatten(after_clicks)) == to_json(flatten(fresh))
