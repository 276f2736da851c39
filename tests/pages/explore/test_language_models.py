import csv
import io
import json
import subprocess
import sys

import pytest
import safetensors.torch
import torch

import rnnviz
from rnnviz import views
from rnnviz.data import model_files
from rnnviz.pages.explore import downloads, offline
from rnnviz.pages.explore.body import show, warnings
from rnnviz.scene.settings import Settings
from rnnviz.scene.source import Source
from rnnviz.sources.scenes import make_scene
from rnnviz.topics.memory.change_view import swapped
from rnnviz.topics.states.headline import headline
from rnnviz.ui.markup import flatten, to_json
from rnnviz.words import Words
from tests.helpers import charts, close, elements, language_model, numbers, says, text_of

TEXT = "X 'X\"\\\n\t=\n"  # X is a tag's name too
KINDS = {
    "tied": {"embedding": 8},
    "untied": {"embedding": 3, "layers": 2},
    "one-hot": {"network": "rnn"},
    "feedforward": {"network": "feedforward", "embedding": 8},
    "printed": {"network": "rnn", "hidden": 2},  # its script needs no file
}


@pytest.fixture(scope="module", params=KINDS)
def model(request):
    return language_model(TEXT * 20, "text", steps=20, **KINDS[request.param])


def scene_of(model, lang="en", **keys):
    settings = Settings(model="upload", text=TEXT).replace(**keys)
    return make_scene(settings, Words(lang), Source(model))


def pytorch_probabilities(model, text=TEXT):
    rows = torch.tensor([model.vocabulary.entries.index(token) for token in text])
    with torch.no_grad():
        return model(model.embed(rows[:, None, None]))[:, 0].softmax(-1)


def test_every_view_draws_and_none_speaks_of_tags(model):
    for view in views.VIEW_NAMES:
        for lang in ("zh", "en"):
            content = flatten(show(scene_of(model, lang, view=view, step=7)))
            assert "alert" not in to_json(content)
            assert not any(
                word in text_of(content).lower() for word in ("tag", "标签", "标注", "**")
            )
            assert not any(blank in text_of(content) for blank in ("“ ”", "“\n”", "“\t”"))


def test_the_diagram_has_pytorchs_likeliest_next_tokens(model):
    (diagram,) = elements(show(scene_of(model)), "rv-diagram")
    spec = diagram.attributes["spec"]
    signs = str.maketrans(" \n\t", "␣↵⇥")
    likeliest = [model.vocabulary.entries[row] for row in pytorch_probabilities(model).argmax(1)]
    assert spec["tokens"] == list(TEXT.translate(signs))
    assert spec["tags"] == [token.translate(signs) for token in likeliest]
    assert spec["words"]["tag"] == "Likely next"


def test_the_headline_has_both_guesses():
    model = language_model("abac" * 50, "text", steps=60)
    claim = headline(scene_of(model, text="baca")).children[0]
    assert "“c”" in text_of(claim).split("then")[0] and "“b”" in text_of(claim).split("then")[1]
    close(numbers(text_of(claim)), 100 * pytorch_probabilities(model, "baca")[1::2].amax(1), 1)


def test_the_parts_add_up_to_the_parameters(model):
    *_, shapes = elements(show(scene_of(model, view="weights")), "tbody")
    *parts, total = (int(text_of(row.children[-1]).replace(",", "")) for row in shapes.children)
    outside_the_layers = [p for name, p in model.named_parameters() if not name.startswith("rnn.")]
    assert (
        sum(parts)
        == total
        == model.spec.layer_parameters + sum(map(torch.numel, outside_the_layers))
    )


def test_a_change_keeps_the_line_ends(model):
    assert swapped(scene_of(model, step=1), " ") == " " + TEXT[1:]
    content = flatten(show(scene_of(model, view="change", other=TEXT.replace("=", "☃"))))
    assert "=→☃" in text_of(content) and "“☃”" in text_of(content)
    assert [box.attributes["bind"] for box in elements(content, "textarea")] == ["other"]
    assert charts(content)["change-recurrent"]["data"][0]["x"][6] == "↵<sub>7</sub>"


def test_a_model_of_lines_says_when_it_reads_past_a_line():
    model = language_model()
    assert says(warnings(scene_of(model, text="bob\nann")), "explore.runs_on", step=4)
    assert not says(warnings(scene_of(model, text="bob\n")), "explore.runs_on", step=4)


def test_scripts_print_the_pages_predictions(tmp_path):
    expected = {}
    readers = {
        kind: language_model(TEXT * 20, "text", steps=5, **sizes) for kind, sizes in KINDS.items()
    }
    many_characters = "".join(map(chr, range(0x4E00, 0x4F00)))
    readers["large"] = language_model(3 * (TEXT + many_characters), "text", embedding=8)
    assert "丁" not in downloads.file(scene_of(readers["large"]), "py")[1].decode()
    for kind, model in readers.items():
        for form in Settings.options("form"):
            scene = scene_of(model, form=form, text=TEXT + ("☃" if kind == "untied" else ""))
            name, weights = downloads.file(scene, "weights")
            (tmp_path / name).write_bytes(weights)
            (tmp_path / f"{kind}-{form}.py").write_bytes(downloads.file(scene, "py")[1])
            expected[f"{kind}-{form}"] = scene.trace
    runner = """
import contextlib, io, json, pathlib, runpy
results = {}
for script in pathlib.Path().glob("*.py"):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        found = runpy.run_path(str(script))
    results[script.stem] = found["probabilities"].tolist(), printed.getvalue()
print(json.dumps(results))
"""
    results = json.loads(subprocess.check_output([sys.executable, "-c", runner], cwd=tmp_path))
    for name, trace in expected.items():
        probabilities, printed = results[name]
        close(probabilities, trace.probabilities, 1e-10)
        lines = printed.splitlines()[-len(trace.tokens) :]
        for line, token, guess in zip(lines, trace.tokens, trace.tags, strict=True):
            assert line.startswith(f"{token!r} -> {guess!r} ")


def test_the_model_downloads_as_it_ran(model):
    scene = scene_of(model, memory=0.5)
    _, data = downloads.file(scene, "model")
    assert ("head.weight" in safetensors.torch.load(data)) != model.spec.is_tied
    close(
        rnnviz.trace(model_files.from_bytes(data), TEXT).probabilities,
        scene.trace.probabilities,
        1e-6,
    )


def test_the_table_and_the_offline_page_keep_the_tokens():
    scene = scene_of(language_model(TEXT, "text"))
    table = downloads.file(scene, "csv")[1].decode("utf-8-sig")
    tokens = [row["token"] for row in csv.DictReader(io.StringIO(table, newline=""))]
    assert [token.removeprefix("'") for token in tokens] == list(TEXT)
    assert "<title>X &#x27;X&quot;\\↵" in offline.page(scene).decode()


def test_the_python_functions(model, tmp_path):
    (tmp_path / "model").write_bytes(model_files.to_bytes(model))
    trace = rnnviz.trace(rnnviz.load(tmp_path / "model"), TEXT)
    assert trace.tokens == list(TEXT) and trace.classes == model.vocabulary.entries
    close(trace.probabilities, pytorch_probabilities(model), 1e-5)
    assert "".join(trace.to_frame().groupby("step").token.first()) == TEXT
    assert "<th>↵</th>" in trace._repr_html_()
    assert rnnviz.plot(trace).data[0].x[1] == "␣<sub>2</sub>"
