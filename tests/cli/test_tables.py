"""`train` and `score` on tables. Each case file stands for its kind."""

import json
import re

import pandas as pd
import pytest
from click.testing import CliRunner

import rnnviz
from rnnviz.cli import main
from rnnviz.data.model_files import to_bytes
from rnnviz.topics.forecast.own_data import OwnSeries
from rnnviz.topics.judging.own_data import OwnJudged
from rnnviz.topics.tasks import Training
from rnnviz.training.run import Run
from rnnviz.words import templates
from tests.helpers import CASES, ROOT

TABLES = CASES / "tables"
EXPECTED = json.loads((TABLES / "expected.json").read_text("utf-8"))
DECIMALS = {"comma-three-places.tsv": ",", "point-for-thousands.csv": ","}
VISITORS = ROOT / "assets" / "examples" / "visitors.csv"
ABOUT_THE_CASE = {"kind", "task", "note", "or_refusal", "missing_lines"}


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def train(file, task, out, *flags):
    return run("train", file, "--task", task, "--out", out, *flags)


def score(model, file, *flags):
    result = run("score", model, file, *flags)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "model.safetensors"


@pytest.mark.parametrize("name", [name for name in EXPECTED if "refusal" not in EXPECTED[name]])
def test_each_kind_of_table_is_read_rightly(name, out):
    expected, file = EXPECTED[name], TABLES / name
    flags = ["--decimal", DECIMALS[name]] if name in DECIMALS else []
    trained = train(file, expected["task"], out, "--steps", 1, *flags)
    assert trained.exit_code == 0, trained.output
    found = score(out, file, *flags)
    keys = expected.keys() - ABOUT_THE_CASE
    assert {key: found[key] for key in keys} == {key: expected[key] for key in keys}
    if "missing_lines" in expected:
        assert ", ".join(map(str, expected["missing_lines"])) in trained.stderr


@pytest.mark.parametrize("name", DECIMALS)
def test_where_only_the_user_knows_the_decimal_mark_the_command_names_its_flag(name, out):
    refused = train(TABLES / name, "forecast", out)
    assert refused.exit_code == 1 and "--decimal" in refused.stderr and not out.exists()


def days(change=lambda n, day: day, value=lambda n: n * n % 17):
    dates = pd.date_range("2024-01-01", periods=60).strftime("%Y-%m-%d")
    return "d;v\n" + "".join(f"{change(n, day)};{value(n)}\n" for n, day in enumerate(dates))


REFUSED = {
    "encoding": days().replace("v", "销量").encode("gbk"),
    "decimal": days(value=lambda n: f"1.{100 + n}").encode(),
    "lines": b"1\n" * 200_001,
    "not_number": days(value=lambda n: "many" if n == 9 else n).encode(),
    "not_time": days(lambda n, day: "2024-13-45" if n == 9 else day).encode(),
    "series_gap": days(
        lambda n, day: f"{2024 + n // 5}{day[4:]}".replace("02-29", "03-02")
    ).encode(),
    "series_order": days(lambda n, day: "2024-01-01" if n == 1 else day).encode(),
}


@pytest.mark.parametrize("lang", ["en", "zh"])
@pytest.mark.parametrize("key", REFUSED)
def test_a_refusal_gives_no_advice_for_the_page(key, lang, out, tmp_path, monkeypatch):
    monkeypatch.setenv("LC_ALL", lang)
    (tmp_path / "table").write_bytes(REFUSED[key])
    refused = train(tmp_path / "table", "forecast", out)
    advice = templates(lang)[f"command.{key}"].rpartition("}")[2]
    assert refused.exit_code == 1 and refused.stderr.rstrip().endswith(advice)
    assert not re.search("page|under “|change “|页面|里选择|修改“", refused.stderr)


@pytest.mark.parametrize("flag", ["--rate", "--dropout", "--decay"])
def test_nan_is_refused_with_its_flag(flag, out):
    assert f"Error: {flag} needs a number" in train(VISITORS, "lines", out, flag, "nan").stderr


@pytest.mark.parametrize("task", ["lines", "text"])
def test_a_language_model_refuses_json(task, out):
    refused = train(TABLES / "poems.json", task, out)
    assert refused.exit_code == 1 and "JSON" in refused.stderr


def test_a_forecaster_is_the_pages_and_has_its_score(out):
    assert train(VISITORS, "forecast", out, "--steps", 20).exit_code == 0
    own = OwnSeries()
    own.upload("visitors.csv", VISITORS.read_bytes())
    page = Run(Training(task="forecast", data="own", steps=20), own.task).complete()
    assert out.read_bytes() == to_bytes(page.model("rnn", 20))
    found = score(out, VISITORS)
    assert found["rmse"] == pytest.approx(page.latest()["rnn"].evaluation.score)
    visitors = pd.read_csv(VISITORS).visitors
    for key, lag in {"repeat_last": 1, "repeat_seasonal": 7}.items():
        assert found[key] == pytest.approx((visitors.diff(lag)[292:] ** 2).mean() ** 0.5)


def test_the_column_is_chosen_by_name_and_then_found_by_the_model(out):
    assert train(VISITORS, "forecast", out, "--steps", 1, "--column", "temperature").exit_code == 0
    assert score(out, VISITORS)["column"] == "temperature"
    assert score(out, VISITORS, "--column", 2)["column"] == "visitors"
    assert "temperature" in train(VISITORS, "forecast", out, "--column", "rain").stderr


def test_a_judge_has_the_pages_defaults_and_its_accuracy_is_that_of_its_traces(out, tmp_path):
    file = tmp_path / "reviews.csv"
    file.write_bytes(OwnJudged().template("en"))
    assert train(file, "judge", out, "--steps", 10).exit_code == 0
    model = rnnviz.load(out)
    assert (model.spec.layers.cell_name, model.spec.layers.hidden) == ("lstm", 16)
    own = OwnJudged()
    own.upload(file.name, file.read_bytes())
    right = [rnnviz.trace(model, tokens).tags[-1] == label for tokens, label in own.task.sentences]
    assert score(out, file)["accuracy"] == pytest.approx(100 * sum(right) / len(right), abs=0.01)


@pytest.mark.parametrize(
    ("task", "flags"),
    [("forecast", ["--bi"]), ("judge", ["--half"]), ("tags", ["--column", "a"])],
)
def test_a_flag_of_another_task_is_refused(task, flags, out):
    refused = train(VISITORS, task, out, *flags)
    assert refused.exit_code == 1 and flags[0] in refused.stderr


def test_a_stored_forecaster_of_changes_keeps_its_score():
    sample = ROOT / "tests" / "formats" / "v2-change"
    model, table = sample.with_suffix(".safetensors"), sample.with_suffix(".csv")
    assert rnnviz.load(model).spec.forecasts_changes
    assert score(model, table) == pytest.approx(json.loads(sample.with_suffix(".json").read_text()))


def test_score_finds_the_column_that_the_model_was_trained_on(out, tmp_path):
    file = tmp_path / "texts.csv"
    rows = [f"{'好坏中'[n % 3]},{n % 2},some text {n}" for n in range(30)]
    file.write_text("\n".join(["mood,shared,text", *rows]), "utf-8")
    train(file, "judge", out, "--column", "mood", "--steps", 1)
    assert '"好": 10' in run("score", out, file).stdout


def test_score_says_when_a_forecasters_column_is_missing():
    model = ROOT / "tests" / "formats" / "v2-change.safetensors"
    assert "“sales”" in run("score", model, VISITORS).stderr
