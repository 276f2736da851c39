"""What the chapters that run the models of parity and lookup say of them."""

import pytest
import torch

from rnnviz.data.model_files import shipped
from rnnviz.pages.lesson.contents import CHAPTER_NAMES, Lesson, prose
from rnnviz.pages.lesson.page import build
from rnnviz.pages.lesson.writers import TEXT, writer_name
from rnnviz.topics.language.prediction import Predictor
from rnnviz.topics.modern.networks import shipped_model
from rnnviz.topics.modern.tasks import Lookup, Parity
from rnnviz.words import Words
from tests.helpers import chains, charts, text_of

LAST = len(CHAPTER_NAMES)


@pytest.mark.parametrize(
    ("length", "step"), [(2, 1), (2, 9), (4, 2), *((12, n) for n in (1, 6, 11))]
)
def test_the_transformer_looks_at_the_pair_that_is_asked_for_and_gives_its_value(length, step):
    found = build(Words(), Lesson(chapter=16, length=length, step=step))
    *pairs, question = found.onward[0].text.split()
    asked = min(step, length - 1) - 1
    assert len(pairs) == length - 1 and question == pairs[asked][0] + "?"
    _, attending = chains(found.figure)
    shares = [int(node["text"]) for node in attending["nodes"] if node["at"][0] == "state"]
    assert len(shares) == length and shares[asked] > 90 and abs(sum(shares) - 100) <= 2
    assert f"“{question}” gets the answer {pairs[asked][1]}" in text_of(found.figure)


@pytest.mark.parametrize("lang", ["zh", "en"])
def test_the_lstm_is_said_to_keep_the_numbers_that_it_holds_when_it_writes(lang):
    facts = build(Words(lang), Lesson(chapter=16)).facts
    writer = Predictor(shipped(writer_name(lang)))
    for length in ("short", "long"):
        states = writer.after_prompt(TEXT[lang][: facts[length]]).states
        held = sum(part.numel() for state in states for part in state.values())
        assert facts[f"carried_{length}"] == f"{held:,}"


@pytest.mark.parametrize("lang", ["zh", "en"])
def test_the_last_chapter_hides_its_answer_and_then_shows_that_none_wins_both(lang):
    t = Words(lang)
    before = build(t, Lesson(chapter=LAST))
    gru, *_, transformer, _ = charts(before.figure)["parity"]["data"]
    assert min(*gru["y"], *transformer["y"]) > 0.9

    after = build(t, Lesson(chapter=LAST, **before.reveal))
    parity, lookup = (figure["data"][:5] for figure in charts(after.figure).values())
    for lines, hardest, winners in [
        (parity, 128, ["gru", "signed"]),
        (lookup, 24, ["linear", "transformer"]),
    ]:
        assert {line["x"][-1] for line in lines} == {hardest}
        assert [line["legendgroup"] for line in lines if line["y"][-1] > 0.6] == winners
    assert before.answer == after.answer == 1
    assert prose(lang)[-1].summary and not prose(lang)[15].summary


@torch.no_grad()
def test_the_last_chapters_numbers_are_the_shipped_models():
    facts = build(Words(), Lesson(chapter=LAST)).facts
    assert len(Lookup.difficulties) == len(Parity.difficulties)
    bits = Parity().held_out.inputs
    for network in Parity.network_names():
        model = shipped_model("parity", network)
        right = model(model.embed(bits))[-1].argmax(-1) == bits.sum((0, 2)) % 2
        assert facts[f"parity_{network}"] == f"{right.double().mean():.1%}"
