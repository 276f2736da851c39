import copy
import subprocess
import sys

import numpy as np
import pytest
import torch
from torch import nn

import rnnviz
from tests.helpers import KINDS, close, refusal


def test_the_public_names():
    names = [
        "RnnvizError",
        "Trace",
        "explore",
        "influence",
        "load",
        "plot",
        "record",
        "report",
        "save",
        "tap",
        "trace",
        "write",
    ]
    assert dir(rnnviz) == names
    assert all(getattr(rnnviz, name).__doc__ for name in dir(rnnviz))
    code = """
import sys, rnnviz
rnnviz.plot(rnnviz.trace(rnnviz.load("en-bilstm"), "Hi"))
print("streamlit" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("batch_first", [False, True])
def test_every_form_of_input(kind, batch_first):
    module, x = KINDS[kind](3, 4, 2, batch_first=batch_first, bidirectional=True), torch.randn(5, 3)
    expected = module(x)[0]
    for given in (
        x,
        x.unsqueeze(1 - batch_first),
        x.numpy(),
        x.double().numpy()[::-1][::-1],
        x.tolist(),
    ):
        trace = rnnviz.trace(module, given)
        close(trace.output, expected, 1e-5)
    assert trace.tokens == ["1", "2", "3", "4", "5"] and trace.tags is None
    assert trace.names == list({"gru": "hrzn", "lstm": "hifgoc"}.get(kind, "h"))
    assert all(trace[name].shape == (2, 2, 5, 4) for name in trace.names)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float32, torch.float64])
def test_every_float_type(dtype):
    module, x = nn.LSTM(3, 4).to(dtype), torch.randn(5, 3).to(dtype)
    trace = rnnviz.trace(module, x)
    assert trace.output.dtype == dtype and len(trace.to_frame()) == 5 * 4 * 6
    close(trace.output, copy.deepcopy(module).double()(x.double())[0], 20 * torch.finfo(dtype).eps)
    assert rnnviz.plot(trace, "influence").data[0].z.shape == (5, 5)


def test_nothing_is_touched():
    module, x = nn.GRU(3, 4, 2, dropout=0.9), torch.randn(5, 3, requires_grad=True)
    before, random = copy.deepcopy(module.state_dict()), torch.get_rng_state()
    trace = rnnviz.trace(module, x)
    rnnviz.plot(trace, "influence")
    rnnviz.load("toy-zh-rnn")
    assert module.training and x.grad is None and all(p.grad is None for p in module.parameters())
    assert torch.get_rng_state().equal(random) and all(
        w.equal(before[name]) for name, w in module.state_dict().items()
    )
    close(trace.output, module.eval()(x)[0], 1e-6)
    assert trace.output.add_(0).requires_grad is False and not trace["r"].is_inference()


@pytest.mark.parametrize(
    ("module", "inputs", "key"),
    [
        (nn.LSTM(3, 4, proj_size=2), torch.ones(5, 3), "projection"),
        (nn.RNN(3, 4), torch.ones(5, 2), "width"),
        (nn.RNN(3, 4), torch.ones(5), "width"),
        (nn.RNN(3, 4), torch.ones(1, 5, 3), "batch"),
        (nn.RNN(3, 4), torch.ones(0, 3), "no_steps"),
        (nn.RNN(1, 4), [[1], [np.nan]], "not_finite"),
        (nn.RNN(3, 4), "text", "needs_numbers"),
        (nn.Linear(3, 4), torch.ones(5, 3), "module"),
        (rnnviz.load("toy-zh-rnn"), torch.ones(5, 3), "needs_text"),
        (rnnviz.load("toy-zh-rnn"), " ", "no_steps"),
    ],
)
def test_refusals(module, inputs, key):
    with refusal(key):
        rnnviz.trace(module, inputs)


def test_other_refusals(tmp_path):
    trace = rnnviz.trace(nn.RNN(1, 2), [[1.0]])
    calls = {
        "labels": lambda: rnnviz.trace(nn.RNN(1, 2), [[1.0]], tokens="ab"),
        "quantity": lambda: trace["f"],
        "no_gates": lambda: rnnviz.plot(trace, "gates"),
        "plot_kind": lambda: rnnviz.plot(trace, "pie"),
        "no_model": lambda: rnnviz.load(tmp_path),
    }
    for key, call in calls.items():
        with refusal(key):
            call()


def test_a_loaded_model_reads_text_or_tokens():
    model = rnnviz.load("en-bilstm")
    trace = rnnviz.trace(model, "I don't book rooms.")
    assert trace.tokens == ["I", "do", "n't", "book", "rooms", "."]
    assert (
        trace.tags
        == rnnviz.trace(model, trace.tokens).tags
        == ["PRON", "AUX", "PART", "VERB", "NOUN", "PUNCT"]
    )


def test_the_frame_counts_from_one():
    trace = rnnviz.trace(
        nn.GRU(2, 3, 2, bidirectional=True), torch.randn(4, 2), tokens=["a", "NA", "a", "b"]
    )
    frame = trace.to_frame()
    assert list(frame) == ["step", "token", "layer", "direction", "quantity", "unit", "value"]
    row = frame.query(
        "step == 2 and layer == 1 and direction == 'backward' and quantity == 'z' and unit == 3"
    )
    assert (row.token.item(), row.value.item()) == ("NA", trace["z"][0, 1, 1, 2].item())


@pytest.mark.parametrize("kind", ["states", "similarity", "trajectory", "influence", "gates"])
def test_plots_keep_tokens_as_text(kind):
    with torch.inference_mode():
        trace = rnnviz.trace(nn.LSTM(2, 3), torch.randn(3, 2), tokens=["<b>", "$x$", "<b>"])
        first = rnnviz.plot(trace, kind).data[0]
    assert (first.text if kind == "trajectory" else first.x) == (
        "&lt;b&gt;<sub>1</sub>",
        "&#36;x&#36;<sub>2</sub>",
        "&lt;b&gt;<sub>3</sub>",
    )
    assert "<th>&lt;b&gt;</th>" in trace._repr_html_()
    if kind == "states":
        close(first.z.T.copy(), trace.output)


@pytest.mark.parametrize("field", ["tokens", "tags"])
def test_labels_are_a_list_in_which_a_tensor_is_its_number(field):
    trace, ids = rnnviz.trace(nn.RNN(1, 2), [[1.0], [2.0]]), torch.tensor([7, 3])
    for labels in (ids, list(ids), ids.numpy()):
        setattr(trace, field, labels)
        assert getattr(trace, field) == ["7", "3"]
    for single in (7, ids[0]):
        with refusal("labels_list"):
            setattr(trace, field, single)
