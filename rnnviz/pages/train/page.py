"""The Train page: choose a task, see its default run, and train it again."""

from typing import Any

from rnnviz.data.model_files import to_bytes
from rnnviz.errors import RnnvizError
from rnnviz.pages.train.body import CONTROL_NAMES, run_body, shown_run
from rnnviz.pages.train.task_picker import task_picker
from rnnviz.topics.tasks import TASKS, Training
from rnnviz.training.own_data import OwnData
from rnnviz.training.pool import POOL
from rnnviz.training.run import Run
from rnnviz.training.state import TrainState
from rnnviz.training.task import Evaluation, Recipe
from rnnviz.ui.controls import Controls
from rnnviz.ui.markup import Content, el
from rnnviz.ui.visit import Action, PageContent, Visit

_FIRST_DRAW = 0.05  # seconds between looks for a job's first results
_REDRAW = 0.3  # seconds between pictures after that


def page(visit: Visit) -> PageContent:
    state = visit.state(TrainState)
    actions = _actions(visit)
    visit.open(Training, actions, "task")
    _choose_data(visit)
    settings, t = visit.link_as(Training), visit.t
    POOL.warm()
    own, planned = _own_data(visit), _planned(visit)
    _remember(visit)
    values = dict(settings) | {"choose": settings.task}
    own_form: Content = None
    if own is not None:
        own_form = own.form(visit)
        values |= own.values()
        visit.actions = actions | own.actions(visit)
    elif settings.listing.data_controls:
        own_form = settings.listing.data_controls(t, settings)

    last = state.runs.get(settings.task)
    if last and last.job and last.job.active:
        last.job.watch(_REDRAW if last.has_results else _FIRST_DRAW)
    active = last is not None and last.active  # it may have ended during that wait
    run = shown_run(state, settings, planned)
    if run is not None:
        values |= {"position": state.position(run), "norms": run.shown_norms(settings.norms)}
        values["unfinished"] = int(run is last)
    body = run_body(t, state, settings, planned)

    copy = el("div.row.end", visit.copy_link())
    heading = el("div.heading.row", el("h1", t("train.title")), task_picker(t, settings), copy)
    controls = _controls(visit)
    below = el("div.stack", own_form, body, id="below")
    return PageContent([heading, controls, below], values, poll=active)


def _choose_data(visit: Visit) -> None:
    """If the link makes no choice that the task offers, the reader's language goes into it."""
    settings = visit.link_as(Training)
    if (
        settings.task
        and settings.listing.has_choice
        and settings.data not in settings.listing.data_names
    ):
        visit.link = settings.replace(data=settings.listing.data_name(visit.t.examples))


def _remember(visit: Visit) -> None:
    """So that the open task can be found again as it was left."""
    state, settings = visit.state(TrainState), visit.link_as(Training)
    state.settings[settings.listing.kind] = settings


def _own_data(visit: Visit) -> OwnData[Any] | None:
    settings = visit.link_as(Training)
    form = settings.listing.own
    return visit.state(form) if form and settings.is_own else None


def _planned(visit: Visit) -> Run[Evaluation] | None:
    """What a click would train, or None while the visitor's data is still to come."""
    settings, own = visit.link_as(Training), _own_data(visit)
    task = settings.built_in() if own is None else own.task
    return None if task is None else Run(settings, task)


def _actions(visit: Visit) -> dict[str, Action]:
    state = visit.state(TrainState)

    def open_task(name: str) -> None:
        """With its own settings, as they were left."""
        if name not in TASKS:
            raise RnnvizError("value", key="task")
        _remember(visit)
        kept = state.settings.get(TASKS[name].kind, Training(task=name))
        visit.link = kept.replace(lang=visit.link.lang)
        if kept.task != name:
            visit.change({"task": name})
        _choose_data(visit)

    def restore_defaults(_: object) -> None:
        settings = visit.link_as(Training)
        visit.link = settings.replace(**{key: settings.default(key) for key in Recipe._fields})

    def open_data(_: object) -> None:
        """With other data, the sentence to try is that data's example again."""
        visit.change({"text": "", "step": 1})
        _choose_data(visit)

    def start(_: object) -> None:
        run = _planned(visit)
        if run is not None and not state.is_training(run):
            visit.work.require_room(run.expected_bytes)
            state.start(run, visit.work.tab_is_here)

    def stop(_: object) -> None:
        for run in state.runs.values():
            run.end("stopped")

    def move_to(position: int) -> None:
        state.positions[visit.link_as(Training).task] = max(0, int(position))

    def show_run(unfinished: object) -> None:
        state.show(visit.link_as(Training).task, unfinished=unfinished == 1)

    def download(network: str) -> None:
        settings = visit.link_as(Training)
        run = shown_run(state, settings, _planned(visit))
        if run is not None and network in run.latest():  # the button may be another task's
            step = run.kept_step(network, state.position(run))
            name = f"rnnviz-{settings.task}-{network}-step{step}.safetensors"
            visit.send_file(name, to_bytes(run.model(network, step)))

    def download_results(_: object) -> None:
        settings = visit.link_as(Training)
        run = shown_run(state, settings, _planned(visit))
        if run is not None and run.has_results:
            file = settings.listing.sections(visit.t, run, settings).results_file()
            if file:
                visit.send_file(*file)

    return {
        "results_file": download_results,
        "start": start,
        "choose": open_task,
        "stop": stop,
        "position": move_to,
        "unfinished": show_run,
        "defaults": restore_defaults,
        "task": open_data,
        "data": open_data,
        "download": download,
    }


def _controls(visit: Visit) -> Content:
    listing = visit.link_as(Training).listing
    ignored = listing.kind.ignores
    controls = Controls(visit.t, visit.link, CONTROL_NAMES)
    main = [
        None if "cell" in ignored else controls.choice("cell"),
        controls.slider("layers"),
        controls.slider("hidden"),
        controls.slider("steps"),
        None if "delay" in ignored else controls.slider("delay"),
        controls.number("rate"),
    ]
    more = [None if "window" in ignored else controls.slider("window"), controls.number("seed")]
    for key in ("clip", "truncate"):
        place = main if key == listing.compares else more
        place.append(None if key in ignored else controls.number(key))
    return controls.panel(main, [more, controls.action("defaults")], visit.notices())
