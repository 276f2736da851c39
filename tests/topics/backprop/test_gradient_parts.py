"""The shares, the truncation and the backward circuit, against autograd on PyTorch's own cells."""

import math
import re
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from torch import sigmoid, tanh

from rnnviz.topics.backprop import circuit_view, shared_weights, truncation
from rnnviz.topics.backprop.circuit import routes, way_back
from rnnviz.topics.backprop.exercise import exercise_of
from rnnviz.topics.backprop.flow import flat
from rnnviz.topics.backprop.truncation import deviation
from rnnviz.ui.markup import to_json
from tests.helpers import elements, numbers, says, scene, text_of, verdicts
from tests.topics.claims import by_id
from tests.topics.gates.test_circuit import wires

LONG = "昨天下午我和妹妹在河边画画"
DEEP = {"layers": 2, "bi": 1, "layer": 1, "init": "scaled"}
EXACT = {"rtol": 1e-10, "atol": 1e-14}


def pytorch_cell(found, layer, direction):
    """With the weights that ran."""
    w_xh, w_hh, b_xh, b_hh = found.network.weights[layer][direction].values()
    cell = found.cell.step_module(len(w_xh), len(w_hh), **found.cell.module_options).double()
    stored = {"weight_ih": w_xh.T, "weight_hh": w_hh.T, "bias_ih": b_xh, "bias_hh": b_hh}
    cell.load_state_dict(stored)
    return cell


def unrolled(found, cut_before=()):
    """Every place gets a cell of its own, so its weights' gradient is that step's share."""
    exercise = exercise_of(found)
    below = list(found.trace.inputs.clone())
    places = {}
    for layer in range(found.network.depth):
        for direction in range(found.network.directions):
            h = c = torch.zeros(found.network.hidden).double()
            for step in range(len(below))[:: -1 if direction else 1]:
                if (direction, step) in cut_before:
                    h, c = h.detach(), c.detach()
                cell = pytorch_cell(found, layer, direction)
                read = [state.clone().requires_grad_() for state in (h, c)]
                if found.cell.name == "lstm":
                    h, c = cell(below[step], tuple(read))
                else:
                    h = c = cell(below[step], read[0])
                for tensor in (h, c, *read):
                    tensor.retain_grad()
                places[layer, direction, step] = SimpleNamespace(
                    cell=cell, x=below[step].detach(), read=read, h=h, c=c
                )
        directions = range(found.network.directions)
        below = [torch.cat([places[layer, d, t].h for d in directions]) for t in range(len(below))]
    head = exercise.trace.head
    scores = torch.stack(below) @ head.w_hq.clone() + head.b_q.clone()
    steps = exercise.targets.steps if exercise.sent is None else [exercise.sent]
    wanted = [head.classes.index(exercise.targets.names[step]) for step in steps]
    torch.nn.functional.cross_entropy(scores[steps], torch.tensor(wanted)).backward()
    return places


@pytest.mark.parametrize(
    "keys",
    [
        {"row": 2, "unit": 4},
        {"cell": "gru", "gate": "n", "text": LONG, "step": 8, "hidden": 11, "row": 10},
        {"cell": "lstm", "gate": "f", "dir": "backward", "loss": 2, **DEEP},
    ],
)
def test_each_share_and_their_sum(keys):
    found = scene(**keys)
    layer, direction, _ = found.at
    places = unrolled(found)
    columns = found.cell.columns(found.block, found.network.hidden)
    steps = range(len(found.trace.tokens))
    true = [places[layer, direction, t].cell.weight_hh.grad.T[:, columns].numpy() for t in steps]
    shares = shared_weights.shares(found, exercise_of(found).gradient())
    assert [step for share in shares for step in share.steps] == list(steps)
    grouped = [sum(true[step] for step in share.steps) for share in shares]
    for share, expected in zip(shares, grouped, strict=True):
        np.testing.assert_allclose(share.matrix, expected, **EXACT)
        np.testing.assert_allclose(share.size, np.linalg.norm(expected), **EXACT)

    content = shared_weights.view(found)
    entry = found.settings.row - 1, found.unit
    written = numbers(text_of(by_id(content, "entry-sum")))[2:]
    assert written == pytest.approx([m[entry] for m in [*grouped, sum(true)]], abs=5.1e-5)
    largest = np.argmax([np.linalg.norm(share) for share in true])
    assert says(content, "shared.largest", step=largest + 1)
    first, start = (len(steps), f"←H_{len(steps) + 1}^(1)") if direction else (1, "H_0")
    assert says(content, "shared.first", step=first, state=start)
    window = {"rows": "9–11", "columns": "1–8", "hidden": 11}
    assert says(content, "shared.window", height=11, **window) == (found.network.hidden == 11)


@pytest.mark.parametrize(
    ("keys", "cut_before"),
    [
        ({"truncate": 2}, {(0, 2)}),
        ({"truncate": 1, "loss": 4, "cell": "gru"}, {(0, 1), (0, 2), (0, 3)}),
        ({"truncate": 3, "cell": "lstm", "dir": "backward", **DEEP}, {(0, 1), (1, 2)}),
    ],
)
def test_what_truncation_loses(keys, cut_before):
    found = scene(**keys)
    layer, direction, _ = found.at
    runs = unrolled(found), unrolled(found, cut_before)

    def whole(places):
        by_pass = {}
        for at, place in places.items():
            *parts, b_hh = (weight.grad.flatten() for weight in place.cell.parameters())
            if found.cell.name == "gru":  # the equations have one bias, but for the reset block
                parts.append(b_hh.chunk(3)[2])
            share = torch.cat(parts)
            by_pass[at[:2]] = by_pass.get(at[:2], 0) + share
        return torch.cat(list(by_pass.values()))

    true, cut = map(whole, runs)
    angle = math.degrees(math.acos(true @ cut / true.norm() / cut.norm()))
    lost = float((true - cut).norm() / true.norm())
    gradients = [exercise_of(found).gradient(k) for k in (0, keys["truncate"])]
    off = deviation(*map(flat, gradients))
    assert (off.angle, off.lost) == pytest.approx((angle, lost), rel=1e-10)

    content = truncation.view(found)
    assert says(content, "truncation.off", angle=f"{angle:.1f}", lost=f"{lost:.0%}")
    assert verdicts(content) == ["downhill" if angle < 90 else "uphill"]
    for name, vector in [("true", true), ("cut", cut)]:
        length = {"name": found.t(f"truncation.{name}"), "size": f"{vector.norm():.3f}"}
        assert says(content, "truncation.length", **length)
    pairs = [div for div in elements(content, "div") if "title" in div.attributes]
    for step, pair in enumerate(pairs):
        expected = [float(places[layer, direction, step].h.grad.norm()) for places in runs]
        assert numbers(pair.attributes["title"])[1:] == pytest.approx(expected, abs=5.1e-4)
    marked = {step for step, pair in enumerate(pairs) if "cut" in pair.attributes["class"]}
    assert marked == {step + d for d, step in cut_before if d == direction}


def equations(place, is_lstm):
    """The step again, from the equations, sent the gradient that PyTorch's cell was sent."""
    cell = place.cell
    h, c = (state.detach().requires_grad_() for state in place.read)
    h_in = h.detach().requires_grad_()  # as the weights read it
    x = cell.weight_ih @ place.x + cell.bias_ih
    memory = cell.weight_hh @ h_in + cell.bias_hh
    on = {"weights": h_in}
    if is_lstm:
        for name, total in zip("ifgo", (x + memory).chunk(4), strict=True):
            on |= {f"{name} total": total, name: tanh(total) if name == "g" else sigmoid(total)}
        on |= {"belt": c, "kept": on["f"] * c, "written": on["i"] * on["g"]}
        new = on["kept"] + on["written"]
        on["squeezed"] = tanh(new)
        on["output"] = on["o"] * on["squeezed"]
        results = on["output"], new
    else:
        (x_r, x_z, x_n), (m_r, m_z, m_n) = x.chunk(3), memory.chunk(3)
        on |= {"r total": x_r + m_r, "z total": x_z + m_z, "n memory": m_n, "belt": h}
        on |= {"r": sigmoid(on["r total"]), "z": sigmoid(on["z total"])}
        on["n total"] = x_n + on["r"] * m_n
        on["n"] = tanh(on["n total"])
        on |= {"kept": on["z"] * h, "written": (1 - on["z"]) * on["n"]}
        results = (on["kept"] + on["written"],)
    torch.testing.assert_close(results[0], place.h)
    return on, results


@pytest.mark.parametrize("cell", ["gru", "lstm"])
@pytest.mark.parametrize("keys", [{"step": 3, "unit": 2}, {"step": 2, "dir": "backward", **DEEP}])
def test_every_wire_on_the_way_back(cell, keys):
    found = scene(cell=cell, **keys)
    at, unit = found.at, found.unit
    places = unrolled(found)
    place = places[at]
    on, results = equations(place, cell == "lstm")
    following = places[at._replace(step=2 * at.step - at.previous.step)]
    sent = (place.h.grad, following.read[1].grad)[: len(results)]
    true = dict(zip(on, torch.autograd.grad(results, list(on.values()), sent), strict=True))
    true |= {"old": place.read[len(results) - 1].grad, "new": sent[-1]}
    true = {name: values[unit].item() for name, values in true.items()}

    shown = wires(circuit_view.view(found))
    shown.pop("write opening", None)
    assert shown == pytest.approx(true, abs=5.1e-4)

    gradient = exercise_of(found).gradient()
    way = way_back(gradient, at, unit)
    valves = way.wires.valves
    exact = {"weights": way.through_weights, "belt": valves["keep"].before}
    exact |= {"kept": valves["keep"].after, "written": valves["write"].after}
    for name in found.cell.block_names:
        exact[name] = gradient[name][at][unit].item()
        exact[f"{name} total"] = gradient.totals[name][at][unit].item()
    if cell == "lstm":
        exact |= {"new": way.from_next, "output": valves["read"].after}
        exact["squeezed"] = valves["read"].before
    else:
        exact["n memory"] = gradient.at_memory["n"][at][unit].item()
    assert exact == pytest.approx({name: true[name] for name in exact}, rel=1e-10, abs=1e-14)


@pytest.mark.parametrize("direction", [0, 1])
@pytest.mark.parametrize("cell", ["gru", "lstm"])
def test_the_two_routes(cell, direction):
    """The belt is the product of the keep gates. With the belt detached, the weights are left."""
    found = scene(cell=cell, bi=1, text=LONG[:6])
    module = pytorch_cell(found, 0, direction)
    inputs = found.trace.inputs.flip(0) if direction else found.trace.inputs.clone()
    keep = found.trace[found.cell.keep_gate][0, direction]
    keep = keep.flip(0) if direction else keep.clone()
    h = c = torch.zeros(1, 5).double()
    belt = []
    for x, gate in zip(inputs[:, None], keep, strict=True):
        if cell == "lstm":
            h, c = module(x, (h, c.detach()))
        else:
            h = c = module(x, h) - gate * (h - h.detach())
        belt.append(c)
    by_weights = torch.cat(torch.autograd.grad(belt[-1][0, 2], belt)).norm(dim=1)
    by_belt = torch.stack([keep[step + 1 :, 2].prod() for step in range(6)])
    for route, true in zip(
        routes(found.trace, 0, direction, 2), (by_belt, by_weights), strict=True
    ):
        torch.testing.assert_close(route.flip(0) if direction else route, true, **EXACT)


@pytest.mark.parametrize(("cell", "force"), [("lstm", "1f_f1_1"), ("gru", "1f_z1_1")])
def test_an_open_gate_keeps_all_of_it(cell, force):
    free, forced = (scene(cell=cell, text=LONG * 2, force=held) for held in ("", force))
    assert numbers(text_of(by_id(circuit_view.view(free), "arrival")))[1] < 0.01
    sentence = by_id(circuit_view.view(forced), "arrival")
    assert verdicts(sentence) == ["belt_whole"] and numbers(text_of(sentence))[1] == 1


def huge_gradient(cell):
    """States that stay at 0, where the slope is 1, and a W_hh that multiplies by 1000."""
    block = {"rnn": "h", "gru": "n"}[cell]
    edits = f"xh1f_画_{block}1_0 hh1f_1_{block}1_1000 b1f_1_{block}1_0"
    edits += " bn1f_1_n1_0" if cell == "gru" else ""
    return {"cell": cell, "gate": "n", "hidden": 1, "text": "画" * 200, "edits": edits}


@pytest.mark.parametrize(
    ("part", "keys", "claim"),
    [
        (shared_weights, {"text": LONG * 3, "loss": 39, "memory": 0.05}, "vanished"),
        (shared_weights, {"text": "画"}, "nothing"),
        (shared_weights, huge_gradient("rnn"), "exploded"),
        (truncation, huge_gradient("rnn") | {"truncate": 2}, "exploded"),
        (truncation, {"memory": 0, "truncate": 1}, "nothing_lost"),
        (truncation, {"truncate": 9}, "whole"),
        (truncation, {"text": "画"}, "one_step"),
        (circuit_view, huge_gradient("gru") | {"step": 2}, "exploded"),
        (circuit_view, {"cell": "lstm", "loss": 2}, "unreached"),
        (circuit_view, {"cell": "gru", "loss": 4, "truncate": 1, "step": 2}, "cut"),
        (circuit_view, {"cell": "gru", "truncate": 1}, "stops"),
        (circuit_view, {"cell": "gru", "text": "画"}, "one_step"),
    ],
)
def test_what_has_no_ordinary_number_is_named(part, keys, claim):
    if len(keys.get("text", "")) == 200:
        keys = keys | {"target": "tags", "tags": "200_NOUN"}
    content = part.view(scene(**keys))
    assert claim in verdicts(content)
    assert not re.search(r"\b(nan|inf)\b", to_json(content), re.IGNORECASE)
