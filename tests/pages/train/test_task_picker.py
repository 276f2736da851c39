import pytest

from rnnviz.pages.train.task_picker import named_shape
from rnnviz.topics.tasks import Training
from rnnviz.words import Words


@pytest.mark.parametrize("task", ["recall", "clipping", "truncation"])
def test_a_task_that_answers_once_is_called_many_to_one(task):
    assert "Many to one" in str(named_shape(Words("en"), Training(task=task)))
