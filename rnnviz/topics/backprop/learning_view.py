"""How the network learns: forward to a loss, the gradient's way back, and a step of descent."""

from collections.abc import Callable, Iterator

from rnnviz.errors import RnnvizError
from rnnviz.scene.scene import Scene
from rnnviz.scene.view import View
from rnnviz.text.labels import shortened
from rnnviz.topics.backprop import circuit_view, shared_weights, stepping, sums, truncation
from rnnviz.topics.backprop.diagram import backprop, fates_note
from rnnviz.topics.backprop.exercise import exercise_of
from rnnviz.topics.states.arithmetic import at_any_place
from rnnviz.ui.markup import Content, el, say
from rnnviz.ui.parts import button, details, folded, labelled, menu, notice, point, row
from rnnviz.ui.tags import spelled

_LONGEST_TOKEN = 12  # characters, in a label


# The folds that a link can open under the picture. Only the open one is computed.
PARTS: dict[str, Callable[[Scene], Content]] = {
    "shared": shared_weights.view,
    "truncation": truncation.view,
    "circuit": circuit_view.view,
}


def _target_controls(scene: Scene) -> Content:
    is_tagging = exercise_of(scene).targets.kind == "tags"
    return row(_kind(scene), _sent(scene), _tag(scene) if is_tagging else None)


def _kind(scene: Scene) -> Content:
    """A link may leave the kind open. The one in use has the link's value, so it is marked."""
    t = scene.t
    targets = exercise_of(scene).targets
    options = {}
    for kind in targets.kinds:
        options[scene.settings.target if kind == targets.kind else kind] = t(f"targets.{kind}")
    return labelled(t("targets.kind"), "target", options)


def _sent(scene: Scene) -> Content:
    t = scene.t
    exercise = exercise_of(scene)
    options = {0: t("targets.all_losses")}
    for step in exercise.targets.steps:
        value = scene.settings.loss if step == exercise.sent else step + 1
        options[value] = t("targets.one_loss", step=scene.number(step))
    return menu(t("targets.sent"), "loss", options)


def _tag(scene: Scene) -> Content:
    """The selected token's. Each option carries the whole value of the link's key."""
    t = scene.t
    targets = exercise_of(scene).targets
    step = scene.at.step
    names: list[str | None] = [*targets.classes]
    if targets.steps != [step]:  # the last tag stays, or there would be no loss
        names.append(None)
    current = targets.names[step]
    options = {}
    for name in names:
        value = scene.settings.tags if name == current else targets.with_tag(step, name)
        options[value] = t("targets.none") if name is None else spelled(t, name)
    token = shortened(scene.labels[step], _LONGEST_TOKEN)
    return menu(t("targets.tag_of", token=token, step=scene.number(step)), "tags", options)


def _target_notes(scene: Scene) -> Iterator[Content]:
    """Where the output layer and the targets come from, and what makes the task unfair."""
    t = scene.t
    exercise = exercise_of(scene)
    targets = exercise.targets
    if exercise.sees_answer:
        yield el("p", say(t, "targets.sees_answer"))
    if targets.ignored:
        yield notice(t("targets.ignored", items=" ".join(targets.ignored)))
    about = [
        say(t, "targets.loss"),
        t("targets.other_head") if exercise.drawn_head and scene.spec.head else None,
        say(t, "targets.drawn_head" if exercise.drawn_head else "targets.own_head"),
        t(f"targets.from_{targets.origin}"),
    ]
    yield details(t, el("p", about))


def view(scene: Scene) -> Content:
    """The picture and the steps of descent, over the folds."""
    t = scene.t
    claim = "learning.claim" if scene.network.has_memory else "learning.claim_no_memory"
    picture = [backprop(scene), fates_note(scene), _target_controls(scene), _target_notes(scene)]
    script = button(t("learning.script"), {"view": "pytorch", "backward": 1})
    return [
        point(say(t, claim)),
        el("div.split", el("div.stack", picture), stepping.view(scene)),
        el("div.folds", _folds(scene), id="part", role="group", aria_label=t("part.all")),
        row(script),
    ]


def _folds(scene: Scene) -> Iterator[Content]:
    """The browser opens the sums by itself. The others are kept in the link."""
    t = scene.t
    opened = _open_part(scene)
    if opened == "sums" or not scene.is_saved:
        yield folded(t("part.sums"), at_any_place(scene, sums.view), name="part-sums")
    for name in _offered(scene):
        is_open = name == opened
        patch = {"part": "sums" if is_open else name}
        opener = button(t(f"part.{name}"), patch, "summary", aria_expanded=is_open)
        body = el("div.stack", PARTS[name](scene), id=f"part-{name}") if is_open else None
        yield el("section.stack", opener, body)


def _open_part(scene: Scene) -> str:
    """That of the link, or the sums if this network has no such part."""
    return scene.settings.part if scene.settings.part in _offered(scene) else "sums"


def _offered(scene: Scene) -> list[str]:
    if not scene.network.has_memory:
        return []
    return [name for name in PARTS if name != "circuit" or scene.cell.gates]


def _first_step(scene: Scene) -> int:
    """Where the one loss sets out, or else the middle, which hears from both sides."""
    middle = len(scene.trace.tokens) // 2
    try:
        exercise = exercise_of(scene)
    except RnnvizError:  # the view says why
        return middle
    if exercise.sent is not None:
        return exercise.sent
    steps = exercise.targets.steps
    return steps[0] if len(steps) == 1 else middle


def _free_keys(scene: Scene) -> list[str]:
    """Any part but the sums is that of one selection."""
    return ["step", "layer", "dir", "gate"] if _open_part(scene) == "sums" else []


VIEW = View(
    "learning",
    view,
    needs=("exercise",),
    actions={"descend": stepping.stepped},
    first_step=_first_step,
    free_keys=_free_keys,
)
