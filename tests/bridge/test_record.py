"""`record` leaves the model alone, under whatever else PyTorch is doing, and never raises in it."""

import copy
import gc
import pickle
import weakref

import pytest
import torch
from torch import nn
from torch.nn.utils.parametrizations import spectral_norm, weight_norm
from torch.nn.utils.rnn import pack_padded_sequence
from torch.utils.checkpoint import checkpoint

import rnnviz
from rnnviz.bridge.recording import replayed_call
from rnnviz.core.modules import MODULE_CLASSES
from rnnviz.data.recording import Recording, named_traces
from tests.oracles import close, refusal
from tests.user_models import CharacterModel, Classifier, Forecaster, Translator

FORWARDS = [kind.forward for kind in MODULE_CLASSES]


@pytest.fixture(autouse=True)
def seeded_and_nothing_left_behind():
    torch.manual_seed(0)
    yield
    assert [kind.forward for kind in MODULE_CLASSES] == FORWARDS
    assert not torch.overrides.has_torch_function([torch.ones(1)])


class Noisy(nn.Module):
    def __init__(self):
        super().__init__()
        self.before = nn.Sequential(nn.Dropout(0.3), nn.BatchNorm1d(3))
        self.lstm = spectral_norm(nn.LSTM(2, 4, 2, dropout=0.4), "weight_hh_l0")

    def batch(self):
        return (torch.randn(5, 3, 2),)

    def loss(self, x):
        return self.lstm(self.before(x))[0].square().sum()


@pytest.mark.parametrize("kind", [Classifier, CharacterModel, Translator, Forecaster, Noisy])
def test_the_model_runs_to_the_bit_as_without_it(kind):
    def made():
        torch.manual_seed(0)
        return kind()

    def run(model):
        loss = model.loss(*model.batch())
        loss.backward()
        gradients = [parameter.grad for parameter in model.parameters()]
        return [loss, *gradients, *model.state_dict().values(), torch.get_rng_state()]

    expected = run(made())
    model = made()
    with rnnviz.record(model) as traces:
        found = run(model)
    assert traces and all(a.equal(b) for a, b in zip(found, expected, strict=True))


def test_nothing_stays_after_an_exception_or_in_a_copy():
    gru, x = nn.GRU(2, 3), torch.randn(4, 2)
    with pytest.raises(KeyboardInterrupt), rnnviz.record(gru) as traces:
        output, _ = gru(x)
        twins = [copy.deepcopy(gru), pickle.loads(pickle.dumps(gru))]
        for twin in twins:
            twin(x)
        with pytest.raises(RuntimeError):
            gru(torch.randn(4, 5))
        raise KeyboardInterrupt
    output.sum().backward()
    gru(x)
    assert len(traces[""]) == 1 and traces[""][0].gradient is None
    with rnnviz.record(twins[0]) as traces:
        twins[0](x)
    assert traces[""][0].output.equal(output)


def test_nested_blocks():
    model = Translator()
    batch = model.batch()
    with rnnviz.record(model) as outer:
        with rnnviz.record(model.decoder) as inner:
            model.loss(*batch).backward()
        model.loss(*batch)
    assert (len(inner["cell"]), len(outer["decoder.cell"])) == (5, 10)
    assert inner["cell"][0].gradient["c"].equal(outer["decoder.cell"][0].gradient["c"])
    assert outer["decoder.cell"][5].gradient is None


@pytest.mark.parametrize("mode", [torch.no_grad, torch.inference_mode])
def test_without_gradients(mode):
    model = CharacterModel()
    with mode(), rnnviz.record(model) as traces:
        model.loss(*model.batch())
    trace = traces["lstm"][0]
    assert len(trace.tokens) == 12 and trace.gradient is None
    assert not any(part.is_inference() for part in [trace["f"], *trace.network.tensors()])


def gradient_of(module, run):
    with rnnviz.record(module) as traces:
        run()
    ((_, trace),) = named_traces(traces)
    return trace.gradient and trace.gradient["h"]


def test_backward_passes_add_up_and_results_may_change_in_place():
    gru, x = nn.GRU(2, 3), torch.randn(4, 2)
    once = gradient_of(gru, lambda: gru(x)[0].sum().backward())

    def run():
        loss = gru(x)[0].mul_(3).sum()
        loss.backward(retain_graph=True)
        loss.backward()

    close(gradient_of(gru, run), 6 * once, 1e-5)


def test_frozen_weights():
    gru, head, x = nn.GRU(2, 3), nn.Linear(3, 1), torch.randn(4, 2)

    def run():
        head(gru(x)[0]).sum().backward()

    expected = gradient_of(gru, run)
    gru.requires_grad_(False)
    assert gradient_of(gru, run) is None  # the backward pass stops at the head
    x.requires_grad_()
    close(gradient_of(gru, run), expected, 1e-6)


@pytest.mark.parametrize("reentrant", [False, True])
def test_checkpointing(reentrant):
    gru, x = nn.GRU(2, 3, 2).double(), torch.randn(6, 2).double().requires_grad_()

    def run(call):
        first, h = call(x[:3], None)
        second, _ = call(x[3:], h)
        (first[0] + second[-1]).sum().backward()

    def checkpointed(x, h):
        return checkpoint(gru, x, h, use_reentrant=reentrant)

    close(gradient_of(gru, lambda: run(checkpointed)), gradient_of(gru, lambda: run(gru)))


@pytest.mark.skipif(torch.__version__ < "2.6", reason="compiling can't be switched off")
def test_a_model_that_was_compiled_and_has_run():
    model = Translator().decoder
    given = torch.randn(2, 1, 6), torch.randn(3, 1, 8), torch.randn(1, 8)
    compiled = torch.compile(model, backend="eager")
    expected = compiled(*given)
    with rnnviz.record(compiled) as traces:
        assert compiled(*given).equal(expected)
    assert [len(trace.tokens) for trace in traces["_orig_mod.cell"]] == [2]


def test_a_subclass_that_packs_and_is_called_by_its_forward():
    class Packing(nn.GRU):
        def forward(self, x, lengths):
            return super().forward(pack_padded_sequence(2 * x, lengths, enforce_sorted=False))[1]

    module, x = Packing(2, 3), torch.randn(4, 2, 2)
    with rnnviz.record(module) as traces:
        h_n = module.forward(x, [2, 4])
    assert traces[""][0].inputs.equal(2 * x[:2, 0]) and traces[""][0].state.equal(h_n[:, 0])


@pytest.mark.parametrize("kind", [nn.RNN, nn.LSTM])
@pytest.mark.parametrize("packed", [False, True])
def test_a_chaotic_network(kind, packed):
    module, x = kind(2, 64, 2, batch_first=True), torch.randn(2, 200, 2) / 100
    nn.init.normal_(module.weight_hh_l0, std=1.5)
    given = pack_padded_sequence(x, [200, 200], batch_first=True) if packed else x
    with rnnviz.record(module) as traces:
        _, state = module(given)
    trace = traces[""][0]
    assert (trace.rerun(trace.inputs, trace.tokens)["h"] - trace["h"]).abs().max() > 0.5
    close(trace["h"][:, 0, -1], (state[0] if kind is nn.LSTM else state)[:, 0], 0)


@pytest.mark.parametrize("autocast", [False, True])
def test_half_floats(autocast):
    dtype = torch.float32 if autocast else torch.bfloat16
    gru, cell = modules = nn.ModuleList([nn.GRU(4, 8, 2), nn.LSTMCell(8, 8)]).to(dtype)
    with torch.autocast("cpu", enabled=autocast), rnnviz.record(modules) as traces:
        output, state = gru(torch.randn(20, 1, 4, dtype=dtype))[0], None
        for x_t in output:
            state = cell(x_t, state)
        state[0].sum().backward()
    (below,), (above,) = traces.values()
    assert below["h"].dtype == dtype and below.gradient["h"].any()
    close(below.output, output[:, 0], 0)
    close(above.state[0], state[0][0], 0)


def test_a_network_that_overflows_is_recorded():
    rnn = nn.RNN(1, 2, nonlinearity="relu")
    nn.init.constant_(rnn.weight_hh_l0, 1e6)
    nn.init.ones_(rnn.bias_hh_l0)
    with rnnviz.record(rnn) as traces:
        output, _ = rnn(torch.zeros(12, 1))
    assert traces[""][0].overflow().step == output.isinf().nonzero()[0, 0]


def test_a_replay_that_differs_is_kept_as_observed(monkeypatch):
    monkeypatch.setattr("rnnviz.core.cells.gru.tanh", torch.sigmoid)
    gru, x = nn.GRU(2, 3, 2, bidirectional=True), torch.randn(4, 2, 2)
    with rnnviz.record(gru) as traces:
        outputs = [gru(x)[0] for _ in range(2)]
        outputs[1].sum().backward()
    with pytest.warns(UserWarning, match="can't be replayed") as caught:
        assert all(trace.names == ["h"] and not trace.has_network for trace in traces[""])
    last = traces[""][3]
    assert len(caught) == 1 and last.output.equal(outputs[1][:, 1]) and last.gradient is None


def test_refusals():
    for model in ("en-bilstm", torch.tanh):
        with refusal("record_model"), rnnviz.record(model):
            pass
    gru = nn.GRU(2, 3)
    for size in (-1, "2 GB", True, float("nan")):
        with refusal("record_max_bytes"), rnnviz.record(gru, max_bytes=size):
            pass
    with rnnviz.record(gru) as traces:
        gru(torch.randn(4, 2))
    with refusal("not_recorded"):
        traces["lstm"]


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize(
    "make", [lambda: nn.Linear(2, 3), lambda: torch.jit.script(nn.GRUCell(2, 3))]
)
def test_with_nothing_to_record_the_step_runs_and_the_message_shows_tap(make):
    model = make()
    with pytest.raises(rnnviz.RnnvizError, match=r"rnnviz\.tap\(h\)"), rnnviz.record(model):
        model(torch.randn(4, 2))[0].sum().backward()
    assert all(parameter.grad is not None for parameter in model.parameters())


def test_tensors_without_numbers_get_a_warning():
    cell, x = nn.GRUCell(2, 3), torch.randn(1, 2)
    with pytest.warns(UserWarning, match="torch.func"), rnnviz.record(cell) as traces:
        found = torch.func.grad(lambda x: cell(x).sum())(x)
    assert not traces and found.equal(torch.func.grad(lambda x: cell(x).sum())(x))
    with pytest.warns(UserWarning, match="meta device"), rnnviz.record(cell.to("meta")):
        cell(x.to("meta"))


def test_a_fault_of_ours_is_a_warning_after_the_step(monkeypatch):
    def fail(*_):
        raise MemoryError

    monkeypatch.setattr("rnnviz.bridge.recording.call.copied", fail)
    gru = nn.GRU(2, 3)
    with pytest.warns(UserWarning, match="MemoryError"), rnnviz.record(gru):
        gru(torch.randn(4, 2))[0].sum().backward()
    assert gru.weight_hh_l0.grad.any()


def test_nothing_is_replayed_until_a_trace_is_read(monkeypatch):
    replays = []
    replay = replayed_call.replay_batch
    monkeypatch.setattr(replayed_call, "replay_batch", lambda *a: replays.append(1) or replay(*a))
    lstm, x = nn.LSTM(2, 3, 2), torch.randn(4, 2, 2)
    with rnnviz.record(lstm) as traces:
        outputs = [lstm(x)[0] for _ in range(3)]
    expected, held = rnnviz.trace(lstm, x[:, 1]), weakref.ref(lstm)
    x.zero_()
    nn.init.zeros_(lstm.weight_hh_l0)
    del lstm, outputs
    gc.collect()
    assert held() is None and len(traces[""]) == 6 and not replays
    close(traces[""][1]["f"], expected["f"], 1e-6)
    assert traces[""][0].names and len(replays) == 1
    twin = pickle.loads(pickle.dumps(traces))[""][1]
    assert twin["f"].equal(traces[""][1]["f"]) and twin.origin == (0, 1, 0)


def test_it_stops_at_max_bytes():
    gru, x = nn.GRU(8, 32), torch.randn(100, 4, 8)
    a_call = 4 * 100 * 4 * (8 + 32 + 32)  # bytes of the inputs, the output and its gradient

    def count(max_bytes):
        with rnnviz.record(gru, max_bytes=max_bytes) as traces:
            sum(gru(x)[0].sum() for _ in range(5)).backward()
        assert all(trace.gradient["h"].any() for trace in traces.get("", []))
        return len(traces.get("", []))

    assert count(None) == 20
    for max_bytes, expected in [(2.6 * a_call, 8), (0, 0)]:
        with pytest.warns(UserWarning, match="max_bytes") as caught:
            assert count(max_bytes) == expected
        assert len(caught) == 1


def test_attention_keeps_its_fast_path():
    layer = nn.TransformerEncoderLayer(8, 2, 16, batch_first=True).eval()
    gru, x = nn.GRU(8, 8), torch.randn(3, 5, 8)
    with torch.no_grad():
        expected = layer(gru(x)[0])
        with rnnviz.record(gru):
            assert layer(gru(x)[0]).equal(expected)


def test_traces_are_on_the_cpu_whatever_the_default_device():
    gru, x = nn.GRU(2, 3, bias=False), torch.randn(4, 2, requires_grad=True)
    with torch.device("meta"), rnnviz.record(gru) as traces:
        gru(x)[0].sum().backward()
    close(traces[""][0].input_gradient, x.grad, 1e-6)


def test_equations_of_its_own_get_a_warning():
    class Linear(nn.RNNCell):
        def forward(self, x):
            return x @ self.weight_ih.T

    model = nn.ModuleDict({"own": Linear(2, 3), "unused": nn.GRU(2, 3)})
    with pytest.warns(UserWarning, match="“own”") as caught, rnnviz.record(model) as traces:
        model["own"](torch.randn(1, 2))
    assert len(caught) == 1 and not traces


def test_a_gradient_of_a_gradient_gets_a_warning():
    gru, x = nn.GRU(2, 3), torch.randn(4, 2, requires_grad=True)
    with pytest.warns(UserWarning, match="create_graph"), rnnviz.record(gru) as traces:
        (expected,) = torch.autograd.grad(gru(x)[0].sum(), x, create_graph=True)
    close(traces[""][0].input_gradient, expected.detach(), 1e-6)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_weight_norm_on_a_module_that_is_used_twice(dtype):
    gru = weight_norm(nn.GRU(3, 3).to(dtype), "weight_hh_l0")
    x = torch.randn(4, 3, dtype=dtype, requires_grad=True)
    with rnnviz.record(gru) as traces:
        between, _ = gru(x)
        between.retain_grad()
        output, _ = gru(between)
        output.square().sum().backward()
    first, second = traces[""]
    assert second["z"].dtype == dtype and second.output.equal(output)
    close(first.input_gradient, x.grad, 1e-6)
    close(second.input_gradient, between.grad, 1e-6)


def test_whatever_holds_traces_gives_them_by_name():
    trace = rnnviz.trace(nn.GRU(2, 3), torch.randn(4, 2))
    mixed = iter([trace, Recording({"gru": [trace, trace]}), [trace]])
    assert dict(Recording.of(mixed)) == {"": [trace, trace], "gru": [trace, trace]}
    with refusal("no_traces"):
        Recording.of(mixed)
    for wrong in ("text", torch.ones(2), [None]):
        with refusal("needs_traces"):
            Recording.of(wrong)


def test_a_cells_gradient_is_at_the_state_that_it_returned_though_that_is_changed_in_place():
    cell, x = nn.GRUCell(2, 3), torch.randn(2, 1, 2)
    with rnnviz.record(cell) as traces:
        cell(x[1], cell(x[0]).mul_(2)).sum().backward()
    first = cell(x[0])
    (expected,) = torch.autograd.grad(cell(x[1], 2 * first).sum(), first)
    close(traces[""][0].gradient["h"][0, 0, :1], expected, 1e-6)
