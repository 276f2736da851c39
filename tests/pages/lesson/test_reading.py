"""Every chapter's prose, and what chapters 1 to 8 say of their figures.

tests/bridge/test_script.py runs their PyTorch.
"""

import json
from urllib.parse import parse_qsl

import numpy as np
import pytest

from rnnviz.data.migrations import lesson_example
from rnnviz.pages.lesson.contents import CHAPTER_NAMES, Lesson, prose
from rnnviz.pages.lesson.page import build, page
from rnnviz.ui.markup import flatten
from rnnviz.ui.visit import Visit
from rnnviz.words import Words
from tests.helpers import (
    ROOT,
    charts,
    close,
    elements,
    numbers,
    pytorch_output,
    scene,
    text_of,
)


def chapter(number, lang="zh", **keys):
    return build(Words(lang), Lesson(chapter=number, **keys))


def answered(number, lang):
    """The chapter once the reader has guessed."""
    return chapter(number, lang, **chapter(number, lang).reveal)


def before_and_after_a_guess(number, lang):
    """The text of the whole page."""
    visit = Visit(link=Lesson(lang=lang, chapter=number))
    before = text_of(page(visit).body)
    visit.change({"guess": 1})
    return before, text_of(page(visit).body)


def tags(number, example):
    return chapter(number, "en", example=example).scene.trace.tags


def fact(number, name):
    """A number in a chapter's prose."""
    return numbers(chapter(number).facts[name])[0]


def row_numbers(row):
    return numbers(" ".join(text_of(cell) for cell in row.children[1:]))


@pytest.mark.parametrize("lang", ["zh", "en"])
def test_the_computed_answers_are_the_ones_that_the_prose_explains(lang):
    assert [chapter(number, lang).answer for number in range(1, 9)] == [2, 2, 1, 2, 3, 2, 2, 2]


@pytest.mark.parametrize("lang", ["zh", "en"])
@pytest.mark.parametrize("number", range(1, len(CHAPTER_NAMES) + 1))
def test_no_blank_or_mark_is_left_in_the_prose(number, lang):
    before, after = before_and_after_a_guess(number, lang)
    look_up = Words(lang)("lesson.look_up")  # which comes with the answer
    assert look_up in after and look_up not in before
    assert not any(raw in before + after for raw in ("**", "$", "{", "`"))
    if number > 8:  # the earlier ones offer their Chinese sentences in English too
        has_chinese = any("一" <= character <= "鿿" for character in after)
        assert has_chinese == (lang == "zh")


def test_every_chapters_files_are_in_the_contents():
    for folder in ("chapters", "prose/en", "prose/zh"):
        files = (ROOT / "rnnviz/pages/lesson" / folder).glob("[!_]*.*")
        assert {file.stem for file in files} == set(CHAPTER_NAMES)


def test_both_languages_have_the_same_parts():
    for chinese, english in zip(prose("zh"), prose("en"), strict=True):
        assert chinese.model_fields_set == english.model_fields_set
        assert len(chinese.options) == len(english.options)


def test_1_a_token_picks_its_row_and_always_gives_one_vector():
    found = chapter(1, example=2)
    module = found.scene.model.rnn
    rows = module.weight_ih_l0.T[[0, 1, 3, 3]]
    close(found.scene.trace.output, (rows + module.bias_ih_l0).tanh())
    assert found.facts["apart"] == "0"


def test_2_feedforward_has_one_tag_for_a_word_and_is_near_its_ceiling():
    looking, painting, read_a_book, book_a_room = (tags(2, example) for example in (5, 2, 3, 4))
    assert looking[3] == painting[2] == painting[3]
    assert read_a_book[3] == book_a_room[1]
    assert fact(2, "ceiling") - 5 < fact(2, "score") <= fact(2, "ceiling")


def test_3_the_same_weights_read_any_length_from_a_zero_state():
    once = chapter(3, example=1).scene
    twice = chapter(3, example=2).scene
    assert twice.trace.output[:4].equal(once.trace.output)
    assert once.settings.fold
    assert chapter(3).facts == {"once": 45, "twice": 45, "double": 90, "sentence": "我在画画"}


def test_4_the_lines_on_the_page_give_the_numbers_on_the_page():
    found = chapter(4, step=1)
    code = "\n".join(map(text_of, elements(found.more, "pre")))
    code = code.replace("torch.set_default_dtype(torch.float64)", "")  # it would outlast the test
    names = {}
    exec(code, names)
    output = names["output"]
    close(output, pytorch_output(), 1e-5)
    rows = [row_numbers(row) for row in elements(found.figure, "tr")]
    close(rows[-1], output[0], 1e-4)
    assert rows[2] == [0] * 5
    close(numbers(found.facts["apart"])[0], (output[2] - output[3]).norm(), 1e-3)


def test_5_the_rnn_tags_by_what_came_before():
    looking, painting, read_a_book, book_a_room = (tags(5, example) for example in (5, 2, 3, 4))
    assert looking[3] == "NOUN"
    assert painting[2:] == ["VERB", "NOUN"]
    assert read_a_book[3] == "NOUN"
    assert book_a_room[1] == "VERB"
    assert fact(5, "baseline") < fact(5, "score") <= fact(5, "ceiling") < 100


@pytest.mark.parametrize("lang", ["zh", "en"])
@pytest.mark.parametrize("number", [2, 5])
def test_the_tag_and_the_score_that_are_asked_for_wait_for_the_guess(number, lang):
    before, after = chapter(number, lang), answered(number, lang)
    spans = elements(before.figure, "span")
    tags = [span for span in spans if "answer" in span.attributes.get("class", "").split()]
    assert text_of(tags[-1]) == "?"
    assert before.facts["score"] not in text_of(before.figure)
    assert "≠" not in "".join(map(text_of, spans))
    assert after.facts["score"] in text_of(after.figure)
    assert "?" not in text_of(after.figure)


def test_6_one_layer_is_the_plain_rnn_and_depth_sees_no_further():
    assert chapter(6, layers=1).scene.trace.output.equal(scene().trace.output)
    deep = chapter(6, layers=3).scene.trace
    assert deep.output.equal(deep["h"][-1, 0])
    assert deep.output[:2].equal(scene(text="我在", layers=3).trace.output)
    assert chapter(6).facts == {"apart": "0", "two": 100, "three": 155}


def test_7_only_the_bidirectional_one_uses_the_words_after():
    assert [tags(7, example)[0] for example in (5, 2, 3, 4)] == ["NOUN", "VERB", "NOUN", "VERB"]
    assert chapter(7).facts["rnn_1"] == chapter(7).facts["rnn_2"]


@pytest.mark.parametrize("lang", ["zh", "en"])
def test_8_the_answer_shows_a_longer_sequence_that_the_gates_still_hold(lang):
    for found, delay in ((chapter(8, lang), 20), (answered(8, lang), 100)):
        rnn, gru, lstm = (line["y"] for line in charts(found.figure)["trained-cells"]["data"])
        assert len(rnn) == delay + 1
        assert min(gru[-1], lstm[-1]) > 1
    assert np.isnan(rnn[-1]) and np.nanmin(rnn) < 1e-14  # it ends in rounding
    assert (found.facts["trained"], found.facts["longer"]) == (20, 100)
    assert found.facts["gru"] == found.facts["lstm"] == "100%"


@pytest.mark.parametrize("lang", ["zh", "en"])
def test_8_a_strong_w_hh_makes_a_change_last_far_longer(lang):
    def share_left(memory):
        (line,) = charts(chapter(8, lang, memory=memory).more)["fading"]["data"]
        return np.nan_to_num(line["y"][-1]) / line["y"][0]

    assert share_left(0) == 0 < share_left(0.5) < 1e-6
    assert share_left(2) > 0.1


@pytest.mark.parametrize("number", [1, 2, 3, 5, 6, 7, 8])
def test_each_lesson_teaches_on_its_own_language(number):
    for shown in (chapter, answered):
        assert shown(number, "en").scene.settings.text.isascii()
        assert not shown(number, "zh").scene.settings.text.isascii()
    offered = "".join(map(text_of, elements(chapter(number, "en").figure, "button")))
    for text in before_and_after_a_guess(number, "en"):
        assert text.count("画") == offered.count("画")


def test_the_worked_example_is_glossed_in_english():
    (diagram,) = elements(chapter(4, "en").figure, "rv-diagram")
    assert diagram.attributes["spec"]["tokens"] == list("我在画画")
    assert diagram.attributes["spec"]["glosses"] == ["I", "am", "painting", "a picture"]


def test_a_released_link_opens_on_the_sentence_that_it_showed():
    released = json.loads((ROOT / "tests/formats/v1-lesson.json").read_text("utf-8"))
    for query, showed in released.items():
        link, refused = Lesson().changed(dict(parse_qsl(query)))
        found = build(Words(link.lang), link).scene
        shows = {"text": found.settings.text, "model": found.settings.model}
        assert shows | {"step": found.state()["step"]} == showed, query
        assert not refused


@pytest.mark.parametrize("lang", ["zh", "en"])
def test_the_chinese_pair_has_the_same_numbers_for_every_reader(lang):
    texts = [chapter(7, lang, example=example).scene.settings.text for example in (5, 2)]
    assert texts == ["画很美", "画一只猫"]


@pytest.mark.parametrize("lang", ["zh", "en"])
@pytest.mark.parametrize("example", [1, 2, 3, 4, 5])
def test_the_sentence_on_show_is_the_chosen_one_of_the_buttons(lang, example):
    found = chapter(2, lang, example=example)
    chosen = {"example": lesson_example(example, Words(lang).examples)}
    buttons = elements(found.figure, "button")
    labels = [text_of(button) for button in buttons if button.attributes["set"] == chosen]
    assert labels == [found.scene.settings.text]


@pytest.mark.parametrize("number", [2, 5, 7])
@pytest.mark.parametrize("example", [2, 4])  # each language's second sentence
def test_every_score_in_the_prose_is_in_the_answers_figure(number, example):
    found = chapter(number, "en", example=example)
    figure = text_of([found.figure, found.more])
    assert found.facts["score"] in figure and found.facts["ceiling"] in figure


@pytest.mark.parametrize("lang", ["zh", "en"])
def test_answering_keeps_what_the_figure_is_about(lang):
    assert answered(3, lang).scene.settings.fold
    assert len(answered(3, lang).scene.trace.tokens) == 8
    for number in (2, 5, 7):
        assert elements(flatten(answered(number, lang).figure), "s"), "no wrong tag is in sight"
