"""What the Train page shows of a run, whatever its task."""

from rnnviz.pages.train.task_picker import named_shape
from rnnviz.topics.tasks import TASKS, Training
from rnnviz.training.run import Run
from rnnviz.training.state import TrainState
from rnnviz.training.task import Evaluation
from rnnviz.ui.markup import Content, el, say
from rnnviz.ui.parts import button, details, labelled, notice
from rnnviz.words import Words

CONTROL_NAMES = {"truncate": "cut"}  # keys whose strings go by another name


def shown_run(
    state: TrainState, settings: Training, planned: Run[Evaluation] | None
) -> Run[Evaluation] | None:
    """The visitor's own run, or else the default run on the same data, or else the planned one."""
    own = state.shown(settings.task)
    if own or planned is None:
        return own
    default = settings.default_run()
    has_same_data = default is not None and default.task.fingerprint == planned.task.fingerprint
    return default if has_same_data else planned


def run_body(
    t: Words, state: TrainState, settings: Training, planned: Run[Evaluation] | None
) -> Content:
    """`planned` is what a click would train now: None while the visitor's data is still to come."""
    run = shown_run(state, settings, planned)
    if run is None:
        return None
    position = state.position(run)
    sections = settings.listing.sections(t, run, settings, position)
    new_data = None
    if planned and planned.task.fingerprint != run.task.fingerprint:
        new_data = settings.listing.sections(t, planned, settings).new_data()
    is_repeat = run.is_stored and planned is not None and run.trains_as(planned)
    label = t("train.start_again") if is_repeat else sections.start_label()
    return [
        el("div", el("p", sections.question()), named_shape(t, settings), id="question"),
        _launcher(t, state, run, planned, label),
        _which_run(t, state.runs_of(settings.task)),
        _stale(t, run, planned),
        new_data,
        el("div.stack", sections.picture(), id="picture"),
        sections.verdict(),
        sections.results(),
        _downloads(t, run, sections.titles(), position),
        details(t, _made_with(t, run), sections.details(), sections.norms()),
    ]


def _launcher(
    t: Words, state: TrainState, run: Run[Evaluation], planned: Run[Evaluation] | None, label: str
) -> Content:
    """Stop has a place of its own, so that the second half of a double click can't land on it."""
    refusal = None
    if planned and planned.budget_used > 1:
        refusal = notice(t("error.budget", share=planned.budget_text))
    start = button(
        label,
        {"start": 1},
        "primary",
        disabled="" if refusal or planned is None else None,
        aria_disabled=planned is not None and state.is_training(planned),  # it keeps the focus
    )
    last = state.runs.get(run.settings.task)
    if last and last.active:
        stop = button(t("train.stop"), {"stop": 1})
        return [el("div.row", start, stop, last.status(t), id="launcher"), refusal]
    ending = last.job.state if last and last.job else "ready"
    lost = notice(t("error.lost")) if ending == "lost" else None
    status = say(t, "train.default_run" if run.is_stored else f"train.{ending}")
    return [el("div.row", start, el("p", status), id="launcher"), refusal, lost]


def _which_run(t: Words, runs: list[Run[Evaluation]]) -> Content:
    """The choice between a run that ended early and the finished one before it."""
    if len(runs) < 2 or runs[0].active:
        return None
    titles = {0: t("train.finished_run"), 1: t("train.unfinished_run")}
    return labelled(t("train.which_run"), "unfinished", titles)


def _made_with(t: Words, run: Run[Evaluation]) -> Content:
    """The data and settings that made the results."""
    if not (run.active or run.has_results):
        return None
    used = _data(t, run) | _choices(t, run)
    named = [t("train.setting", name=name, value=value) for name, value in used.items()]
    return el("p", t("train.made_with", settings=" · ".join(named)))


def _stale(t: Words, run: Run[Evaluation], planned: Run[Evaluation] | None) -> Content:
    """The settings that matter, and are no longer those of the run."""
    changes = [t("train.other_data")]
    if planned is not None:
        changes = _changes(t, _choices(t, run), _choices(t, planned))
        if planned.task.fingerprint != run.task.fingerprint:
            changes += _changes(t, _data(t, run), _data(t, planned)) or [t("train.other_data")]
    if not changes or not (run.active or run.has_results):
        return None
    key = "train.not_default" if run.is_stored else "train.stale"
    said = t(key, changes=t("app.comma").join(changes))
    return el("p.notice", said, role="alert", data_verdict="stale", id="stale")


def _changes(t: Words, used: dict[str, str], now: dict[str, str]) -> list[str]:
    changed = [name for name in used if name in now and now[name] != used[name]]
    return [t("train.change", name=name, old=used[name], new=now[name]) for name in changed]


def _choices(t: Words, run: Run[Evaluation]) -> dict[str, str]:
    """By their controls' labels."""
    choices = run.task.choices(run.recipe).items()
    return {t(f"control.{CONTROL_NAMES.get(k, k)}"): _shown(t, k, value) for k, value in choices}


def _data(t: Words, run: Run[Evaluation]) -> dict[str, str]:
    """Likewise: which data, where the task has a choice, and the numbers that describe it."""
    settings, listing = run.settings, TASKS[run.settings.task]
    described = {}
    if listing.has_choice:
        title = t(f"{settings.task}.data_{listing.data_name(settings.data)}")
        described[t("train.which_data")] = f"“{title}”"
    for key in () if settings.is_own else listing.data_keys:
        value = getattr(settings, key)
        if not isinstance(value, str):
            described[t(f"{settings.task}.{key}")] = _shown(t, key, value)
    return described


def _shown(t: Words, key: str, value: object) -> str:
    """A setting in words: "off" for a 0 that means so, a cell in capitals, or a short number."""
    if key in ("clip", "truncate") and value == 0:
        return t("train.off")
    return value.upper() if isinstance(value, str) else str(value).removesuffix(".0")


def _downloads(t: Words, run: Run[Evaluation], titles: dict[str, str], position: int) -> Content:
    if run.active or not run.stops:
        return None
    stop = run.stops[position]
    files = []
    for network in run.latest():
        title, step = titles[network], run.kept_step(network, position)
        if step < stop:
            title = t("train.ended_sooner", network=title, step=step)
        files.append(button(title, {"download": network}))
    label = t("train.download", step=stop)
    return el("div.field", el("span", label), el("div.pills", files), id="model-files")
