"""Every task keeps its own settings and its finished run, and shows the data that really ran."""

from urllib.parse import parse_qsl, urlsplit

import pytest

from rnnviz.pages.train.page import page
from rnnviz.sources import named
from rnnviz.topics.tasks import TASKS, Training
from rnnviz.training.pool import POOL
from rnnviz.training.state import TrainState
from rnnviz.ui.visit import Host, Visit
from tests.helpers import elements, text_of, uses, verdicts
from tests.runs import after, run_at_once

SMALL = {"steps": "1", "hidden": "2", "delay": "1"}
WORDS = ["one", "two", "three", "four", "five", "six", "seven", "eight"]
PASTED = {
    "own": "\n".join(f"{word}/X it/Y" for word in WORDS),
    "judge": "text,label\n" + "\n".join(f"{word} stars,{len(word) > 3}" for word in WORDS),
    "next": "the quick brown fox jumps over the lazy dog. " * 20,
    "forecast": "x\n" + "\n".join(str(step % 7) for step in range(100)),
}
BUILT_IN = [name for name, listing in TASKS.items() if listing.built_in]
WITH_A_FORM = [name for name, listing in TASKS.items() if listing.own]
WITH_A_CHOICE = [name for name, listing in TASKS.items() if listing.has_choice]
EXPERIMENTS = [name for name, listing in TASKS.items() if listing.compares]
START = {"start": 1}


@pytest.fixture(autouse=True)
def _no_workers(monkeypatch):
    monkeypatch.setattr(POOL, "warm", lambda: None)
    monkeypatch.setattr(POOL, "submit", run_at_once)


def opened(task, *, own=False):
    visit = Visit(host=Host(keys={"task": task, **SMALL}))
    after(visit)
    if own or task not in BUILT_IN:
        after(visit, {"data": "own"}, {"pasted": PASTED[task]})
    return visit


def shown(visit):
    return visit.state(TrainState).shown(visit.link.task)


def explore_links(content):
    addresses = [urlsplit(link.attributes.get("href", "")) for link in elements(content, "a")]
    return [dict(parse_qsl(address.query)) for address in addresses if address.path == "./"]


@pytest.mark.parametrize("task", TASKS)
def test_a_finished_run_stays_until_another_has_finished(task, monkeypatch):
    visit = opened(task)
    links = explore_links(after(visit, START))
    finished = shown(visit)
    monkeypatch.setattr(POOL, "submit", lambda job: None)
    for seed, ending in enumerate(["stopped", "lost", "replaced", "abandoned"], 1):
        after(visit, {"seed": seed})
        visit.change(START)
        newer = shown(visit)
        visit.change(START)
        assert shown(visit) is newer and newer.active
        assert named.resolve(visit, links[0]["model"]).identity[0] is finished.identity
        newer.end(ending)
        content = after(visit)
        assert shown(visit) is finished and explore_links(content) == links
        assert uses(content, f"train.{ending}") and "stale" in verdicts(content)
        after(visit, {"unfinished": 1})
        assert shown(visit) is newer
    monkeypatch.setattr(POOL, "submit", run_at_once)
    after(visit, START)
    assert [run.recipe.seed for run in visit.state(TrainState).runs_of(task)] == [4]


@pytest.mark.parametrize("task", WITH_A_CHOICE)
def test_results_outlast_every_change_of_data(task):
    visit = opened(task)
    links, made_with = explore_links(after(visit, START)), visit.link.data
    changes = [{"data": name} for name in TASKS[task].data_names if name != made_with]
    changes += [{"pasted": PASTED[task]}] if task in PASTED else []
    changes += [{"data": made_with, "period": 9}] if TASKS[task].data_keys else []
    for change in changes:
        content = after(visit, change)
        assert explore_links(content) == links and "stale" in verdicts(content)
        assert visit.t(f"{task}.data_{made_with}") + "” ·" in text_of(content)


@pytest.mark.parametrize("task", EXPERIMENTS)
def test_choosing_an_experiment_returns_to_the_visitors_own_run(task):
    visit = opened(task)
    after(visit, START)
    run, link = shown(visit), visit.link
    after(visit, {"choose": task}, {"choose": "recall"}, {"choose": task})
    assert shown(visit) is run and visit.link == link


@pytest.mark.parametrize("task", TASKS)
def test_each_task_keeps_its_own_settings(task):
    visit = opened(task)
    for patch in ({"cell": "gru"}, {"truncate": 5}, {"steps": 120}):
        visit.change(patch)  # with no redraw in between
    left = visit.link
    for other in ("judge", "recall", "translate", "zh"):
        if TASKS[other].kind is not left.listing.kind:
            visit.change({"choose": other})
            assert visit.link.recipe == Training(task=other).recipe
    after(visit, {"choose": task})
    assert visit.link == left
    after(visit, {"defaults": 1})
    assert (visit.link.recipe, visit.link.data) == (Training(task=task).recipe, left.data)


def test_one_menu_offers_every_task():
    options = elements(after(opened("en")), "option")
    assert [option.attributes["value"] for option in options] == list(TASKS)


def test_the_taggers_share_their_settings_but_not_the_sentence_to_try():
    visit = opened("zh")
    after(visit, {"text": "画画"}, {"choose": "en"})
    assert (visit.link.task, visit.link.hidden, visit.link.text) == ("en", 2, "")


def test_an_unknown_choice_is_refused():
    visit = opened("zh")
    visit.change({"choose": "nothing"})
    assert [fault.key for fault in visit.faults] == ["value"] and visit.link.task == "zh"


def test_a_link_means_the_same_whatever_was_set_before():
    visit = opened("judge")
    after(visit, {"truncate": 5}, {"go": "./train?v=1&task=judge&layers=2"})
    assert visit.link.recipe == Training(task="judge", layers=2).recipe


@pytest.mark.parametrize("task", WITH_A_CHOICE)
def test_a_run_is_described_by_its_own_data(task):

    for own in (False, True) if task in PASTED else (False,):
        visit = opened(task, own=own)
        after(visit, START)
        run, listing = shown(visit), TASKS[task]
        texts = set()
        for data in listing.data_names:
            sections = listing.sections(visit.t, run, visit.link.replace(data=data))
            above = [sections.question(), sections.picture(), sections.verdict()]
            texts.add(text_of([*above, sections.results(), sections.details()]))
        assert len(texts) == 1


@pytest.mark.parametrize("task", WITH_A_FORM)
@pytest.mark.parametrize("nothing", ["", " \n"])
def test_an_emptied_box_leaves_no_data_but_a_file_stays(task, nothing):
    visit = opened(task, own=True)
    form = visit.state(TASKS[task].own)
    assert form.task is not None
    after(visit, {"pasted": nothing}, START)
    assert form.task is None and form.fault is None and shown(visit) is None
    form.paste("something")
    form.upload("mine.txt", PASTED[task].encode())
    after(visit, {"pasted": nothing})
    assert form.task is not None and form.file_name == "mine.txt"


@pytest.mark.parametrize("task", TASKS)
def test_explore_opens_on_the_text_that_was_typed(task):
    visit = opened(task)
    content = after(visit, START)
    has_box = any(box.attributes.get("bind") == "text" for box in elements(content, "input"))
    assert has_box == (task in ("zh", "en", "own", "judge", "translate", "parity", "lookup"))
    if has_box:
        visit.change({"text": "2 0 2"})
        assert {link["text"] for link in explore_links(page(visit).body)} == {"2 0 2"}
