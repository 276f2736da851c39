import json
import subprocess
import sys
from itertools import product

from rnnviz.bridge.scripts.pytorch_view import script_of
from rnnviz.core.cells import CELL_NAMES
from rnnviz.scene.settings import Settings
from rnnviz.scene.source import Source
from rnnviz.sources.scenes import make_scene
from rnnviz.topics.backprop.exercise import exercise_of
from rnnviz.words import Words
from tests.helpers import close, language_model, mean_loss, scene

FORMS = ["equations", "module"]
SHAPES = [{}, {"layers": 2}, {"layers": 2, "bi": 1, "hidden": 2}]
LOSSES = [{}, {"truncate": 3}, {"truncate": 2, "loss": 3, "target": "next"}]
SCENES = [
    *({"cell": c} | s | loss for c, s, loss in product(CELL_NAMES, SHAPES, LOSSES)),
    {"cell": "mingru", "hidden": 40, "descent": "2x1", "force": "1f_z1_1"},
    {"descent": "5x1", "lang": "zh", "truncate": 2, "bi": 1},
    {"cell": "lstm", "force": "1f_f1_1", "memory": 0.5, "tags": "2_');exit(1)#"},
    {"model": "toy-zh-feedforward", "truncate": 1},
    {"model": "zh-bilstm", "text": "我在看画☃", "loss": 2},
]

# Runs every script with rnnviz out of reach, and keeps the tensors that it prints under a label.
RUNNER = """
import json, os, pathlib, runpy, sys
sys.modules["rnnviz"] = None
results = {}
for script in pathlib.Path.cwd().glob("*/*.py"):
    os.chdir(script.parent)
    printed = results[f"{script.parent.name}/{script.stem}"] = {}
    def keep(*parts, sep=" "):
        if len(parts) > 1:
            printed.setdefault(parts[0], []).append(parts[-1][..., :16].tolist()
                if parts[-1].dim() else parts[-1].item())
    runpy.run_path(str(script), {"print": keep})
print(json.dumps(results))
"""


def test_scripts_print_the_pages_losses_and_gradients(tmp_path):
    scenes = [scene(**keys, backward=1) for keys in SCENES]
    predicting = Settings(text="an☃a", backward=1, descent="2x1")
    scenes.append(make_scene(predicting, Words(), Source(language_model(embedding=8))))
    for index, found in enumerate(scenes):
        folder = tmp_path / str(index)
        folder.mkdir()
        script, _ = script_of(found)
        if script.needs_file:
            (folder / script.file_name).write_bytes(script.weights())
        for form in FORMS:
            (folder / f"{form}.py").write_text(script.text(form), "utf-8")
    command = [sys.executable, "-W", "error::UserWarning", "-c", RUNNER]
    results = json.loads(subprocess.check_output(command, cwd=tmp_path))
    for (index, found), form in product(enumerate(scenes), FORMS):
        printed = results[f"{index}/{form}"]
        exercise = exercise_of(found)
        truncate = found.settings.truncate
        is_module = form == "module" and found.cell.module is not None
        if truncate and is_module and found.network.bidirectional:
            assert found.t("script.not_truncated") in script_of(found)[0].text(form)
            truncate = 0
        gradient = exercise.gradient(truncate)
        sent = mean_loss(exercise) if exercise.sent is None else exercise.losses[exercise.sent]
        close(printed["loss"], [sent], 1e-10)
        close(printed["losses"], [[loss for loss in exercise.losses if loss is not None]], 1e-10)
        name = "xh" if found.cell.name == "mingru" else "hh"
        matrices = [weights[f"w_{name}"] for layer in gradient.weights.weights for weights in layer]
        for theirs, ours in zip(printed[f"dL/dW_{name}"], matrices, strict=True):
            close(theirs, ours[:, :16], 1e-10)
        if not is_module:
            close(printed["dL/dH"], gradient["h"].flatten(0, 1)[..., :16], 1e-10)


def test_past_the_limit_the_script_stops_before_the_loss_and_says_why():
    script, fault = script_of(scene(text="我在" * 25, layers=6, bi=1, backward=1))
    assert fault.key == "learning_steps"
    assert "loss" not in script.text("equations")
