"""The Challenges page: a rule, the weights to type in, and the first input that they fail."""

from typing import NamedTuple

import numpy as np

from rnnviz.core.cells import cell_named
from rnnviz.pages.challenges import own_weights
from rnnviz.pages.challenges.catalogue import CHALLENGES, Challenge
from rnnviz.pages.challenges.homework import LONG, SHORT, Homework, Result, Step, check, steps
from rnnviz.palette import Scale
from rnnviz.scene.edits import parse_edits, write_edits
from rnnviz.scene.parts import term
from rnnviz.scene.scene import Scene
from rnnviz.scene.settings import Settings
from rnnviz.scene.symbols import weight_symbol
from rnnviz.sources.named import link_scene
from rnnviz.topics.states.arithmetic import arithmetic
from rnnviz.topics.states.weights_view import weight_box
from rnnviz.ui.cache import by_link
from rnnviz.ui.diagram import diagram
from rnnviz.ui.markup import Content, el, number, say
from rnnviz.ui.parts import button, card, choice, details, link, notice, row, table
from rnnviz.ui.visit import Action, PageContent, Visit
from rnnviz.words import Words

_SELECTION = ("step", "layer", "dir", "unit", "gate", "fold")  # the browser gets these as shown
_ROLES = {"xh": "input", "hh": "forward", "b": "muted"}
_OF_EVERY_BLOCK = {"xh": "W_x", "hh": "W_h", "b": "b"}  # each column adds its own block's letter


class _Worksheet(NamedTuple):
    """What the page shows of one challenge's weights."""

    work: Content  # the question, the weights and their check
    inside: Content
    selection: dict[str, object]
    explore_query: str
    is_solved: bool


def page(visit: Visit) -> PageContent:
    visit.open(Homework, _actions(visit))
    homework = own_weights.fill_in(visit)
    whose = own_weights.whose_are_shown(visit)
    t = visit.t
    name = homework.current.name
    # Without the other challenges' weights, more students have the same link, and share a drawing.
    others = {other: "" for other in homework.weights if other != name}
    worksheet = _worksheet(t, homework.replace(**others), whose)
    body = el(
        "article.challenges.stack",
        visit.notices(),
        None if whose == "own" else _not_own(t, whose),
        _contents(t, homework),
        worksheet.work,
        _footer(visit, homework, worksheet),
        worksheet.inside,
        keeps="homework",
        spec=visit.state(own_weights.OwnWeights).spec("localStorage"),
    )
    return PageContent(body, dict(homework) | worksheet.selection, scroll_key=name)


@by_link
def _worksheet(t: Words, homework: Homework, whose: own_weights.Whose) -> _Worksheet:
    challenge = homework.current
    edits = homework.edits(challenge)
    result = check(challenge, edits)
    text = result.failure or challenge.example
    scene = link_scene(explore_link(homework, text), t, also=tuple(challenge.tokens))
    work = el(
        "div.work",
        _weights(t, challenge, edits, whose),
        _checked(t, challenge, edits, result, text),
        id=f"challenge-{challenge.name}",
    )
    return _Worksheet(
        work=[_question(t, challenge), work],
        inside=_inside(scene, text),
        selection={key: value for key, value in scene.state().items() if key in _SELECTION},
        explore_query=scene.settings.query(),
        is_solved=result.failure is None,
    )


def explore_link(homework: Homework, text: str) -> Settings:
    """It sets every weight, so that nothing of the random draw is left."""
    challenge = homework.current
    weights = challenge.weights(parse_edits(homework.edits(challenge)))
    return Settings(
        text=text,
        split="chars",
        cell=challenge.cell,
        act=challenge.activation,
        hidden=challenge.hidden,
        edits=write_edits(weights),
        step=homework.step,
        unit=homework.unit,
        gate=homework.gate,
    )


def _actions(visit: Visit) -> dict[str, Action]:
    def reset_selection(_challenge: int) -> None:
        visit.change({"step": 0, "unit": 1, "gate": ""})

    return {"challenge": reset_selection, **own_weights.actions(visit)}


def _not_own(t: Words, whose: own_weights.Whose) -> Content:
    about = el("p", t(f"challenge.{whose}_about"))
    buttons = [button(t(f"challenge.{whose}_{key}"), {key: 1}) for key in ("show_own", "adopt")]
    return el("div.notice.stack", about, row(buttons), id="not-own")


def _contents(t: Words, homework: Homework) -> Content:
    """The challenges by name, with a mark on each that has been tried."""
    names: dict[int, Content] = {}
    solved = 0
    for n, challenge in enumerate(CHALLENGES, 1):
        edits = homework.edits(challenge)
        mark = None
        if edits and check(challenge, edits).failure is None:
            mark = el("span.met", " ✓", role="img", aria_label=t("challenge.right"))
            solved += 1
        elif edits:
            mark = el("span.missed", " ✗", role="img", aria_label=t("challenge.wrong"))
        names[n] = [f"{n}. ", t(f"challenge.{challenge.name}"), mark]
    tally = el("span.note", t("challenge.tally", n=solved, total=len(CHALLENGES)), id="tally")
    return row(choice(t("page.challenges"), "challenge", names, "pills"), tally)


def _question(t: Words, challenge: Challenge) -> Content:
    name = challenge.name
    return el(
        "div.stack",
        el("h1", t("challenge.title", name=t(f"challenge.{name}"))),
        el("p.rule", say(t, f"challenge.{name}_rule")),
        _example_table(t, challenge),
    )


def _weights(t: Words, challenge: Challenge, edits: str, whose: own_weights.Whose) -> Content:
    kind = challenge.activation if challenge.cell == "rnn" else challenge.cell
    clear = button(t("challenge.clear"), {"clear": 1}, "quiet")
    how = el("p", t("challenge.typing"), t("challenge.kept") if whose == "own" else None)
    hint = el("p", say(t, f"challenge.{challenge.name}_hint"))
    return card(
        t("challenge.linked_weights" if whose == "linked" else "challenge.weights"),
        el("p.formulas", say(t, f"challenge.network_{kind}")),
        _weights_table(t, challenge, edits),
        row(how, clear if edits else None),
        el("details", el("summary", t("challenge.hint")), hint),
    )


def _checked(t: Words, challenge: Challenge, edits: str, result: Result, text: str) -> Content:
    counts = {"passed": f"{result.passed:,}", "tried": f"{result.short + result.long:,}"}
    if result.failure is None:
        verdict = el("p.point.solved", say(t, "challenge.solved", **counts))
    else:
        verdict = el("p.point", say(t, "challenge.failed", text=text, **counts))
    method = t(
        "challenge.method",
        short=f"{result.short:,}",
        short_length=SHORT,
        long=result.long,
        long_length=LONG,
        tolerance=challenge.tolerance,
    )
    return card(
        t("challenge.check"),
        el("div", verdict, id="verdict", aria_live="polite"),
        _steps_table(t, text, steps(challenge, edits, text)),
        details(t, el("p", method)),
    )


def _inside(scene: Scene, text: str) -> Content:
    """Every unit on the input that is shown, and the sums of the selected step."""
    t = scene.t
    return [
        el("h2", say(t, "challenge.inside", text=text)),
        notice(t("challenge.overflow", steps=len(scene.labels))) if scene.overflow else None,
        el("div.work", diagram(t, scene.trace, brief=True), arithmetic(scene)),
    ]


def _footer(visit: Visit, homework: Homework, worksheet: _Worksheet) -> Content:
    t = visit.t
    onward = None
    if homework.challenge < len(CHALLENGES):
        look = "primary.end" if worksheet.is_solved else "plain.end"
        onward = button(t("challenge.next"), {"challenge": homework.challenge + 1}, look)
    explore = link(t("challenge.explore"), "", worksheet.explore_query)
    hand_in = t("challenge.hand_in_local" if visit.host.is_local else "challenge.hand_in")
    return [row(visit.copy_link(), explore, onward), el("p", hand_in)]


def _weights_table(t: Words, challenge: Challenge, edits: str) -> Content:
    """W_xh above W_hh above the bias, with a column for each unit, or for each gate."""
    cell = cell_named(challenge.cell)
    typed = parse_edits(edits)
    weights = challenge.weights(typed)
    scale = Scale.of(np.array(list(weights.values())))
    rows = []
    for matrix, source in challenge.rows():
        name = _OF_EVERY_BLOCK[matrix] if cell.gates else weight_symbol(cell.blocks[0], matrix)
        labels = {"xh": el("code", source), "hh": t("challenge.from_unit", n=source)}
        heading = [term(name, _ROLES[matrix]), " ", labels.get(matrix, t("weights.b"))]
        cells = [el("th", heading, scope="row")]
        for entry in challenge.entries(matrix, source):
            symbol = weight_symbol(cell.block(entry.block), matrix)
            cells.append(weight_box(symbol, entry, weights[entry], typed.get(entry), scale))
        rows.append(cells)
    head = [t("weights.corner")]
    for block, unit in challenge.columns():
        head.append(t(f"gate.{block}") if cell.gates else t("challenge.unit", n=unit + 1))
    return table(t("challenge.weights"), head, rows, "numbers.all-weights")


def _example_table(t: Words, challenge: Challenge) -> Content:
    head = [t("challenge.example"), *(el("code", item) for item in challenge.example)]
    wanted = [_heading(t("challenge.wanted")), *map(_wanted, challenge.wanted(challenge.example))]
    return table(t("challenge.example"), head, [wanted], "numbers.wanted")


def _steps_table(t: Words, text: str, steps: list[Step]) -> Content:
    """A row for each step, whose number is a button that shows its sums."""
    head = [
        t("challenge.step"),
        t("challenge.input"),
        t("challenge.wanted"),
        t("challenge.got"),
        t("challenge.mark"),
    ]
    rows = []
    for index, (item, step) in enumerate(zip(text, steps, strict=True)):
        opener = button(str(index + 1), {"step": index + 1}, "unit", choice="")
        answers = [_wanted(step.wanted), number(step.got), _mark(t, step)]
        rows.append([_heading(opener), el("code", item), *answers])
    return el("div.from-end", table(t("challenge.steps"), head, rows, "numbers.answers"))


def _heading(content: Content) -> Content:
    return el("th", content, scope="row")


def _wanted(answer: float | None) -> str:
    return "·" if answer is None else f"{answer:g}".replace("-", "−")


def _mark(t: Words, step: Step) -> Content:
    if step.wanted is None:
        return ""
    if step.is_wrong:
        return el("td.missed", "✗", aria_label=t("challenge.wrong"))
    return el("td.met", "✓", aria_label=t("challenge.right"))
