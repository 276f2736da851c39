"""What the Train page says of two translators, and of a typed input."""

from urllib.parse import parse_qsl

import pytest

from rnnviz.topics.tasks import Training
from rnnviz.topics.translation.model import translate
from rnnviz.topics.translation.unrolled_pair import unrolled_pair
from rnnviz.words import Words
from tests.helpers import chains, charts, close, elements, numbers, text_of, verdicts
from tests.runs import drawn, planned, shares_runs, trained

pytestmark = shares_runs


@pytest.mark.parametrize("data", ["digits", "zh", "en"])
@pytest.mark.parametrize("lang", ["zh", "en"])
def test_both_networks_are_drawn_before_training(data, lang):
    run = planned(task="translate", data=data)
    content = drawn(run, lang)
    pairs = [each for each in chains(content) if each["label"]]
    assert len(pairs) == 2 and "alignment" in charts(content) and run.budget_used < 1


def test_the_page_shows_the_network_that_was_trained():
    run = trained(task="translate")
    content = drawn(run, text="90210", step=2)
    translation = translate(run.model("attention", 300), list("90210"))
    assert "It writes 01209: ✓ right" in text_of(content)
    assert verdicts(content) == ["clear"]
    close(charts(content)["alignment"]["data"][0]["z"].T, translation.weights)

    (sums,) = [t for t in elements(content, "table") if "attended" in t.attributes["class"]]
    _, *rows, total = [[text_of(cell) for cell in row.children] for row in elements(sums, "tr")]
    weights = translation.weights[1]
    assert [float(row[2]) for row in rows] == pytest.approx(weights, abs=5e-4)
    context = weights @ translation.encoder_states
    assert numbers(" ".join(total[2:])) == pytest.approx([1, *context[:2]], abs=5e-4)


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"text": "12x"}, "never read “x”"),
        ({"text": "1" * 25}, "the limit is 24"),
        ({"text": "1" * 24}, "only inputs of 4 to 12 characters"),
        ({"text": "123", "step": 200}, "Where output"),
    ],
)
def test_an_unusual_input_is_explained(keys, said):
    assert said in text_of(drawn(trained(task="translate"), **keys))


@pytest.mark.parametrize(
    ("keys", "instead"),
    [({"steps": 0}, "unclear"), ({"steps": 10, "rate": 100.0, "cell": "rnn"}, "diverged")],
)
def test_no_bottleneck_is_claimed_where_none_showed(keys, instead):
    assert verdicts(drawn(trained(task="translate", hidden=4, **keys))) == [instead]


def test_a_trained_models_name_holds_its_settings():
    settings, refused = Training().changed(dict(parse_qsl("task=translate&data=en&cell=rnn")))
    assert not refused and settings.recipe[:3] == ("rnn", 1, 32)
    name = settings.model_name("attention", 300)
    assert Training.from_model_name(name) == (settings, "attention")


def test_full_width_digits_are_digits():
    assert "It writes 01209" in text_of(drawn(trained(task="translate"), text="９０２１０"))


def test_a_decoder_with_attention_is_not_said_to_get_one_state_alone():
    translation = translate(trained(task="translate").model("attention", 300), list("2026"))
    (drawing,) = chains(unrolled_pair(Words("zh"), translation))
    (remark,) = [node["text"] for node in drawing["nodes"] if node["at"][0] == "remark"]
    assert "注意力" in remark and "只交接" not in remark
