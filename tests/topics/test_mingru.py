"""A cell without W_hh in Explore: nothing shows that matrix, and the numbers are still right."""

import pytest
import torch

import rnnviz
from rnnviz import views
from rnnviz.cli import main
from rnnviz.data import model_files
from rnnviz.pages.explore import downloads
from rnnviz.pages.explore.body import show
from rnnviz.topics.backprop import shared_weights
from rnnviz.topics.backprop.exercise import exercise_of
from rnnviz.topics.backprop.learning_view import PARTS
from rnnviz.topics.states.fixed_points import StepMap, fixed_points
from tests import runs
from tests.helpers import charts, close, elements, says, scene, text_of

OPENINGS = [{"view": view} for view in views.VIEW_NAMES]
OPENINGS += [{"view": "learning", "part": part} for part in PARTS]


def mingru(**keys):
    return scene(cell="mingru", **keys)


def wires(found):
    parts = [part for tag in ("text", "tspan", "td") for part in elements(show(found), tag)]
    return {part.attributes.get("data-wire") for part in parts} - {None}


@pytest.mark.parametrize("keys", OPENINGS, ids=str)
def test_memory_and_typed_w_hh_change_no_view(keys):
    keys = keys | {"hidden": 2, "descent": "2x1", "force": "1f_z2_1", "backward": 1}
    text = text_of(show(mingru(**keys)))
    assert text == text_of(show(mingru(**keys, memory=0)))
    assert "Whz" not in text and "W_hh" not in text
    close(mingru(**keys, edits="hh1f_1_z1_9").trace["h"], mingru(**keys).trace["h"])


def test_it_is_drawn_as_the_gru_is_but_for_r_and_w_hh():
    ours, gru = mingru().network.weights[0][0], scene(cell="gru").network.weights[0][0]
    assert list(ours) == ["w_xh", "b_xh"]
    for name, part in ours.items():
        close(part, gru[name][..., 5:])
    assert says(show(mingru(view="weights")), "weights.point", count=2 * (3 * 5 + 5))


def test_its_circuit_is_the_grus_without_the_memorys_wire():
    gru = wires(scene(cell="gru", view="gates"))
    gone = {name for name in gru if name.split()[0] == "r" or name.endswith(("memory", "reset"))}
    assert wires(mingru(view="gates")) == gru - gone


def test_a_forced_gate_and_a_typed_bias_are_in_its_file():
    found = mingru(force="1f_z1_0 1f_z2_1", edits="b1f_1_n3_99")
    h, n = found.selected("h"), found.selected("n")
    close(h[:, 0], n[:, 0])
    assert not h[:, 1].any() and (n[:, 2] == 1).all()
    _, data = downloads.file(found, "model")
    assert model_files.from_bytes(data).network().equals(found.network)


def test_its_one_fixed_point_is_its_candidate():
    found = mingru(hidden=2)
    (point,) = fixed_points(StepMap.at(found.network, found.trace, found.at))
    close(point.state, found.trace["n"][found.at], 1e-9)
    close(point.gain, found.trace["z"][found.at].max(), 1e-9)


def test_the_gradient_comes_back_through_the_gate_alone():
    found = mingru()
    gradient = exercise_of(found).gradient()
    handed_back = gradient["h"] * found.trace["z"]
    close(gradient.from_next["h"][0, 0, :-1], handed_back[0, 0, 1:])


@pytest.mark.parametrize("layer", [1, 2])
def test_the_steps_shares_add_up_to_the_gradient_of_w_xh(layer):
    found = mingru(layers=2, bi=1, layer=layer, gate="n")
    gradient = exercise_of(found).gradient()
    total = sum(torch.from_numpy(share.matrix) for share in shared_weights.shares(found, gradient))
    close(total, gradient.weights.matrices(layer - 1, 0, "n")["xh"])


@pytest.mark.parametrize("task", ["zh", "judge", "forecast", "translate"])
def test_the_train_page_trains_it(task):
    run = runs.train(task=task, cell="mingru", steps=10, hidden=8, layers=2, truncate=2)
    assert text_of(runs.drawn(run))
    network = next(name for name, spec in run.specs.items() if spec.layers.cell_name == "mingru")
    before, after = (run.weights(network, step)["rnn.weight_ih_l0"] for step in (0, 10))
    assert after.isfinite().all() and not after.equal(before)


def test_the_command_trains_it_to_write(tmp_path):
    text, out = tmp_path / "text.txt", tmp_path / "writer.safetensors"
    text.write_text("aab " * 400)  # what follows an "a" depends on the token before it
    options = ["--task=text", "--cell=mingru", "--hidden=8", "--steps=150", "--rate=0.05"]
    main(["train", str(text), "--out", str(out), *options], standalone_mode=False)
    model = rnnviz.load(out)
    assert not any("hh" in name for name in model.state_dict())
    assert rnnviz.write(model, "b a", length=7, temperature=0) == "b aab aab "


def test_its_curve_can_be_told_from_the_feedforward_networks():
    own, baseline = charts(show(mingru(view="learning")))["loss"]["data"][:2]
    assert own["marker"]["color"] != baseline["marker"]["color"]
    assert own["marker"]["symbol"] != baseline["marker"]["symbol"]
