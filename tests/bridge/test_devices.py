"""What a GPU brings, each by a stand-in on the CPU."""

import json
import pickle
import threading
from contextlib import ExitStack
from typing import get_args

import pytest
import torch
from torch import nn

import rnnviz
from rnnviz.bridge.recording import replayed_call
from rnnviz.data.recording import Recording
from rnnviz.hosts.explore import Explorer
from rnnviz.views import ExploreLink
from tests.bridge.own_cells import Loop
from tests.oracles import close


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.fixture(params=["set", "with"])
def on_meta(request):
    """Call it to make meta the default device until the test ends."""
    with ExitStack() as stack:

        def switch():
            if request.param == "with":
                stack.enter_context(torch.device("meta"))
            else:
                torch.set_default_device("meta")
                stack.callback(torch.set_default_device, None)

        yield switch


def test_another_default_device(on_meta, tmp_path):
    lstm, x = nn.LSTM(2, 3), torch.randn(6, 4, 2)

    def everything():
        with rnnviz.record(lstm) as traces:
            lstm(x)[0].sum().backward()
        rnnviz.save(traces, tmp_path / "run.safetensors")
        trace, report = traces[""][0], rnnviz.report(rnnviz.load(tmp_path / "run.safetensors"))
        kinds = ["states", "similarity", "trajectory", "influence", "gates", "fading", "gradient"]
        tagged = rnnviz.trace(rnnviz.load("en-bilstm"), "Book a room.")
        return [
            rnnviz.trace(lstm, x[:, 0].tolist()).output.tolist(),
            [tagged.tags, tagged._repr_html_(), trace.to_frame().to_csv()],
            [str(report.compare(report)), report._repr_html_(), report.to_frame().to_csv()],
            [rnnviz.plot(trace, kind).to_json() for kind in kinds],
            rnnviz.write(rnnviz.load("names-lstm"), "a", seed=1),
            rnnviz.influence(lambda x: lstm(x)[0][-1], x, step_axis=0).tolist(),
        ]

    expected = everything()
    on_meta()
    assert everything() == expected and torch.empty(0).is_meta


def test_explore_answers_under_another_default_device(on_meta, caplog):
    explorer = Explorer(Recording.of(rnnviz.trace(nn.LSTM(2, 3), torch.randn(6, 2))))
    inbox = {"id": "a", "patches": []}
    on_meta()
    for view in get_args(ExploreLink.model_fields["view"].annotation):
        reply = explorer.answer({"keys": {"lang": "en", "view": view}, "inbox": inbox})
        assert json.loads(reply)["keys"]["lang"] == "en"
    assert not caplog.records  # a view that fails is logged


def test_the_users_own_code_keeps_their_default_device(on_meta):
    trace, x, seen = rnnviz.trace(nn.GRU(2, 3), torch.randn(6, 2)), torch.randn(3, 4), []

    def traces():
        seen.append(torch.empty(0).device.type)
        yield trace

    def function(x):
        seen.append(torch.empty(0).device.type)
        return x.cumsum(1)

    on_meta()
    rnnviz.report(traces())
    rnnviz.influence(function=function, inputs=x)
    assert len(seen) > 2 and set(seen) == {"meta"}
    assert pickle.loads(pickle.dumps(rnnviz.report)) is rnnviz.report


@pytest.mark.skipif(torch.__version__ < "2.3", reason="its scaler needs a GPU")
@pytest.mark.parametrize("kind", [lambda: nn.LSTM(3, 4, 2), Loop])
def test_gradients_under_a_grad_scaler_are_those_of_the_loss(kind):
    model, x = kind(), torch.randn(5, 2, 3)
    scaler = torch.amp.GradScaler("cpu")
    with rnnviz.record(model) as traces:
        scaler.scale(model(x)[0].sum()).backward()
        model(x)[0].sum().backward()
    scaled, _, plain, _ = traces[""]
    assert scaler.get_scale() == 65536 and plain.gradient["h"].any()
    close(scaled.gradient["h"], plain.gradient["h"], 1e-6)


def test_replicas_get_a_warning():
    gru = nn.GRU(2, 3)
    replica = gru._replicate_for_data_parallel()  # as nn.DataParallel does for each GPU
    for name, parameter in gru.named_parameters():
        setattr(replica, name, parameter.clone())
    with pytest.warns(UserWarning, match="DataParallel"), rnnviz.record(gru):
        thread = threading.Thread(target=replica, args=[torch.randn(4, 2)])
        thread.start()
        thread.join()


def test_products_in_tf32_on_large_inputs(monkeypatch):
    def in_tf32(tensor):
        """With 10 of float32's 23 bits of fraction."""
        return (tensor.detach().view(torch.int32) & -(2**13)).view(torch.float32)

    gru, x = nn.GRU(16, 32), 1000 * torch.randn(30, 2, 16)
    with torch.no_grad(), rnnviz.record(gru) as traces:
        output, _ = gru(in_tf32(x))
    (call,) = traces.by_module.sequences()[""].calls
    call.call.inputs.copy_(x)  # as if the kernel had rounded them itself
    call.precision = replayed_call._TF32
    assert (gru(x)[0] - output).abs().max() > 0.1
    assert traces[""][0].has_network and traces[""][0].output.equal(output[:, 0])


@pytest.mark.skipif(torch.__version__ < "2.6", reason="compiling can't be switched off")
def test_blocks_that_overlap_in_two_threads_leave_compiling_on():
    compiled = torch.compile(lambda: torch.compiler.is_compiling(), backend="eager")
    entered, may_leave = threading.Event(), threading.Event()

    def other():
        with rnnviz.record(nn.GRU(2, 3)):
            entered.set()
            may_leave.wait(10)

    thread = threading.Thread(target=other)
    with rnnviz.record(nn.GRU(2, 3)):
        thread.start()
        entered.wait(10)
    assert not compiled()
    may_leave.set()
    thread.join()
    assert compiled()
