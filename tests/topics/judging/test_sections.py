import pytest

from rnnviz.topics.judging.own_data import OwnJudged
from rnnviz.topics.judging.task import reviews
from rnnviz.topics.tasks import Training
from rnnviz.training.run import Run
from rnnviz.ui.markup import percent, to_json
from rnnviz.words import Words
from tests.helpers import elements, text_of, verdicts
from tests.runs import drawn, shares_runs, trained
from tests.topics.claims import point_of


def pasted(text):
    own = OwnJudged()
    own.paste(text)
    return own


@shares_runs
@pytest.mark.parametrize("lang", ["en", "zh"])
def test_the_page_states_the_runs_own_numbers(lang):
    run = trained(task="judge", data="en")
    content = drawn(run, lang)
    scores = [last.evaluation.score for last in run.latest().values()]
    for share in (*scores, run.task.ceiling(run.specs["bag"])):
        assert percent(share, 1) in point_of(content)
    tables = [
        each for each in elements(content, "table") if "confusion" in each.attributes["class"]
    ]
    cells = [text_of([cell]) for cell in elements(tables, "td")]
    matrices = [last.evaluation.confusion for last in run.latest().values()]
    assert cells == [str(count) for matrix in matrices for row in matrix for count in row]


@shares_runs
@pytest.mark.parametrize("text", ["good", "<b>Good</b> 😀 $x$", "very bad " * 100, " ", "a " * 300])
def test_any_sentence_is_judged_or_refused(text):
    content = drawn(trained(task="judge", data="en"), text=text)
    is_drawn = "verdict" in [figure.attributes["id"] for figure in elements(content, "figure")]
    assert is_drawn == (text not in (" ", "a " * 300))
    assert ("alert" in to_json(content)) != is_drawn


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_the_template_reads_back_as_the_grammars_sentences(lang):
    own = OwnJudged()
    own.upload("reviews.csv", OwnJudged().template(lang))
    assert own.task.sentences == reviews(lang).sentences[::3] and not own.skipped.lines


def test_a_choice_of_columns_lasts_and_a_refusal_keeps_the_data():
    text = "text,label,topic\n" + "".join(f"w{n} a,{n % 2},t{n % 3}\n" for n in range(12))
    own = pasted(text)
    own.choose_column("label", "2")
    own.paste(text + "more,0,t0")
    assert own.task.classes == ["t0", "t1", "t2"] and own.values()["label_column"] == 2
    task = own.task
    own.choose_column("text", "2")
    assert own.fault.key == "same_judged_column" and own.task is task
    own.choose_for_table("table_separator", "0")
    assert own.fault.key == "no_label_column" and own.reading(Words()) and own.task is task


@pytest.mark.parametrize("text", ["text,label\na,x\nb,y", "a,x\nb,y\nc,z\nd,x\ne e,y\nf,z"])
def test_tiny_data_trains_and_says_that_it_shows_nothing(text):
    run = Run(Training(task="judge", data="own", steps=10), pasted(text).task)
    assert "Does order help?" in text_of(drawn(run)) and not verdicts(drawn(run))
    content = drawn(run.complete())
    assert verdicts(content) in (["no_better"], ["bag_suffices"], ["ahead"])
    assert Words()("judge.few", count=len(run.task.held_out)) in point_of(content)
