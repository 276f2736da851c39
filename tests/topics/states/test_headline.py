"""The first screen: its words, the marks in its diagram, and its starts."""

from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pytest
import torch

from rnnviz.pages.explore.heading import sentence as sentence_row
from rnnviz.scene.settings import Settings
from rnnviz.topics.states import network_view
from rnnviz.topics.states.headline import headline
from rnnviz.topics.tagging.task import grammar
from rnnviz.ui.tags import tag_name
from rnnviz.words import LANGUAGES, Words, templates
from tests.helpers import (
    charts,
    close,
    elements,
    numbers,
    pytorch_output,
    says,
    scene,
    text_of,
    verdicts,
)
from tests.topics.claims import (
    links,
)


def claim(found):
    return text_of(headline(found).children[0])


def diagram_spec(found):
    (diagram,) = elements(network_view.view(found), "rv-diagram")
    return diagram.attributes["spec"]


@pytest.mark.parametrize(
    ("keys", "claimed", "steps", "above"),
    [
        ({}, "differs", (2, 3), "other_state"),
        ({"memory": 0}, "no_memory", (2, 3), "same_state"),
        ({"memory": 0, "cell": "gru"}, "differs", (2, 3), "other_state"),
        ({"text": "a b a a"}, "differs", (0, 2), "other_state"),
        ({"act": "relu", "hidden": 1, "edits": "b1f_1_h1_-99"}, "same", (2, 3), "same_state"),
        ({"model": "toy-zh-feedforward"}, "no_memory", (2, 3), "same_state"),
        ({"model": "en-rnn", "text": "the cat ate the fish"}, "tagged_alike", (0, 3), "same_tag"),
    ],
)
def test_the_words_and_the_marks_agree(keys, claimed, steps, above):
    found = scene(**keys)
    assert verdicts(headline(found)) == [claimed] and not numbers(claim(found))
    repeat = diagram_spec(found)["repeat"]
    assert repeat["steps"] == steps and repeat["above"] == found.t(f"headline.{above}")


@pytest.mark.parametrize(("text", "times"), [("a b a", "twice"), ("a b a a", "often")])
def test_the_words_count_the_token_and_name_the_cause(text, times):
    found = scene(text=text)
    values = {"times": found.t(f"headline.{times}"), "cause": found.t("headline.remembers")}
    assert says(headline(found), "headline.differs", token="a", **values)


def test_nothing_is_marked_without_a_repeat_that_the_model_knows():
    assert diagram_spec(scene(text="a b c"))["repeat"] is None
    assert diagram_spec(scene(model="toy-en-rnn", text="zebra zebra"))["repeat"] is None
    assert verdicts(headline(scene(text="a b c"))) == ["context"]
    assert verdicts(headline(scene(text="a b c", step=1))) == ["no_context"]


def test_only_the_examples_have_glosses_and_one_for_each_token():
    glossed = [key.removeprefix("gloss.") for key in templates("en") if key.startswith("gloss.")]
    assert len(glossed) == 4
    for sentence in glossed:
        text = sentence.replace(" ", "")
        assert len(diagram_spec(scene(text=text))["glosses"]) == len(text)
        assert diagram_spec(scene("zh", text=text))["glosses"] is None
    assert diagram_spec(scene(split="spaces"))["glosses"] is None
    assert diagram_spec(scene(text="我在画"))["glosses"] is None


@pytest.mark.parametrize("lang", LANGUAGES)
def test_the_trained_start_tells_a_verb_from_a_noun_in_a_sentence_that_is_new_to_it(lang):
    t = Words(lang)
    (trained,) = elements(sentence_row(t, Settings(memory=0, view="weights"), None), "a")
    found = scene(lang, **dict(parse_qsl(urlsplit(trained.attributes["href"]).query)))
    a, b = diagram_spec(found)["repeat"]["steps"]
    assert (found.trace.tags[a], found.trace.tags[b]) == ("VERB", "NOUN")
    said = [text_of(part) for part in elements(headline(found), "strong")]
    assert said[:2] == [tag_name(t, "VERB"), tag_name(t, "NOUN")]
    seen = {sentence.tokens for sentence in grammar(lang).corpus.training}
    assert tuple(found.trace.tokens) not in seen


def test_the_headline_holds_for_pytorchs_states():
    for keys in links(60):
        found = scene(**keys)
        tokens = found.trace.tokens
        sentence = text_of(headline(found))
        output = found.trace.output if keys["memory"] != 1 else pytorch_output(**keys)
        (claimed,) = verdicts(headline(found))
        if claimed in ("differs", "same", "no_memory"):
            a, b, said, baseline = numbers(sentence)[:4]
            assert tokens[int(a) - 1] == tokens[int(b) - 1] and baseline == 0
            apart = (output[int(a) - 1] - output[int(b) - 1]).norm()
        else:
            said = numbers(sentence)[0]
            alone = found.model.rnn(found.trace.inputs[[found.at.step]])[0][0].detach()
            apart = (output[found.at.step] - alone).norm()
        assert said == pytest.approx(float(apart), rel=0.01, abs=5e-4)
        assert (said > 0) == (claimed in ("differs", "context"))
        if keys["memory"] == 0 and keys["cell"] == "rnn":
            assert said == 0


def test_the_headline_has_pytorchs_distance():
    output = pytorch_output(layers=2, bi=1)
    sentence = text_of(headline(scene(layers=2, bi=1)))
    close(numbers(sentence), [3, 4, (output[2] - output[3]).norm(), 0], 5e-4)


@pytest.mark.parametrize("keys", [{}, {"cell": "lstm", "layers": 2, "bi": 1}, {"cell": "gru"}])
def test_the_baseline_is_pytorchs_module_on_each_token_alone(keys):
    found = scene(**keys)
    baseline = diagram_spec(found)["beside"]
    alone = torch.cat([found.model.rnn(x[None])[0].detach() for x in found.trace.inputs])
    close(np.concatenate(baseline["numbers"][-1], axis=1), alone)
    assert not baseline["carries"]
    assert baseline["repeat"]["above"] == found.t("headline.same_state")


@pytest.mark.parametrize(
    ("keys", "has_baseline", "has_heatmap"),
    [
        ({"text": "a b c"}, True, False),
        ({"hidden": 64}, True, True),
        ({"text": "a b " * 20}, False, True),
        ({"model": "toy-zh-feedforward"}, False, True),
    ],
)
def test_a_heatmap_shows_what_two_diagrams_cannot(keys, has_baseline, has_heatmap):
    found = scene(**keys)
    assert bool(diagram_spec(found)["beside"]) == has_baseline
    assert bool(charts(network_view.view(found))) == has_heatmap
