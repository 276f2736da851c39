"""Any cell, with any change to its state between calls, against the model's own loop."""

import threading
from dataclasses import dataclass

import pytest
import torch
from torch import nn
from torch.utils.checkpoint import checkpoint

import rnnviz
from tests.bridge.own_cells import Plain, TwoStates
from tests.oracles import close, refusal

# Checkpointing in torch 2.4 warns of a call of its own.
pytestmark = pytest.mark.filterwarnings("error", "ignore:`torch.cpu.amp.autocast")

STEPS, BATCH, HIDDEN = 6, 4, 12
CELLS = {"own": Plain, "pytorch": lambda: nn.GRUCell(3, HIDDEN)}


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.fixture(params=CELLS)
def cell(request):
    return CELLS[request.param]()


def lengths(traces, name=""):
    return [len(trace.tokens) for trace in traces[name]]


def loop(cell, between=lambda h, *_: h, h=None, x=None):
    """Each step's state. `between` gets it, the one before, and the step."""
    h = torch.zeros(BATCH, HIDDEN) if h is None else h
    states = []
    for t, x_t in enumerate(torch.randn(STEPS, BATCH, 3) if x is None else x):
        states.append(cell(x_t[: len(h)], h))
        if states[-1].requires_grad:
            states[-1].retain_grad()
        h = between(states[-1], h, t)
    return states


class OwnNorm(nn.Module):
    def forward(self, h):
        return h / h.norm(dim=-1, keepdim=True)


NORM = OwnNorm()
ENDS = torch.tensor([[6], [2], [4], [1]])
BETWEEN = {
    "handed": lambda h, *_: h,
    "normed": lambda h, *_: nn.functional.layer_norm(h, [HIDDEN]),
    "own_norm": lambda h, *_: NORM(h),
    "dropped": lambda h, *_: nn.functional.dropout(h, 0.3),
    "units_masked": lambda h, *_: h * (torch.arange(HIDDEN) % 2),
    "padding_masked": lambda h, before, t: torch.where(t < ENDS, h, before),
    "detached_and_normed": lambda h, *_: NORM(h.detach()),
}


@pytest.mark.parametrize("between", BETWEEN)
@pytest.mark.parametrize("has_gradients", [True, False])
def test_states_and_gradients_are_the_loops_own(cell, between, has_gradients):
    def run():
        torch.manual_seed(1)
        cell.zero_grad()
        states = loop(cell, BETWEEN[between])
        if has_gradients:
            torch.stack(states).sin().sum().backward()
        found = [*states, *(p.grad for p in cell.parameters() if has_gradients)]
        return states, [*found, torch.get_rng_state()]

    with torch.set_grad_enabled(has_gradients):
        states, expected = run()
        with rnnviz.record(nn.ModuleDict({"cell": cell, "norm": NORM})) as traces:
            _, found = run()
    assert all(a.equal(b) for a, b in zip(found, expected, strict=True))
    assert list(traces) == ["cell"] and lengths(traces, "cell") == [STEPS] * BATCH
    for row, trace in enumerate(traces["cell"]):
        assert trace.origin == (0, row, 0) and trace.output.equal(torch.stack(states)[:, row])
        is_cut = has_gradients and between.startswith("detached")
        assert trace.detached == (tuple(range(1, STEPS)) if is_cut else ())
        if has_gradients:
            close(trace.gradient["h"][0, 0], torch.stack([h.grad[row] for h in states]), 0)
        else:
            assert trace.gradient is None


LEARNED = torch.linspace(-1, 1, HIDDEN)
STARTS = {
    "zeros": lambda h: torch.zeros(BATCH, HIDDEN),
    "zeros_like": torch.zeros_like,
    "zeroed": lambda h: h.zero_(),
    "times_zero": lambda h: h * 0,
    "random": lambda h: torch.randn(BATCH, HIDDEN),
    "random_like": torch.randn_like,
    "drawn_in_place": lambda h: h.normal_(),
    "learned": lambda h: LEARNED.expand_as(h).type_as(h),
    "copied_in": lambda h: h.copy_(torch.randn(BATCH, HIDDEN)),
}


@pytest.mark.parametrize("start", STARTS)
@pytest.mark.parametrize("between", ["handed", "normed"])
@torch.no_grad()
def test_a_fresh_start_never_joins(cell, start, between):
    with rnnviz.record(cell) as traces:
        last = loop(cell, BETWEEN[between])[-1]
        loop(cell, BETWEEN[between], STARTS[start](last))
    assert lengths(traces) == [STEPS] * 2 * BATCH
    assert traces[""][BATCH + 1].origin == (STEPS, 1, STEPS)


@pytest.mark.parametrize("first", [torch.zeros(HIDDEN), LEARNED])
@pytest.mark.parametrize("between", ["handed", "normed"])
def test_episodes_that_a_mask_resets(cell, first, between):
    done = torch.zeros(STEPS, BATCH, 1)
    done[1, 2] = done[3, 2] = done[3, 0] = 1

    def reset(h, before, t):
        return BETWEEN[between](h, before, t) * (1 - done[t]) + first * done[t]

    with rnnviz.record(cell) as traces:
        states = torch.stack(loop(cell, reset, first.expand(BATCH, -1)))
    assert lengths(traces) == [4, 6, 2, 6, 2, 2, 2]
    assert [trace.origin for trace in traces[""][BATCH:]] == [(2, 2, 2), (4, 0, 4), (4, 2, 4)]
    for trace in traces[""]:
        _, row, step = trace.origin
        assert trace.output.equal(states[step : step + len(trace.tokens), row])


def assigned(h, done, start):
    h = h.clone()
    h[done[:, 0]] = start[done[:, 0]]
    return h


needs_indexing = pytest.mark.skipif(
    torch.__version__ < "2.3", reason="it hides indexing from modes"
)

RESETS = {
    "product": lambda h, done, start: h * ~done + done * start,
    "where": lambda h, done, start: torch.where(done, start, h),
    "where_as_method": lambda h, done, start: h.where(~done, start),
    "filled": lambda h, done, start: h.masked_fill(done, start[0, 0]),
    "assigned": assigned,
}


@pytest.mark.parametrize(
    "reset",
    [pytest.param(name, marks=[needs_indexing] if name == "assigned" else []) for name in RESETS],
)
@pytest.mark.parametrize("between", ["handed", "normed"])
def test_episodes_that_each_begin_from_a_new_state(cell, reset, between):
    done = torch.zeros(STEPS, BATCH, 1, dtype=torch.bool)
    done[1, 2] = done[3, 2] = done[3, 0] = True

    def change(h, before, t):
        return BETWEEN[between](RESETS[reset](h, done[t], torch.randn(BATCH, HIDDEN)))

    with rnnviz.record(cell) as traces:
        loop(cell, change)
    assert lengths(traces) == [4, 6, 2, 6, 2, 2, 2]
    assert [trace.origin for trace in traces[""][BATCH:]] == [(2, 2, 2), (4, 0, 4), (4, 2, 4)]


def test_a_reset_row_is_followed_to_its_new_place(cell):
    done = torch.tensor([[False], [True], [False], [False]])

    def change(h, _, t):
        return NORM(torch.where(done, torch.randn(HIDDEN), h)[[3, 2, 1, 0]] if t == 1 else h)

    with rnnviz.record(cell) as traces:
        loop(cell, change)
    assert lengths(traces) == [6, 2, 6, 6, 4] and traces[""][-1].origin == (2, 2, 2)


def test_a_normed_state_that_padding_holds_back_is_not_reset(cell):
    with rnnviz.record(cell) as traces:
        loop(cell, lambda h, before, t: NORM(h * (t < ENDS) + before * (t >= ENDS)) * 0.9**t)
    assert lengths(traces) == [STEPS] * BATCH


@pytest.mark.parametrize(
    "pick", [lambda h, rows: h[rows], lambda h, rows: h.index_select(0, torch.tensor(rows))]
)
def test_a_normed_batch_that_changes_its_order_and_shrinks(cell, pick):
    with rnnviz.record(cell) as traces:
        states = loop(cell, lambda h, _, t: NORM(pick(h, [3, 0, 2]) if t == 1 else h))
    assert lengths(traces) == [6, 2, 6, 6]
    assert [traces[""][row].output[-1].tolist() for row in (3, 0, 2)] == states[-1].tolist()


def test_an_optimisers_step_ends_a_trace(cell):
    with rnnviz.record(cell) as traces:
        last = loop(cell)[-1]
        last.sum().backward()
        torch.optim.SGD(cell.parameters(), 0.1).step()
        loop(cell, h=last.detach())
    assert lengths(traces) == [STEPS] * 2 * BATCH


def test_two_states_a_gate_and_sequences_in_turn():
    cell, x = TwoStates(), torch.randn(STEPS, 3, 1, 3)
    states, kept = [None] * 3, []
    with rnnviz.record(cell) as traces:
        for x_t in x:
            for which in range(3):
                y, states[which] = cell.forward(x_t[which], state=states[which])
            kept.append(states[2])
            for part in states[2]:
                part.retain_grad()
        y.sum().backward()
    assert list(traces) == [""] and lengths(traces) == [STEPS] * 3
    trace = traces[""][2]
    assert trace.names == ["h", "h2", "f"] and trace.inputs.equal(x[:, 2, 0])
    for name, steps in zip(["h", "h2"], zip(*kept, strict=True), strict=True):
        assert trace[name][0, 0].equal(torch.cat(steps))
        assert trace.gradient[name][0, 0].equal(torch.cat([part.grad for part in steps]))
    assert trace["f"][0, 0, 1].equal(cell.keep(x[1, 2], kept[0][0])[0])


class StateFirst(Plain):
    def forward(self, h, x):
        return super().forward(x, h)


@pytest.mark.parametrize(("between", "steps"), [(NORM, STEPS), (torch.zeros_like, 1)])
def test_the_state_as_the_first_argument(between, steps):
    cell, x = StateFirst(), torch.randn(STEPS, BATCH, 3)
    with rnnviz.record(cell) as traces:
        loop(lambda x_t, h: cell(h, x_t), lambda h, *_: between(h), x=x)
    assert set(lengths(traces)) == {steps} and traces[""][1].inputs.equal(x[:steps, 1])


def test_a_state_in_a_dataclass():
    @dataclass
    class Memory:
        h: torch.Tensor

    class Boxed(Plain):
        def forward(self, u, v):
            return Memory(super().forward(u, v.h))

    cell = Boxed()
    with rnnviz.record(cell) as traces:
        states = loop(lambda x, h: cell(x, Memory(h)).h)
    assert traces[""][1].output.equal(torch.stack(states)[:, 1])


@pytest.mark.parametrize("shape", [(HIDDEN,), (1, HIDDEN)])
def test_one_start_for_all_the_rows(shape):
    class Sum(Plain):
        def forward(self, u, v):
            return super().forward(u, v.expand(BATCH, -1))

    cell, h, states = Sum(), torch.randn(shape), []
    with rnnviz.record(cell) as traces:
        for x_t in torch.randn(STEPS, BATCH, 3):
            h = cell(x_t, h)
            states.append(h)
    assert traces[""][1].output.equal(torch.stack(states)[:, 1])


def test_states_as_columns():
    class Columns(Plain):
        def forward(self, u, v):
            return super().forward(u.T, v.T).T

    cell, h = Columns(), torch.zeros(HIDDEN, BATCH)
    with rnnviz.record(cell) as traces:
        for x_t in torch.randn(STEPS, 3, BATCH):
            h = cell(x_t, h)
    assert lengths(traces) == [STEPS] * BATCH and traces[""][1].output[-1].equal(h[:, 1])


def test_one_cell_for_two_layers():
    class Tied(Plain):
        def forward(self, below, hidden):
            return super().forward(below, hidden)

    cell = Tied(HIDDEN)
    low = high = torch.zeros(1, HIDDEN)
    with rnnviz.record(cell) as traces:
        for x_t in torch.randn(STEPS, 1, HIDDEN):
            low = cell(x_t, low)
            high = cell(low, high)
    assert lengths(traces) == [STEPS] * 2 and traces[""][1].output[-1].equal(high[0])


def test_a_cell_that_keeps_its_state_is_not_said_to_lack_it():
    class KeepingCell(Plain):
        def forward(self, x):
            self.h = super().forward(x, self.h)
            return self.h

    cell = KeepingCell()
    with refusal("record_nothing"), rnnviz.record(cell):
        for x in torch.randn(2, STEPS, BATCH, 3):
            cell.h = torch.zeros(BATCH, HIDDEN)
            loop(lambda x_t, _: cell(x_t), x=x)


@pytest.mark.parametrize(("dtype", "is_carried"), [(torch.float, False), (torch.long, True)])
def test_a_loop_over_numbers_or_ids_is_not_taken_for_one_step(dtype, is_carried):
    class Series(Plain):
        def forward(self, x, h):
            for x_t in x.T:
                h = super().forward(x_t[:, None].float(), h)
            return h

    model, x = Series(1), torch.randint(9, (3, BATCH, STEPS), dtype=dtype)
    with refusal("record_nothing"), rnnviz.record(model):
        loop(model, lambda h, *_: h if is_carried else torch.zeros_like(h), x=x)


def test_a_state_of_maps_is_flattened():
    class Maps(nn.Conv2d):
        def forward(self, frame, maps):
            return super().forward(torch.cat([frame, maps], 1)).tanh()

    cell, h = Maps(3, 2, 3, padding=1), torch.zeros(3, 2, 4, 4)
    with rnnviz.record(cell) as traces:
        for frame in torch.randn(5, 3, 1, 4, 4):
            h = cell(frame, h)
    assert lengths(traces) == [5] * 3 and traces[""][1].output[-1].equal(h[1].flatten())


def test_an_output_that_is_fed_back_is_no_state():
    class Forecast(Plain):
        def forward(self, x, h):
            h = super().forward(x, h)
            return 2 * h[:, :3], h

    cell, y = Forecast(), torch.randn(2, 3)
    with rnnviz.record(cell) as traces:
        for _ in range(2):
            h = torch.randn(2, HIDDEN)
            for _ in range(3):
                y, h = cell(y, h)
    assert lengths(traces) == [3] * 4 and traces[""][3].names == ["h"]
    assert traces[""][3].output[-1].equal(h[1])


def test_modules_around_a_cell_and_beside_it_are_left_out():
    class Attention(nn.Module):
        def forward(self, memory, query):
            return (memory * (memory * query).sum(-1, keepdim=True).softmax(0)).sum(0)

    class Decoder(nn.Module):
        def __init__(self):
            super().__init__()
            self.attention, self.cell = Attention(), nn.GRUCell(5, 5)

        def forward(self, memory, h):
            return self.cell(self.attention(memory, h), h)

    model, memory, h = Decoder(), torch.randn(4, 2, 5), torch.randn(2, 5)
    with rnnviz.record(model) as traces:
        for _ in range(4):
            h = model(memory, h)
    assert list(traces) == ["cell"] and lengths(traces, "cell") == [4, 4]


@needs_indexing
def test_layers_whose_states_are_stacked_in_another_thread():
    class Stack(nn.ModuleList):
        def forward(self, x, h):
            low = self[0](x, h[0])
            return torch.stack([low, self[1](low, h[1])])

    model = Stack([Plain(), Plain(HIDDEN)])
    states = []

    def run():
        states.extend(
            loop(lambda _, h: model(torch.ones(BATCH, 3), h), h=torch.randn(2, BATCH, HIDDEN))
        )

    with rnnviz.record(model) as traces:
        thread = threading.Thread(target=run)
        thread.start()
        thread.join()
    assert [lengths(traces, name) for name in traces] == [[STEPS] * BATCH] * 3
    assert traces["1"][2].output.equal(torch.stack(states)[:, 1, 2])
    assert traces[""][2].output.equal(torch.stack(states)[:, :, 2].flatten(1))


def test_a_call_that_reads_many_steps_is_not_taken_for_one():
    class Chunks(Plain):
        def forward(self, x, h):
            for x_t in x:
                h = super().forward(x_t, h)
            return h

    model = Chunks()
    with refusal("record_nothing"), rnnviz.record(model):
        loop(model, x=torch.randn(3, BATCH, BATCH, 3))


def test_a_cell_that_is_handed_zeros_at_every_step():
    cell = Plain()
    with rnnviz.record(cell) as traces:
        states = loop(cell, lambda h, *_: torch.zeros_like(h))
    assert torch.cat([trace.output for trace in traces[""]]).equal(torch.cat(states))
    assert lengths(traces) == [1] * STEPS * BATCH


@pytest.mark.parametrize("kind", [TwoStates, lambda: nn.LSTMCell(3, 4)])
def test_a_cell_that_is_called_without_its_state(kind):
    cell = kind()
    with rnnviz.record(cell) as traces:
        for x_t in torch.randn(5, 2, 3):
            cell(x_t)
    assert lengths(traces) == [1] * 10 and traces[""][-1].origin == (4, 1, 4)
    with pytest.warns(UserWarning):
        assert "state_not_passed" in [finding.code for finding in rnnviz.report(traces).findings]


@pytest.mark.parametrize("reentrant", [False, True])
def test_checkpointing(cell, reentrant):
    x = torch.randn(STEPS, BATCH, 3, requires_grad=True)
    expected = loop(cell, x=x)
    expected[-1].sum().backward()
    with rnnviz.record(cell) as traces:
        last = loop(lambda *given: checkpoint(cell, *given, use_reentrant=reentrant), x=x)[-1]
        last.sum().backward()
    assert lengths(traces) == [STEPS] * BATCH and not traces[""][0].detached
    close(traces[""][0].gradient["h"][0, 0], torch.stack([h.grad[0] for h in expected]), 1e-6)


def test_before_it_proves_a_cell_only_its_latest_calls_are_kept():
    class Mix(nn.Module):
        def forward(self, a, b):
            return (a + b).tanh()

    mix, width = Mix(), 100_000  # a call's three tensors take 1.2 MB, so three calls fit in 4 MB
    with rnnviz.record(mix) as traces:
        for _ in range(10):
            b = mix(torch.randn(1, width), torch.randn(1, width))
        mix(torch.randn(1, width), b)
    assert [(each.origin.call, len(each.tokens)) for each in traces[""]] == [(7, 1), (8, 1), (9, 2)]
