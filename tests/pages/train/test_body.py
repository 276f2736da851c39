"""What Train shows of each task, before and after training."""

import pytest

from rnnviz.topics.tasks import TASKS
from rnnviz.training.task import Task
from tests.helpers import elements
from tests.runs import drawn, planned, shares_runs, trained


def charts(content):
    return [figure.attributes["id"] for figure in elements(content, "figure")]


@shares_runs
@pytest.mark.parametrize("lang", ["en", "zh"])
def test_tagging_and_remembering_have_sections_of_their_own(lang):
    tagging = drawn(trained(task="zh", steps=20), lang)
    assert charts(tagging) == ["score", "apart", "states", "accuracy", "loss", "norms"]
    recall = drawn(trained(task="recall", steps=10, delay=4), lang)
    assert charts(recall) == ["recall", "gradient", "norms"]


@pytest.mark.parametrize("task", [name for name, entry in TASKS.items() if entry.built_in])
def test_a_task_has_pictures_before_its_first_results(task, monkeypatch):
    monkeypatch.setattr(Task, "losses", None)
    run = planned(task=task, hidden=4)
    assert charts(drawn(run)) and charts(drawn(run, "zh"))
