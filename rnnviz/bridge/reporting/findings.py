"""What is wrong with a recording: each fault's evidence, and the code that usually mends it."""

from collections.abc import Iterator
from typing import NamedTuple

from rnnviz.arrays import Mask
from rnnviz.bridge.reporting.health import ENOUGH_STEPS, LARGE_INPUT, SMALL_INPUT, Health, Shape
from rnnviz.bridge.reporting.text import module_prefix, numbered, pass_name, passes
from rnnviz.data.recording import Traces, named_traces
from rnnviz.ui.markup import number
from rnnviz.words import Words

MENDS = {
    "batch_axis": "x = x.transpose(0, 1)",
    "padding": "last = output[torch.arange(len(lengths)), lengths - 1]",
    "backward_unused": "last = torch.cat([h_n[-2], h_n[-1]], -1)",
    "state_not_passed": "state = cell(x, state)",
    "detached": "state = cell(x, state)  # not state.detach()",
    "unscaled": "x = (x - x_train.mean((0, 1))) / x_train.std((0, 1))",
    "overflow": "nn.utils.clip_grad_norm_(model.parameters(), 1.0)",
    "dead": "optimiser = torch.optim.Adam(model.parameters(), lr=1e-3)",
}
_PACK = "x = pack_padded_sequence(x, lengths, batch_first=True, enforce_sorted=False)"


class Finding(NamedTuple):
    """One fault of one module. `code` is the same in every language and every release."""

    code: str
    module: str  # its name in the recording
    text: str  # the evidence, and what to do
    mend: str  # a line of code

    @property
    def message(self) -> str:
        return f"{self.text}\n    {self.mend}"

    def heading(self, t: Words) -> str:
        return f"{module_prefix(t, self.module)}{t(f'finding.{self.code}_title')} [{self.code}]"


def examined(traces: Traces) -> list[Health]:
    """Enough for a report's findings, without the cost of measuring memory."""
    healths: dict[tuple[str, Shape], Health] = {}
    for module, trace in named_traces(traces):
        key = (module, Shape.of(trace))
        if key not in healths:
            healths[key] = Health(*key, in_depth=False)
        healths[key].add(trace)
    for health in healths.values():
        health.wiring.end()
    return list(healths.values())


def findings_of(t: Words, health: Health) -> list[Finding]:
    """The wiring comes first, since a bug in it may cause the rest."""
    said = {}
    for code, check in health.wiring.checks.items():
        if evidence := check.evidence():
            key, numbers = evidence
            said[code] = [t(f"finding.{key}", **numbers), t(f"finding.{code}_remedy")]
    said["unscaled"] = list(_unscaled(t, health))
    said["overflow"] = list(_overflow(t, health))
    if not _has_large_inputs(health):  # else they are the likely cause
        said["dead"] = list(_dead(t, health))
    return [
        Finding(code, health.module, t("report.space").join(sentences), _mend(code, health.shape))
        for code, sentences in said.items()
        if sentences
    ]


def verdict(t: Words, stage: str, healths: list[Health]) -> tuple[str, list[Finding], list[str]]:
    """What a report opens with: a title, and the findings or else what their absence is worth."""
    found = [finding for health in healths for finding in findings_of(t, health)]
    if found:
        return stage + t("report.findings", count=len(found)), found, []
    modules_by_note: dict[str, list[str]] = {}
    for health in healths:
        for note in scope(t, health):
            modules_by_note.setdefault(note, []).append(health.module)
    notes = [
        note if len(modules) == len(healths) else module_prefix(t, ", ".join(modules)) + note
        for note, modules in modules_by_note.items()
    ]
    return stage + t("report.no_findings"), [], [*notes, t("report.unseen")]


def scope(t: Words, health: Health) -> Iterator[str]:
    """What was checked, and what this recording has too little to tell."""
    can_tell = {code: check.can_tell for code, check in health.wiring.checks.items()}
    can_tell["unscaled"] = bool(health.input_squares.count.any())
    can_tell["overflow"] = True
    can_tell["dead"] = health.steps >= ENOUGH_STEPS
    join = t("report.comma").join
    is_in_doubt = health.wiring.padding.is_in_doubt
    codes = [code for code in MENDS if code != "padding" or not is_in_doubt]
    yield t("report.checked", names=join(t(f"check.{code}") for code in codes if can_tell[code]))
    if is_in_doubt:
        yield t("report.padding_in_doubt")
    if unchecked := join(t(f"check.{code}") for code in codes if not can_tell[code]):
        key = "report.unchecked" if health.gradient.value.size else "report.unchecked_no_gradient"
        yield t(key, names=unchecked)


def _mend(code: str, shape: Shape) -> str:
    if code == "padding" and shape.directions == 2:  # the backward pass must skip the padding too
        return _PACK
    if code == "batch_axis" and shape.cell and shape.cell.module and not shape.lone_cell:
        return f"nn.{shape.cell.module_name}(..., batch_first=True)"
    return MENDS[code]


def _has_large_inputs(health: Health) -> bool:
    """A cell of the user's own may scale its inputs itself, so its units must show the harm."""
    is_harmed = health.shape.cell is not None or (health.dead | health.saturated).mean() > 0.5
    return bool(health.input_sizes.max(initial=0) > LARGE_INPUT and is_harmed)


def _unscaled(t: Words, health: Health) -> Iterator[str]:
    sizes = health.input_sizes
    if _has_large_inputs(health):
        yield t("finding.large_inputs", size=number(sizes.max(), 0))
        if len(sizes) > 1:
            yield t("finding.large_features", features=numbered(t, sizes > LARGE_INPUT))
        if where := _passes_with_most(t, health, health.dead | health.saturated):
            yield t("finding.held_still", where=where)
        yield t("finding.unscaled_remedy")
    elif health.shape.cell and 0 < sizes.max() < SMALL_INPUT:
        yield t("finding.small_inputs", size=f"{sizes.max():.3g}")
        yield t("finding.unscaled_remedy")


def _overflow(t: Words, health: Health) -> Iterator[str]:
    if health.first_overflow:
        sequence, at = health.first_overflow
        where = pass_name(t, health.shape, at.layer, at.direction)
        yield t("finding.overflow", where=where, sequence=sequence + 1, step=at.step + 1)
    if health.gradient.overflowed:
        yield t("finding.gradient_overflow", count=health.gradient.overflowed)
    if health.first_overflow or health.gradient.overflowed:
        yield t("finding.overflow_remedy")


def _dead(t: Words, health: Health) -> Iterator[str]:
    if where := _passes_with_most(t, health, health.dead):
        yield t("finding.dead", where=where)
        yield t("finding.dead_remedy")


def _passes_with_most(t: Words, health: Health, has_it: Mask) -> str:
    """The names of the passes in which most units have it. A few idle units are no fault."""
    if health.steps < ENOUGH_STEPS:
        return ""
    every = passes(t, health.shape).items()
    return t("report.comma").join(name for name, units in every if has_it[units].mean() > 0.5)
