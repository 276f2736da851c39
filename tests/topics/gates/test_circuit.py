"""Every number in the circuit, against PyTorch's own cells and the equations."""

import pytest
import torch
from torch import sigmoid, tanh

from rnnviz.core.cell import Factor, Update
from rnnviz.core.cells.gru import GRU
from rnnviz.errors import RnnvizError
from rnnviz.pages.explore.body import show
from rnnviz.topics.gates import gates_view
from rnnviz.topics.gates.circuit import pipes
from rnnviz.topics.gates.presets import network_keys
from tests.helpers import (
    charts,
    elements,
    numbers,
    says,
    scene,
    text_of,
)
from tests.topics.claims import (
    by_id,
    check_share,
    links,
)


def wires(content):
    found = {}
    for part in [part for tag in ("text", "tspan", "td") for part in elements(content, tag)]:
        if "data-wire" in part.attributes:
            found[part.attributes["data-wire"]] = numbers(text_of(part))[-1]
    return found


def openings(content):
    """From the gap between each valve's jaws, in a pipe that is 20 wide."""
    jaws = [part for part in elements(content, "path") if part.attributes.get("class") == "jaws"]
    return sorted(numbers(part.attributes["d"])[1] / 10 for part in jaws)


def pytorch_step(found):
    """PyTorch's cell with this pass's weights, its input, and its state before and after."""
    layer, direction, step = found.at
    inputs = found.trace.layer_inputs(layer)
    cell = found.cell.step_module(
        inputs.shape[1], found.network.hidden, **found.cell.module_options
    )
    suffix = f"_l{layer}_reverse" if direction else f"_l{layer}"
    stored = found.model.rnn.state_dict()
    cell.double().load_state_dict({name: stored[name + suffix] for name in cell.state_dict()})
    cell.requires_grad_(False)
    zero = torch.zeros(found.network.hidden).double()
    after = (zero, zero) if found.cell.name == "lstm" else zero
    for x in inputs[step:].flip(0) if direction else inputs[: step + 1]:
        before, after = after, cell(x, after)
    return cell, inputs[step], before, after


def sums(cell, x, h, letters):
    """The wires of each block's column, for blocks in PyTorch's order."""
    parts = [cell.weight_ih @ x, cell.weight_hh @ h, cell.bias_ih + cell.bias_hh]
    found = {}
    for index, letter in enumerate(letters):
        terms = [part.chunk(len(letters))[index] for part in parts]
        for name, term in zip(["input", "memory", "bias"], terms, strict=True):
            found[f"{letter} {name}"] = term
        found[f"{letter} total"] = sum(terms)
    return found


def rnn_wires(cell, x, h, new):
    return sums(cell, x, h, "h") | {"old": h, "h": new, "new": new}, []


def gru_wires(cell, x, h, new):
    found = sums(cell, x, h, "rzn")
    r, z = sigmoid(found["r total"]), sigmoid(found["z total"])
    found["n bias"] = cell.bias_ih.chunk(3)[2]
    found["n memory"] = found["n memory"] + cell.bias_hh.chunk(3)[2]
    found["n reset"] = r * found["n memory"]
    found["n total"] = found["n input"] + found["n bias"] + found["n reset"]
    n = tanh(found["n total"])
    found |= {"r": r, "z": z, "n": n, "write opening": 1 - z}
    found |= {"old": h, "kept": z * h, "written": (1 - z) * n, "new": new}
    return found, [r, z, 1 - z]


def lstm_wires(cell, x, before, after):
    found = sums(cell, x, before[0], "ifgo")
    i, f, o = (sigmoid(found[f"{letter} total"]) for letter in "ifo")
    g = tanh(found["g total"])
    found |= {"i": i, "f": f, "g": g, "o": o, "old": before[1], "kept": f * before[1]}
    found |= {"written": i * g, "new": after[1], "squeezed": tanh(after[1]), "output": after[0]}
    return found, [i, f, o]


@pytest.mark.parametrize(
    "place",
    [
        {"step": 1},
        {"step": 4, "unit": 5, "act": "relu"},
        {"layers": 2, "bi": 1, "layer": 2, "dir": "backward", "step": 2, "unit": 3},
        {"layers": 2, "bi": 1, "layer": 1, "dir": "backward", "step": 4, "unit": 2},
    ],
)
@pytest.mark.parametrize(
    ("cell", "truth"), [("rnn", rnn_wires), ("gru", gru_wires), ("lstm", lstm_wires)]
)
def test_every_wire_and_valve_has_its_true_value(cell, truth, place):
    found = scene(view="gates", cell=cell, **place)
    expected, valves = truth(*pytorch_step(found))
    content = gates_view.view(found)
    of_unit = {name: values[found.unit].item() for name, values in expected.items()}
    assert wires(content) == pytest.approx(of_unit, abs=5.1e-4)
    gaps = sorted(values[found.unit].item() for values in valves)
    assert openings(content) == pytest.approx(gaps, abs=5.1e-4)


def test_a_trained_gru_keeps_its_second_bias_under_the_reset_valve():
    plain = wires(gates_view.view(scene(cell="gru", step=1, edits="bn1f_1_n1_0")))
    biased = wires(gates_view.view(scene(cell="gru", step=1, edits="bn1f_1_n1_2")))
    assert (plain["n memory"], biased["n memory"]) == (0, 2)
    assert biased["n reset"] == pytest.approx(2 * biased["r"], abs=2e-3)


def test_a_feedforward_layer_has_no_wire_from_the_step_before():
    found = scene(model="en-feedforward", text="I saw the saw", step=2)
    shown = wires(gates_view.view(found))
    assert shown.keys() == {"h input", "h bias", "h total", "h", "new"}
    assert shown["h total"] == pytest.approx(shown["h input"] + shown["h bias"], abs=2e-3)
    assert shown["new"] == pytest.approx(found.trace["h"][found.at][0].item(), abs=5.1e-4)


def test_the_sentence_reads_the_wires():
    content = gates_view.view(scene(cell="lstm", step=3, unit=2))
    (story,) = [p for p in elements(content, "p") if p.attributes.get("id") == "story"]
    shown = wires(content)
    kept, read = round(100 * shown["f"]), round(100 * shown["o"])
    told = [3, 2, kept, shown["old"], shown["written"], shown["new"], read, shown["output"]]
    assert numbers(text_of(story)) == told


def test_a_forced_gate_shows_no_sum_and_the_states_stand_beside_the_free_ones():
    found = scene(cell="lstm", force="1f_f1_0")
    content = gates_view.view(found)
    shown = wires(content)
    assert (shown["f"], shown["kept"]) == (0, 0) and "f bias" not in shown
    assert says(content, "force.mark_0") and "1000" not in text_of(content)
    free = scene(cell="lstm")
    figures = charts(content)
    lines = {line["name"]: line["y"] for line in figures["course"]["data"]}
    assert (lines["C, unforced"] == free.selected("c")[:, 0]).all()
    assert (lines["C"] == found.selected("c")[:, 0]).all()
    assert (figures["before"]["data"][0]["z"] == free.selected().T).all()
    assert (figures["after"]["data"][0]["z"] == found.selected().T).all()


def test_a_gate_that_is_held_never_shows_the_number_that_holds_it():
    by_hand = scene(view="gates", **network_keys("store"), text="7.?x", step=1)
    forced = {"cell": "lstm", "force": "1f_i1_0", "gate": "i"}
    for found in [by_hand, scene(**forced), scene(**forced, view="weights")]:
        content = show(found)
        texts = [text_of(part) for tag in ("text", "td", "p") for part in elements(content, tag)]
        assert not [text for text in texts if "1000" in text]


def test_the_circuit_opens_on_its_states_and_boxes_alone():
    content = gates_view.view(scene(cell="lstm"))
    (picture,) = [svg for svg in elements(content, "svg") if "circuit" in svg.attributes["class"]]
    texts = elements(picture, "text")
    in_sight = [text for text in texts if "minor" not in text.attributes.get("class", "")]
    assert wires(in_sight).keys() == {"old", "new", "output", "f", "i", "g", "o"}


def test_a_cell_with_more_paths_is_refused_and_not_drawn_in_part():
    class Leaky(GRU):
        updates = (Update("h", (*GRU.updates[0].products, (Factor("n"),))),)

    with pytest.raises(RnnvizError, match="paths"):
        pipes(Leaky())


def test_the_average_of_the_keep_gate_is_the_heatmaps():
    for keys in links(25):
        found = scene(**keys)
        if found.cell.gates:
            content = gates_view.view(found)
            panels = {panel["name"]: panel for panel in charts(content)["gates"]["data"]}
            keep_gate = "z" if keys["cell"] == "gru" else "f"
            check_share(text_of(by_id(content, "average")), panels[keep_gate]["customdata"].mean())


def test_a_gate_that_is_nearly_shut_or_open_is_not_said_to_be_so():
    for bias, said in [(-12, "<1%"), (12, ">99%")]:
        found = scene(view="gates", cell="lstm", hidden=1, edits=f"b1f_1_f1_{bias}")
        assert said in text_of(by_id(show(found), "average"))
