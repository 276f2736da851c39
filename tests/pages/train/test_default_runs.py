"""Train opens on stored runs. If one is stale, `make default-runs` writes them again."""

from itertools import islice
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pytest

from rnnviz.core.model import Model
from rnnviz.sources import named
from rnnviz.topics.tasks import TASKS, default_run_path, planned_default
from rnnviz.training.fit import fit
from rnnviz.training.pool import POOL
from rnnviz.training.stored import header_of, restore, store
from rnnviz.ui.visit import Host, Visit
from rnnviz.words import ASSETS
from tests.helpers import elements, text_of, verdicts
from tests.runs import after, planned, run_at_once, train

STORED = [(task, data) for task, listing in TASKS.items() for data in listing.built_in]


@pytest.fixture(autouse=True)
def no_training(monkeypatch):
    monkeypatch.setattr(POOL, "warm", lambda: None)
    monkeypatch.setattr(POOL, "submit", lambda job: pytest.fail("it trained"))


def opened(**keys):
    return Visit(host=Host(keys=keys))


def test_each_file_belongs_to_a_task():
    assert set((ASSETS / "runs").iterdir()) <= {default_run_path(*names) for names in STORED}


@pytest.mark.parametrize(("name", "data"), STORED)
def test_a_stored_run_is_what_its_task_would_train_today(name, data):
    path = default_run_path(name, data)
    if not path.exists():
        pytest.skip("it opens untrained")
    run = planned_default(name, data).settings.default_run()
    assert run is not None and run.is_finished, "the defaults have changed"
    task = run.task
    assert header_of(path)["data"] == task.fingerprint
    for network in task.networks:
        recipe, last = task.recipe_for(network, run.recipe), run.curve(network.name)[-1]
        spec = task.spec(network, recipe)
        norms = last.norms[:3]
        again = islice(fit(task, task.initial_model(spec, recipe.seed), recipe), len(norms))
        assert [update.norm for update in again] == pytest.approx(norms, rel=1e-3)
        scored = task.evaluate(Model(spec, run.weights(network.name, last.step)), recipe)
        assert scored.score == pytest.approx(last.evaluation.score, rel=1e-3)


@pytest.mark.parametrize(
    "keys", [{"task": "forecast"}, {"task": "parity"}, {"task": "judge", "rate": 100}]
)
def test_a_run_comes_back_as_it_was_stored(keys, tmp_path):
    run, path = train(steps=10, hidden=3, **keys), tmp_path / "run.safetensors"
    store(run, path)
    back = restore(planned(steps=10, hidden=3, **keys), path)
    for trial, curve in run.curves.items():
        for point, restored in zip(curve, back.curves[trial], strict=True):
            np.testing.assert_equal(vars(restored.evaluation), vars(point.evaluation))
            unscored = {"evaluation": None}
            np.testing.assert_equal(vars(restored) | unscored, vars(point) | unscored)
    assert restore(planned(steps=20, hidden=3, **keys), path) is None


@pytest.mark.parametrize("lang", ["en", "zh"])
@pytest.mark.parametrize(("task", "data"), STORED)
def test_a_task_opens_on_its_default_run_which_explore_can_show(task, data, lang):
    if not default_run_path(task, data).exists():
        pytest.skip("it opens untrained")
    visit = opened(task=task, lang=lang, **({"data": data} if TASKS[task].has_choice else {}))
    content = after(visit)
    assert visit.t("train.default_run").replace("*", "") in text_of(content)
    assert visit.t("train.start_again") in text_of(content)
    assert verdicts(content) and "stale" not in verdicts(content)
    assert visit.work.held_bytes == 0
    links = [a.attributes["href"] for a in elements(content, "a") if "href" in a.attributes]
    queries = [parse_qs(urlsplit(link).query) for link in links]
    assert queries
    for query in queries:
        assert named.resolve(Visit(), query["model"][0]).model.spec.parameters


def test_its_files_can_be_downloaded(monkeypatch):
    visit, files = opened(task="forecast"), []
    monkeypatch.setattr(Visit, "send_file", lambda self, name, content: files.append(name))
    after(visit, {"download": "rnn"}, {"results_file": 1})
    assert files == ["rnnviz-forecast-rnn-step200.safetensors", "rnnviz-forecasts.csv"]


def test_a_download_button_of_the_task_before_does_nothing(monkeypatch):
    visit, files = opened(task="zh"), []
    monkeypatch.setattr(Visit, "send_file", lambda self, name, content: files.append(name))
    after(visit, {"choose": "forecast"}, {"download": "birnn"}, {"download": "rnn"})
    assert files == ["rnnviz-forecast-rnn-step200.safetensors"]


def test_it_is_never_passed_off_as_the_visitors(monkeypatch):
    visit = opened(task="judge", hidden="3", steps="10")
    content = after(visit)
    assert "stale" in verdicts(content) and "Hidden units 16 → 3" in text_of(content)
    assert "Run it again" not in text_of(content)
    monkeypatch.setattr(POOL, "submit", run_at_once)
    assert "default run" not in text_of(after(visit, {"start": 1}))
    for other_data in ({"task": "forecast", "period": "9"}, {"task": "judge", "data": "own"}):
        assert "default run" not in text_of(after(opened(**other_data)))
