"""Inside a cell: one unit's circuit, switches that force its gates, and the gates over time."""

from functools import partial

from rnnviz.core.cells import all_cells
from rnnviz.core.trace import Trace, array
from rnnviz.errors import RnnvizError
from rnnviz.palette import Scale
from rnnviz.scene.edits import Gate, parse_forces, with_memory, write_forces
from rnnviz.scene.parts import pass_name, pass_picker, titled
from rnnviz.scene.scene import Scene
from rnnviz.scene.settings import MAX_FORCES
from rnnviz.scene.view import View, selected
from rnnviz.topics.gates import presets
from rnnviz.topics.gates.circuit import Circuit, circuit
from rnnviz.topics.gates.picture import DECIMALS, Drawing
from rnnviz.topics.gates.sums import block_sums, unit_terms
from rnnviz.topics.states.geometry import reading_order
from rnnviz.topics.states.network_view import series
from rnnviz.ui.board import Patch
from rnnviz.ui.charts import heatmaps, paths
from rnnviz.ui.markup import Content, Element, el, number, say, share_text
from rnnviz.ui.parts import (
    button,
    card,
    chart,
    chips,
    details,
    folded,
    grid,
    labelled,
    menu,
    note,
    point,
    refusal,
    row,
    saveable,
)

_NARROW = 12  # the most tokens that leave room for something beside a heatmap

_MOST_UNIT_BUTTONS = 8
_POSITIONS = {"free": "", "shut": 0, "open": 1}  # of a gate's switch


def _circuit(scene: Scene) -> Content:
    """The circuit at the selected step, or why this cell has none."""
    try:
        return at_step(scene)
    except RnnvizError as error:
        return refusal(scene.t, error)


def opened(scene: Scene) -> Content:
    """What a state of the network diagram opens on."""
    return [unit_picker(scene), _circuit(scene)]


def view(scene: Scene) -> Content:
    unforced = _unforced(scene) if scene.forces else None
    main = el("div.stack", step_picker(scene), selected(scene, _circuit, "step"))
    side = el(
        "div.stack",
        # The banner of a forced gate takes this sentence's place, so the switches hardly move.
        None if unforced else _what_to_notice(scene),
        presets.picker(scene),
        pass_picker(scene, unit_picker(scene)),
        switches(scene) if scene.cell.gates else _gated_cells(scene),
        _course(scene, unforced),
    )
    over_time = _heatmaps(scene) if scene.cell.gates else None
    return [
        el("div.bench", main, side),
        _before_and_after(scene, unforced) if unforced else None,
        folded(scene.t("gates.all_units"), over_time, name="all-units") if over_time else None,
    ]


def _course(scene: Scene, unforced: Trace | None) -> Content:
    """What the selected unit carries, at every step."""
    t = scene.t
    layer, direction, _ = scene.at
    now = {name: scene.selected(name)[:, scene.unit] for name in scene.cell.carries}
    before = {}
    if unforced:
        before = {name: array(unforced[name][layer, direction, :, scene.unit]) for name in now}
    figure = paths.course(t, scene.trace.tokens, now, before)
    return chart(t, t("circuit.course", unit=scene.unit + 1), figure, "course")


def _before_and_after(scene: Scene, unforced: Trace) -> Content:
    """Forcing one unit's gate changes the others too, if they read its state."""
    t = scene.t
    tokens = scene.trace.tokens
    before = array(unforced["h"][scene.at.layer, scene.at.direction])
    states = {"before": before, "after": scene.selected()}
    scale = Scale.of(*states.values())
    shown = []
    for name, values in states.items():
        title = titled(scene, t(f"force.states_{name}"))
        shown.append(chart(t, title, heatmaps.states(t, tokens, values, scale), name))
    return grid(shown, wide=len(tokens) > _NARROW)


def _heatmaps(scene: Scene) -> Content:
    t = scene.t
    trace = scene.trace
    cell = scene.cell
    quantities = {name: scene.selected(name) for name in [*trace.others, "h"]}
    figure = heatmaps.gates(t, trace.tokens, quantities, cell=cell)
    shown = chart(t, titled(scene, t("gates.chart")), figure, "gates")
    if above := series(scene):
        figure["layout"]["margin"] |= {side: paths.ALIGNED[side] for side in ("l", "r")}
        shown = el("div.stack", above, shown)
    if cell.keep_gate is None:
        return [el("p", say(t, f"gates.{cell.name}")), shown]
    kept = share_text(quantities[cell.keep_gate].mean())
    title = t(scene.key_for_cell("gates.at_zero"))
    at_zero = card(title, el("p", say(t, f"gates.{cell.name}_at_zero")))
    return [
        el("p", say(t, f"gates.{cell.name}", kept=kept), id="average"),
        el("div.stack" if len(trace.tokens) > _NARROW else "div.split", shown, at_zero),
    ]


def _gated_cells(scene: Scene) -> Content:
    if "other_networks" not in scene.offers:
        return None
    t = scene.t
    names = [cell.name for cell in all_cells() if cell.gates]
    buttons = [button(t(f"cell.{name}"), {"cell": name, "model": ""}) for name in names]
    return row(note(t("circuit.gated")), buttons)


# The selected unit at the selected step


def at_step(scene: Scene) -> Content:
    """All that changes from step to step."""
    found = circuit(scene.trace, scene.at, scene.unit)
    # One scale for all steps, so that a pipe's width can be compared from one to the next.
    scale = Scale.of(scene.selected(found.state)[:, scene.unit])
    picture = saveable(scene.t, Drawing(scene, found, scale).picture(), "circuit")
    sums = block_sums(scene, found.blocks)
    return [picture, el("p", _story(scene, found), id="story"), details(scene.t, sums)]


def when(scene: Scene) -> Content:
    """How a sentence about the selected step and unit begins."""
    step = scene.at.step
    key = "circuit.at_token" if scene.spec.vocabulary else "circuit.at_step"
    return say(scene.t, key, step=scene.number(step), token=scene.labels[step], unit=scene.unit + 1)


def _story(scene: Scene, found: Circuit) -> Content:
    t = scene.t
    opening = when(scene)
    new = number(found.new, DECIMALS)
    if not found.valves:
        (block,) = found.blocks
        total = number(unit_terms(scene, block)["total"], DECIMALS)
        replaces = say(t, "circuit.replaces", total=total, activation=block.activation, new=new)
        return [opening, replaces]
    keep = found.valves["keep"]
    write = found.valves["write"]
    updates = say(
        t,
        "circuit.updates",
        share=share_text(keep.opening),
        old=number(keep.before, DECIMALS),
        written=number(write.after, DECIMALS),
        new=new,
    )
    if "read" not in found.valves:
        return [opening, updates]
    read = found.valves["read"]
    output = number(read.after, DECIMALS)
    reads = say(t, "circuit.reads", share=share_text(read.opening), output=output)
    return [opening, updates, reads]


def _what_to_notice(scene: Scene) -> Content:
    verdict = scene.key_for_cell("belt") if scene.cell.updates else "plain"
    if not scene.network.has_memory:
        verdict = "alone"
    return point(say(scene.t, f"circuit.point_{verdict}"), verdict=verdict)


def step_picker(scene: Scene) -> Content:
    t = scene.t
    order = [step + 1 for step in reading_order(len(scene.trace.tokens), scene.at.direction)]
    play = [el("span.play", t("diagram.play")), el("span.pause", t("diagram.pause"))]
    buttons = [
        _player_button("previous", "‹", t("circuit.previous")),
        _player_button("play", play),
        _player_button("next", "›", t("circuit.next")),
    ]
    player = el("step-player.player", buttons, spec={"order": order})
    steps = chips(t("circuit.steps"), scene.trace.tokens, tags=scene.trace.given_tags)
    return el("div.row.steps", player, steps)


def _player_button(action: str, content: Content, label: str | None = None) -> Element:
    return el("button.plain", content, type="button", data_act=action, aria_label=label)


def unit_picker(scene: Scene) -> Content:
    units = {unit: str(unit) for unit in range(1, scene.network.hidden + 1)}
    if len(units) > _MOST_UNIT_BUTTONS:
        return menu(scene.t("circuit.unit"), "unit", units)
    return labelled(scene.t("circuit.unit"), "unit", units)


# Forcing a gate open or shut


def _unforced(scene: Scene) -> Trace:
    """The same run with every gate left free."""
    return scene.run(with_memory(scene.unscaled, scene.settings.memory))


def forced_banner(scene: Scene) -> Content:
    """For the top of every view."""
    forces = scene.forces
    if not forces:
        return None
    t = scene.t
    held = [_described(scene, gate, value) for gate, value in forces.items()]
    sentence = say(t, "force.banner", gates=t("force.separator").join(held))
    return el("p.notice", sentence, button(t("force.undo"), {"force": ""}), id="forced")


def _described(scene: Scene, gate: Gate, value: int) -> str:
    t = scene.t
    text = t(f"force.held_{value}", gate=t(f"gate.{gate.name}"), unit=gate.unit + 1)
    if scene.network.is_one_pass:
        return text
    return f"{text} ({pass_name(scene, gate.layer, gate.direction)})"


def switches(scene: Scene) -> Content:
    t = scene.t
    is_full = len(parse_forces(scene.settings.force)) >= MAX_FORCES
    return card(
        t("force.title", unit=scene.unit + 1),
        el("div.stack.forces", [_switch(scene, name) for name in scene.cell.gates]),
        note(t("force.full", limit=MAX_FORCES)) if is_full else None,
    )


def _switch(scene: Scene, name: str) -> Content:
    t = scene.t
    forces = parse_forces(scene.settings.force)
    has_room = scene.gate(name) in forces or len(forces) < MAX_FORCES
    buttons = []
    for position, value in _POSITIONS.items():
        disabled = None if has_room or position == "free" else ""
        patch = {f"force_{name}": value}
        buttons.append(button(t(f"force.{position}"), patch, choice="", disabled=disabled))
    title = t(f"gate.{name}")
    segments = el("div.segments", buttons, role="group", aria_label=title)
    return el("div.field", el("span", title), segments)


def _force(name: str, scene: Scene, value: int | str) -> Patch:
    """Set one switch of the selected unit, and leave all others as they are."""
    forces = parse_forces(scene.settings.force)
    if isinstance(value, int):
        forces[scene.gate(name)] = value
    else:
        forces.pop(scene.gate(name), None)
    return {"force": write_forces(forces)}


_ACTIONS = {f"force_{name}": partial(_force, name) for cell in all_cells() for name in cell.gates}
VIEW = View("gates", view, needs=("matrices",), actions=_ACTIONS, free_keys=lambda scene: ["step"])
