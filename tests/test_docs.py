"""The docs' examples run, and their answers are the models'."""

import re
import shlex
import subprocess
import sys
from itertools import accumulate
from urllib.parse import parse_qsl

import pytest
import torch
from click.testing import CliRunner

from rnnviz.cli import main
from rnnviz.core.parallel_scan import levels
from rnnviz.data.disk import decode
from rnnviz.data.model_files import measured
from rnnviz.data.tables.formats import TableText
from rnnviz.data.tables.labelled import read_labelled
from rnnviz.pages.challenges.homework import Homework
from rnnviz.pages.lesson.contents import Lesson, prose
from rnnviz.pages.real_text.page import RealText
from rnnviz.sources.files import ModelFile
from rnnviz.sources.input_forms import SeriesForm
from rnnviz.sources.upload import ModelUpload
from rnnviz.topics.backprop.exercise import exercise_of
from rnnviz.topics.language.views.settings import Write
from rnnviz.topics.modern.linear_attention import RULES, as_attention
from rnnviz.topics.tagging.task import grammar
from rnnviz.topics.tasks import Training
from rnnviz.training.run import Run
from rnnviz.views import ExploreLink
from tests.helpers import ROOT, close, numbers, pytorch_output, scene

EXAMPLES = ROOT / "assets" / "examples"
PAGES = [
    ROOT / "README.md",
    ROOT / "README.zh.md",
    ROOT / "assets" / "README.md",
    *sorted((ROOT / "docs").glob("*.md")),
]


def doc(name):
    return (ROOT / "docs" / f"{name}.md").read_text("utf-8")


def blocks(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def anchors(page):
    """Those that GitHub makes of the headings."""
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8").lower(), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


def app_links(text):
    """Each link's text, page and keys."""
    found = re.findall(r"\[([^]]*)]\(http://localhost:8501/([\w-]*)\?v=1&?(.*?)\)", text)
    assert len(found) == text.count("](http://localhost")
    return [(name, path, dict(parse_qsl(query))) for name, path, query in found]


def exercise(number):
    """Its link's keys, and the bold numbers of its folded answer."""
    text = doc("teaching").partition("## Exercises")[2].split("### ")[number]
    keys = dict(parse_qsl(re.search(r"8501/\w*\?v=1&?(.*?)\)", text)[1]))
    (answer,) = re.findall(r"<details>(.*?)</details>", text, re.DOTALL)
    return keys, [numbers(bold) for bold in re.findall(r"\*\*(.+?)\*\*", answer)]


# `rnnviz.explore` would open a browser and wait for Ctrl+C.
WITHOUT_A_READER = """
import socketserver, webbrowser
socketserver.BaseServer.serve_forever = webbrowser.open = lambda *arguments: None
"""


def test_the_python_examples_run(tmp_path):
    code = [block for page in PAGES for block in blocks(page.read_text("utf-8"), "python")]
    code.insert(0, WITHOUT_A_READER)
    subprocess.run(
        [sys.executable, "-c", "\n".join([*code, "assert loss < 0.01"])], cwd=tmp_path, check=True
    )
    file = ModelFile.read("", (tmp_path / "sine.safetensors").read_bytes())
    spec = ModelUpload().with_file(file).bare.spec
    assert (spec.layers.cell_name, spec.layers.hidden) == ("lstm", 8)
    form = SeriesForm.of(TableText((tmp_path / "sine.csv").read_text()), 1)
    assert form.series.values.shape == (60, 1)


def test_the_commands_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for line in blocks(doc("cli"), "sh")[0].splitlines():
        arguments = [str(ROOT / word) if "/" in word else word for word in shlex.split(line)[1:]]
        assert CliRunner().invoke(main, arguments).exit_code == 0


@pytest.mark.parametrize("lang", ["zh", "en"])
@pytest.mark.parametrize("form", ["slash.txt", "columns.tsv", "table.csv", "treebank.conllu"])
def test_the_four_forms_hold_the_same_twenty_sentences(lang, form):
    sentences = read_labelled(decode((EXAMPLES / f"{lang}-{form}").read_bytes()))
    slashed = [
        " ".join(f"{token}/{tag}" for token, tag in zip(*sentence, strict=True))
        for sentence in sentences
    ]
    assert slashed == (EXAMPLES / f"{lang}-slash.txt").read_text("utf-8").splitlines()
    assert len(sentences) == 20


def test_the_example_series_is_the_wave_that_the_docs_lstm_learns():
    values = SeriesForm.of(TableText((EXAMPLES / "series.csv").read_text("utf-8")), 1).series.values
    close(values, torch.sin(torch.arange(60) / 4).unsqueeze(1), 1e-4)


def test_every_key_and_flag_is_documented():
    for kind, text in zip(
        [ExploreLink, Lesson, Training, RealText, Write, Homework],
        doc("links").split("\n## ")[1:],
        strict=True,
    ):
        assert [key for key in kind.model_fields if f"`{key}`" not in text] == ["lang"]
    flags = {
        flag
        for command in main.commands.values()
        for option in command.params
        for flag in option.opts
    }
    assert {flag for flag in flags if flag.startswith("--")} <= set(
        re.findall(r"--[\w-]+", doc("cli"))
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_between_pages_hold(page):
    for path, anchor in re.findall(r"]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_table_of_scores_is_what_was_measured():
    rows = re.findall(r"^\| `((?:zh|en)-\w+)` \|(.*)", doc("models"), re.MULTILINE)
    keys = ("accuracy", "ambiguous_accuracy", "word_f1", "upos_f1")
    assert len(rows) == 8
    for name, cells in rows:
        scores = [measured(name)[key] for key in keys if key in measured(name)]
        assert numbers(cells)[: len(scores)] == scores


def test_the_teachers_links_open_as_they_are_written():
    kinds = {kind.page: kind for kind in (ExploreLink, Lesson, Training, RealText, Write, Homework)}
    for _, path, keys in app_links(doc("teaching")):
        assert set(keys) <= set(kinds[path].model_fields)
        assert kinds[path]().changed(keys)[1] == []


def test_three_classes_of_90_minutes_take_every_chapter_in_order():
    plans = re.findall(r"## Class .*?(?=\n## )", doc("teaching"), re.DOTALL)
    minutes = [re.findall(r"^\| (\d+) \| \[", plan, re.MULTILINE) for plan in plans]
    assert [sum(map(int, steps)) for steps in minutes] == [90, 90, 90]
    links = app_links("".join(plans))
    assert [(name, keys) for name, path, keys in links if path == "lesson"] == [
        (f"{number}. {chapter.name}", {"chapter": str(number)})
        for number, chapter in enumerate(prose("en"), 1)
    ]
    challenges = [keys["challenge"] for _, path, keys in links if path == "challenges"]
    assert challenges == list("123456")


def test_exercise_1():
    keys, answers = exercise(1)
    outputs = pytorch_output(**keys), scene(**keys, memory=0).trace.output
    close(answers, [[(output[2] - output[3]).norm()] for output in outputs], 5e-4)


def test_exercise_2():
    keys, answers = exercise(2)
    counting = keys | {"edits": keys["edits"].replace("0.5", "1")}
    assert answers == [scene(**link).trace.output.flatten().tolist() for link in (keys, counting)]


def test_exercise_3():
    keys, answers = exercise(3)
    model = scene(**keys).model
    assert answers == [
        [model.spec.parameters],
        [sum(weights.numel() for weights in model.rnn.parameters())],
    ]


def test_exercise_4():
    keys, answers = exercise(4)
    networks = [{"memory": 0}, {}, {"bi": 1}]
    changes = [
        scene(**more).trace.output - scene(text=keys["other"], **more).trace.output
        for more in networks
    ]
    assert answers == [
        [step + 1 for step in range(4) if change[step].abs().max() > 1e-12] for change in changes
    ]


def test_exercise_5():
    keys, answers = exercise(5)
    run = Run(Training(**keys), grammar(keys["task"]))
    assert answers == [
        [round(100 * run.task.ceiling(run.specs[name]), 1)]
        for name in ("feedforward", "rnn", "birnn")
    ]


def test_exercise_6():
    keys, answers = exercise(6)
    growing = keys | {"edits": keys["edits"].replace("0.5", "2")}
    for answer, link in zip(answers, (keys, growing), strict=True):
        gradient = exercise_of(scene(**link)).gradient(0)
        first, *_, last = gradient["h"].flatten().tolist()
        assert gradient.sources == [4]
        assert answer == [pytest.approx(first / last)]


def test_exercise_7():
    keys, answers = exercise(7)
    _, (a, b), _ = levels(torch.full((4,), 0.5), torch.tensor([1.0, 0, 0, 1]))
    assert answers == [[a[1], b[1]], [a[3], b[3]], scene(**keys).trace.output[-1].tolist()]


def test_exercise_8():
    _, answers = exercise(8)
    ann, bob, eve = torch.eye(3).unsqueeze(1)
    home, park = torch.eye(2).unsqueeze(1)
    keys = torch.stack([ann, bob, eve, ann, eve])
    values = torch.stack([home, park, home, park, home])
    assert answers == [[as_attention(keys, keys, values, rule)[-1, 0, 0]] for rule in RULES]


def test_exercise_9():
    _, answers = exercise(9)
    assert answers == [[(-1) ** ones for ones in accumulate([1, 1, 0, 1])]]


def test_the_architecture_is_short_and_names_only_what_exists():
    text = doc("architecture")
    assert len(text.split()) < 1500
    paths = re.findall(r"`([\w./]+(?:/|\.py|\.js|\.toml))`", text)
    assert len(paths) > 40
    for path in paths:
        is_pattern = "NAME" in path or path == "words.en.toml"
        assert is_pattern or (ROOT / "rnnviz" / path).exists() or (ROOT / path).exists(), path
