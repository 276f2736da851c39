import json
from dataclasses import replace

import numpy as np
import pytest
import torch

from rnnviz import views
from rnnviz.bridge.scripts.script import Script
from rnnviz.data.model_files import from_bytes, open_model, shipped, to_bytes
from rnnviz.data.time_series import HORIZON, TimeSeries
from rnnviz.pages.explore.body import show
from rnnviz.scene.settings import Settings
from rnnviz.sources.named import shipped_source
from rnnviz.sources.scenes import make_scene
from rnnviz.topics.forecast import forecasts
from rnnviz.topics.forecast.charts import look_alikes
from rnnviz.topics.forecast.task import Forecasting, Wave
from rnnviz.topics.tasks import Training
from rnnviz.training.run import Run
from rnnviz.ui.markup import flatten, significant, to_json
from rnnviz.words import Words
from tests.helpers import ROOT, text_of, verdicts
from tests.runs import drawn, shares_runs, trained
from tests.topics.claims import point_of


def walk(steps=203):
    """Two random walks of very different sizes, of which the second is forecast."""
    values = np.random.RandomState(0).randn(steps, 2).cumsum(0) * [0.01, 500] + [-3, 1e6]
    times = np.arange(steps + HORIZON, dtype=float)
    return TimeSeries(values, ["a", "b"], times.astype(str), times, target=1, season=7)


def own_run(series, **keys):
    settings = Training(task="forecast", data="own", hidden=4, **keys)
    return Run(settings, Forecasting(series)).complete()


@shares_runs
def test_memory_comes_near_the_noise_floor_and_one_value_is_no_better_than_repeating_it():
    run = trained(task="forecast")
    series = run.task.series
    feedforward, rnn = (last.evaluation for last in run.latest().values())
    repeating = np.sqrt(np.mean(np.diff(series.truth)[1599:] ** 2))
    floor = forecasts.noise_floor(series)
    assert floor < rnn.score < 1.5 * floor and feedforward.score > 0.9 * repeating > 3 * rnn.score
    assert rnn.ahead[-1] > 2 * rnn.ahead[0]
    for value in (rnn.score, feedforward.score, repeating, floor):
        assert significant(value) in text_of(drawn(run))
    assert significant(rnn.ahead[-1]) in text_of(drawn(run, "zh", feed="own", origin=9999))
    lessons = forecasts.error(series, forecasts.one_step_ahead(shipped("toy-wave-rnn"), series))
    assert lessons == pytest.approx(rnn.score, rel=0.1)


def test_the_two_marked_steps_have_one_height_and_go_opposite_ways():
    series = Wave().series()
    rising, falling = (series.truth[at : at + 2] for at in look_alikes(series, np.arange(64)))
    assert abs(rising[0] - falling[0]) < 0.04 and rising[1] - falling[1] > 0.6


def test_a_drawn_wave_has_the_drawn_heights():
    truth = Wave(period=8, noise=0, drawn="99" * 16 + "00" * 16).series().truth
    assert truth[:16].tolist() == ([1] * 4 + [-1] * 4) * 2


def test_nothing_held_out_reaches_the_weights_or_the_scaling():
    series = walk()
    changed = series.values.copy()
    changed[series.split :] *= 100
    first, second = (own_run(each, steps=3) for each in (series, replace(series, values=changed)))
    assert to_bytes(first.model("rnn", 3)) == to_bytes(second.model("rnn", 3))


@pytest.mark.parametrize("cell", ["rnn", "gru", "lstm"])
def test_a_saved_model_forecasts_in_the_series_own_units_as_pytorch_does_in_scaled_ones(cell):
    series = walk()
    run = own_run(series, steps=2, cell=cell, layers=2)
    weights = {name: values.double() for name, values in run.weights("rnn", 2).items()}
    module = getattr(torch.nn, cell.upper())(2, 4, 2).double()
    module.load_state_dict({name: weights[f"rnn.{name}"] for name in module.state_dict()})
    mean, deviation = series.values[:162].mean(0), series.values[:162].std(0)

    def after(values):
        states, _ = module(torch.from_numpy((values - mean) / deviation))
        scaled = weights["head.weight"] @ states[-1] + weights["head.bias"]
        return scaled.detach().numpy() * deviation + mean

    model = from_bytes(to_bytes(run.model("rnn", 2)))
    starts = [130] * 32 + [162] * 9
    expected = [after(series.values[start:end])[1] for end, start in enumerate(starts, 162)]
    np.testing.assert_allclose(forecasts.one_step_ahead(model, series), expected, rtol=1e-10)
    values = series.values[-32:]
    for _ in range(5):
        values = np.vstack([values, after(values)])
    future = forecasts.fed_back(model, series, np.array([203]), 5)
    np.testing.assert_allclose(future[:, 0], values[-5:, 1], rtol=1e-10)


def test_a_random_walk_is_said_not_to_be_forecast():
    run = own_run(walk(), steps=20)
    (verdict,) = verdicts(drawn(run))
    assert "unbeaten" in verdict.split()
    last = significant(forecasts.error(walk(), forecasts.repeated_one_step(walk(), lag=1)))
    assert Words()("forecast.against_last", error=last).replace("*", "") in text_of(drawn(run))
    assert "other columns" in text_of(drawn(run, feed="own", origin=41))


def test_a_models_name_holds_its_wave():
    settings = Training(task="forecast", data="wave", period=9, noise=1e-05, drawn="12" * 32)
    name = settings.model_name("rnn", 200)
    assert Training.from_model_name(Settings(model=name).model) == (settings, "rnn")
    assert Training.from_model_name(name[:-1]) is None


@pytest.mark.parametrize("network", Forecasting.network_names())
def test_every_view_draws_a_forecaster_and_its_script_gives_its_forecasts(
    network, tmp_path, monkeypatch
):
    name = f"toy-wave-{network}"
    source = shipped_source(name)
    for view in views.VIEW_NAMES:
        scene = make_scene(Settings(model=name, view=view), Words(), source)
        assert to_json(flatten(show(scene)))
    expected = forecasts.one_step_ahead(source.model, Wave().series())[:32]
    script = Script(Words(), source.model, scene.trace)
    monkeypatch.chdir(tmp_path)
    (tmp_path / script.file_name).write_bytes(script.weights())
    for form in ("equations", "module"):
        variables = {}
        try:
            exec(script.text(form), variables)
        finally:
            torch.set_default_dtype(torch.float32)
        np.testing.assert_allclose(variables["values"][31:63, 0], expected, atol=1e-9)


def test_a_released_link_and_model_file_keep_their_numbers():
    folder = ROOT / "tests" / "formats"
    sample = json.loads((folder / "v2-forecast.json").read_text("utf-8"))
    defaults = Training(task="forecast")
    assert {key: getattr(defaults, key) for key in sample["defaults"]} == sample["defaults"]
    for keys, values in zip(sample["links"], sample["last_values"], strict=True):
        settings, refused = Training().changed(keys)
        assert not refused
        np.testing.assert_allclose(settings.built_in().series.truth[-3:], values, atol=1e-9)
    model = open_model(folder / "v2-forecast.safetensors")
    found = forecasts.fed_back(model, Wave().series(), np.array([1600]), 3)[:, 0]
    np.testing.assert_allclose(found, sample["forecasts"], atol=1e-9)


def test_the_verdict_follows_the_switch_to_its_own_forecasts():
    run = own_run(walk(), steps=20)
    final = significant(run.latest()["rnn"].evaluation.ahead[-1])
    content = drawn(run, feed="own")
    assert verdicts(content) == ["growth"] and final in point_of(content)
