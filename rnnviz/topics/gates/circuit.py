"""One unit at one step as a circuit, read from its cell's description.

A product in an update is a pipe with a valve: the gate is the valve, and the other factor flows
through it. Where the pipe comes from says what the valve does: keep, write or read.
"""

from typing import Literal, NamedTuple

from torch import Tensor

from rnnviz.core.cell import Block, Cell, Factor
from rnnviz.core.trace import Place, Trace
from rnnviz.errors import RnnvizError

Job = Literal["keep", "write", "read"]

_MOST_COLUMNS = 4  # that fit a phone


class Pipe(NamedTuple):
    gate: Factor
    source: Factor


class Valve(NamedTuple):
    """A pipe with its numbers: after = opening × before."""

    gate: Factor
    source: Factor
    opening: float
    before: float
    after: float


class Circuit(NamedTuple):
    blocks: list[Block]  # from left to right
    valves: dict[Job, Valve]
    state: str  # the quantity on the belt; or "h", in a cell that has no belt
    old: float | None  # that state as it came in; None if nothing is carried
    new: float


def pipes(cell: Cell) -> dict[Job, Pipe]:
    """Refuses a cell that needs more than one belt, with one pipe into it and one out."""
    found: dict[Job, Pipe] = {}
    for update in cell.updates:
        for factors in update.products:
            gates = [factor for factor in factors if factor.name in cell.gates]
            sources = [factor for factor in factors if factor.name not in cell.gates]
            if len(gates) != 1 or len(sources) != 1 or _job(cell, sources[0]) in found:
                raise RnnvizError("no_circuit")
            found[_job(cell, sources[0])] = Pipe(gates[0], sources[0])
    if found and not ("keep" in found and "write" in found):
        raise RnnvizError("no_circuit")
    return found


def _job(cell: Cell, source: Factor) -> Job:
    if source.form == "previous":
        return "keep"
    return "write" if source.name == cell.candidate else "read"


def factor_value(trace: Trace, at: Place, factor: Factor) -> Tensor:
    """One factor of an update, as [hidden]."""
    match factor.form:
        case "now":
            return trace[factor.name][at]
        case "previous":
            return trace.previous(factor.name, at)
        case "complement":
            return 1 - trace[factor.name][at]
        case "tanh":
            return trace[factor.name][at].tanh()


def circuit(trace: Trace, at: Place, unit: int) -> Circuit:
    cell = trace.network.cell
    valves: dict[Job, Valve] = {}
    for job, pipe in pipes(cell).items():
        opening = factor_value(trace, at, pipe.gate)[unit].item()
        before = factor_value(trace, at, pipe.source)[unit].item()
        valves[job] = Valve(pipe.gate, pipe.source, opening, before, opening * before)
    state = valves["keep"].source.name if valves else "h"
    old = trace.previous(state, at)[unit].item() if trace.network.has_memory else None
    return Circuit(_left_to_right(cell), valves, state, old, trace[state][at][unit].item())


def _left_to_right(cell: Cell) -> list[Block]:
    """Each gate stands under or just before its valve, so that few wires cross."""
    gate_of = {job: pipe.gate.name for job, pipe in pipes(cell).items()}
    reset = cell.block(cell.candidate).reset
    order = [gate_of.get("keep"), gate_of.get("write"), reset, cell.candidate, gate_of.get("read")]
    names = list(dict.fromkeys(name for name in order if name))
    if set(names) != set(cell.block_names) or len(names) > _MOST_COLUMNS:
        raise RnnvizError("no_circuit")
    return [cell.block(name) for name in names]
