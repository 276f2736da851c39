"""A new cell is one file and its words.

The tests add two to a copy of the package, and change nothing else there. Neither has a module of
PyTorch's. One has no W_hh and no description; the other has both.
"""

import json
import shutil
import subprocess
import sys

import pytest

from rnnviz.views import VIEW_NAMES
from tests.helpers import ROOT

pytestmark = pytest.mark.xdist_group("new_cell")

# Each unit is a running average of its inputs, at a rate of its own.
LEAKY = """
from torch import sigmoid, tanh

from rnnviz.core.cell import Cell


class Leaky(Cell):
    name = "leaky"
    carries = ("a",)

    def shapes(self, inputs, hidden):
        return {"w_in": [inputs, hidden], "leak": [hidden]}

    def step(self, weights, x, previous):
        kept = sigmoid(weights["leak"])
        a = kept * previous["a"] + (1 - kept) * (x @ weights["w_in"])
        return {"h": tanh(a), "a": a}


CELL = Leaky
"""

# The minimal gated unit. No letter of its own is one that the package knows.
MGU = """
from torch import sigmoid, tanh

from rnnviz.core.cell import Block, DenseCell, Factor, Update


class MGU(DenseCell):
    name = "mgu"
    candidate = "u"
    keep_gate = "k"
    blocks = (Block("k", "sigmoid"), Block("u", "tanh", reset="k"))
    keep = (Factor("k"), Factor("h", "previous"))
    write = (Factor("k", "complement"), Factor("u"))
    updates = (Update("h", (keep, write)),)

    def combine(self, from_input, from_memory, previous):
        input_k, input_u = from_input.chunk(2, -1)
        memory_k, memory_u = from_memory.chunk(2, -1)
        k = sigmoid(input_k + memory_k)
        u = tanh(input_u + k * memory_u)
        return {"h": k * previous["h"] + (1 - k) * u, "k": k, "u": u}


CELL = MGU
"""

WORDS = {
    "leaky": """
cell.leaky = "Leaky"
network.leaky = "Leaky"
gate.a = "Average A"
""",
    "mgu": """
cell.mgu = "MGU"
network.mgu = "MGU"
gate.k = "Keep K"
gate.u = "Candidate U"
gates.mgu = "The one gate keeps {kept}."
gates.mgu_at_zero = "The gate copies the old state."
""",
}

DRAW = """
from rnnviz import app, views
from rnnviz.pages.explore import downloads
from rnnviz.ui.visit import Visit
from tests.helpers import elements, scene, text_of

def draw(files=(), **keys):
    found = scene(**keys)
    drawn = {}
    for name in views.views_of(found):
        opened = scene(**keys, view=name)
        drawn[name] = text_of(views.views_of(opened)[name].draw(opened))
        for kind in files:
            assert downloads.file(opened, kind)[1]
    return drawn

def whole_page(**keys):
    visit = Visit(views.ExploreLink(lang="en", **keys))
    body = app.PAGES[0].draw(visit).body
    by_id = {div.attributes.get("id"): div for div in elements(body, "div")}
    (view,) = [part for name, part in by_id.items() if str(name).startswith("view-")]
    return [text_of(p) for p in elements(view, "p") if p.attributes.get("role") == "alert"]

result = {}
for cell, keys in {"leaky": {}, "mgu": {"gate": "u", "edits": "bn1f_1_u1_0.25"}}.items():
    draw(cell=cell, layers=2, bi=1, hidden=2, memory=0.5, descent="2x1", force="1f_k1_0")
    trace = scene(cell=cell, **keys).trace
    result[cell] = {
        "views": draw(["csv", "html", "model"], cell=cell, **keys),
        "alerts": {name: whole_page(cell=cell, view=name) for name in views.VIEW_NAMES},
        "means": {name: trace[name].mean().item() for name in trace.names},
        "output": trace.output[-1, 0].item(),
    }
"""

TRAIN = """
import rnnviz
from rnnviz.cli import main
from rnnviz.pages.explore.body import show
from rnnviz.scene.source import Source
from rnnviz.sources.scenes import make_scene
from rnnviz.views import ExploreLink, views_of
from rnnviz.words import Words
from tests import runs
from tests.helpers import text_of

def command(*arguments):
    main(list(arguments), standalone_mode=False)

# After "a" a mark is tagged A, and after "b" it is tagged B. Only memory can tell them apart.
open("marks.txt", "w").write("a/X x/X ?/A\\nb/X x/X ?/B\\nx/X a/X ?/A\\nx/X b/X ?/B\\n" * 10)
options = ["--cell", "leaky", "--hidden", "8", "--steps", "150", "--rate", "0.05"]
command("train", "marks.txt", "--out", "tagger.safetensors", "--layers", "2", "--bi", *options)
tagger = rnnviz.load("tagger.safetensors")
result = {"tags": [rnnviz.trace(tagger, [first, "x", "?"]).tags[-1] for first in "ab"]}
result["stored"] = [name for name in tagger.state_dict() if name.startswith("rnn.")]

trace = rnnviz.trace(tagger, ["a", "x", "?"])
kept = tagger.rnn.leak_l0.double().sigmoid()
average = 0
for x in trace.inputs:
    average = kept * average + (1 - kept) * (tagger.rnn.w_in_l0.double() @ x)
result["from_equations"] = (trace["a"][0, 0, -1] - average).abs().max().item()
scores = tagger(trace.inputs.float().unsqueeze(1))[:, 0]
result["from_module"] = (scores.softmax(-1) - trace.probabilities).abs().max().item()

rnnviz.save(trace, "trace.safetensors")
((again,),) = rnnviz.load("trace.safetensors").values()
result["recording"] = all(again[name].equal(trace[name]) for name in trace.names)

link = ExploreLink(model="upload", text="a x ?")
names = views_of(make_scene(link, Words("en"), Source(tagger)))
for name in names:
    text_of(show(make_scene(link.replace(view=name), Words("en"), Source(tagger))))
result["views"] = list(names)

open("text.txt", "w").write("abcd " * 400)
command("train", "text.txt", "--task", "text", "--out", "writer.safetensors", *options)
result["written"] = rnnviz.write(rnnviz.load("writer.safetensors"), "ab", length=8, temperature=0)

result["pages"] = {}
for task in ("zh", "judge", "next", "forecast", "translate"):
    run = runs.train(task=task, cell="leaky", steps=10, hidden=8, truncate=2)
    result["pages"][task] = text_of(runs.drawn(run))
"""

WITHOUT_MATRICES = [
    "network",
    "states",
    "units",
    "compare",
    "tokens",
    "influence",
    "fading",
    "change",
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("new_cell")
    package = shutil.copytree(ROOT / "rnnviz", folder / "rnnviz")
    for name, source in {"leaky": LEAKY, "mgu": MGU}.items():
        (package / f"core/cells/{name}.py").write_text(source, "utf-8")
        (package / f"core/cells/{name}.en.toml").write_text(WORDS[name], "utf-8")
    return folder


def result_of(program, folder):
    # The copy is first on the path, and the repository after it supplies the tests' helpers.
    start = f"import json, sys; sys.path[:0] = {[str(folder), str(ROOT)]!r}\n"
    start += "import torch; torch.set_num_threads(1)\n"
    end = "\njson.dump(result, open('result.json', 'w'))"
    ran = subprocess.run(
        [sys.executable, "-c", start + program + end], cwd=folder, capture_output=True, text=True
    )
    assert ran.returncode == 0, ran.stderr
    return json.loads((folder / "result.json").read_text("utf-8"))


@pytest.fixture(scope="module")
def random(folder):
    return result_of(DRAW, folder)


@pytest.fixture(scope="module")
def trained(folder):
    return result_of(TRAIN, folder)


def test_the_command_trains_it_to_remember_and_its_file_opens(trained):
    assert trained["tags"] == ["A", "B"]
    assert trained["stored"][:2] == ["rnn.w_in_l0", "rnn.leak_l0"]
    assert not any("hh" in name for name in trained["stored"])
    assert trained["views"] == WITHOUT_MATRICES


def test_its_trace_follows_its_equations_and_can_be_saved(trained):
    assert trained["from_equations"] < 1e-10
    assert trained["from_module"] < 1e-5
    assert trained["recording"]


def test_it_writes(trained):
    assert trained["written"] == "abcd abcd "


def test_the_train_page_trains_it_on_every_task_with_a_choice_of_cell(trained):
    assert len(trained["pages"]) == 5 and all(trained["pages"].values())
    assert "Leaky" in trained["pages"]["zh"]


def test_each_gets_every_view_that_it_can_have(random):
    assert list(random["leaky"]["views"]) == WITHOUT_MATRICES
    assert list(random["mgu"]["views"]) == list(VIEW_NAMES)
    for cell, title in {"leaky": "Leaky", "mgu": "MGU"}.items():
        for name in ("network", "compare", "influence", "change", "fading"):
            assert title in random[cell]["views"][name]


def test_a_link_to_any_other_view_says_so(random):
    for found in random.values():
        for name, alerts in found["alerts"].items():
            assert len(alerts) == (name not in found["views"])
    assert random["leaky"]["alerts"]["gates"] == ["This network has no “Gates” view."]


def test_the_sums_have_a_described_cells_equations_and_its_result(random):
    sums = random["mgu"]["views"]["network"]
    assert "U4 = tanh(X4 Wxu + K4 ⊙ (H3 Whu + bhu) + bxu)" in sums
    assert "H4 = K4 ⊙ H3 + (1 − K4) ⊙ U4" in sums
    assert f"H4{random['mgu']['output']:.4f}".replace("-", "−") in sums


def test_the_gates_and_the_weights_are_its_own(random):
    mgu = random["mgu"]
    gates, weights = mgu["views"]["gates"], mgu["views"]["weights"]
    assert f"The one gate keeps {mgu['means']['k']:.0%}." in gates
    assert "Keep K0." in gates and "1 − K = " in gates
    assert "σtanh" in gates  # the rings under its two boxes
    assert f"which makes {mgu['output']:.3f}".replace("-", "−") in gates
    # K has 3 × 5 + 5 × 5 + 5 parameters, and U has a second bias too.
    assert "95 parameters" in weights
    assert "bhu 1×5" in weights
