"""The Explore page: a sentence, the network's controls, and one view of the trace."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import urlencode

from rnnviz import views
from rnnviz.core.cells import cell_named
from rnnviz.core.draw import MAX_SEED
from rnnviz.core.model import Model
from rnnviz.data.model_files import SHIPPED, shipped
from rnnviz.errors import RnnvizError
from rnnviz.pages.explore import downloads, sharing, upload_card
from rnnviz.pages.explore.body import show
from rnnviz.pages.explore.heading import heading, sentence
from rnnviz.pages.explore.in_force import in_force
from rnnviz.scene.scene import Scene
from rnnviz.scene.settings import MAX_CHARACTERS, UPLOAD, Settings
from rnnviz.scene.source import Source
from rnnviz.sources import examples, named, upload
from rnnviz.sources.scenes import make_scene
from rnnviz.training.run import Run
from rnnviz.training.task import Evaluation
from rnnviz.ui.board import Patch
from rnnviz.ui.cache import SharedRunner
from rnnviz.ui.controls import Controls
from rnnviz.ui.markup import Content, el
from rnnviz.ui.parts import button, link, note, refusal, row
from rnnviz.ui.present import on_slide, present_button, remote
from rnnviz.ui.visit import Action, PageContent, Visit
from rnnviz.views import ExploreLink
from rnnviz.words import Words


class _Below(NamedTuple):
    """What stands under the sentence. With no body, the page waits for the visitor's file."""

    body: Content = None
    scene: Scene | None = None
    source: Source | None = None  # known even where the text is refused
    training: bool = False

    @property
    def model(self) -> Model | None:
        """None for random weights, and for a trace that was only observed."""
        return self.source.known_model if self.source else None

    @property
    def is_observed(self) -> bool:
        return self.source is not None and self.source.known_model is None


@dataclass
class _LastModel:
    """The one that the link's edits and tags are for. They stay while a file is awaited."""

    name: str = ""


def page(visit: Visit) -> PageContent:
    settings = visit.open(ExploreLink, _actions(visit))
    if not named.exists(settings.model):
        settings = visit.link = settings.replace(model="")
        visit.faults.append(RnnvizError("link_key", key="model"))
    if not _awaits_file(visit):
        visit.state(_LastModel).name = settings.model
    t = visit.t
    embedded = visit.host.is_embedded
    form = upload_card.form(visit) if settings.model == UPLOAD else None
    try:
        shown = _below(visit)
    except Exception:  # the controls stay, since other settings may well work
        shown = _Below(visit.report_fault())
    above: Content
    if embedded:
        way_out = el("a.note.end", t("share.open"), href=f"./?{settings.query()}", target="_blank")
        memory = Controls(t, settings).slider("memory") if _has_memory(shown) else None
        above = [el("div.row", memory, way_out), visit.notices()]
        below = [form, shown.body]
    else:
        panel = sharing.panel(visit, private=bool(shown.source and shown.source.private))
        above = [_heading(visit, shown), panel, _controls(visit, shown), _remote(t, shown.scene)]
        below = [form, _remarks(visit, shown), shown.body]
    state = shown.scene.state() if shown.scene else dict(settings)
    # All that a control can change stands below the controls, so that they never move.
    body = [above, el("div.stack", below, id="below", slide="figure")]
    return PageContent(body, state | upload_card.state(visit), poll=shown.training)


def _below(visit: Visit) -> _Below:
    t = visit.t
    settings = visit.link_as(Settings)
    try:
        source = _resolve(visit)
    except RnnvizError as error:
        return _Below(refusal(t, error))
    if isinstance(source, Run):
        return _Below([note(t("train.again")), row(source.status(t))], training=True)
    if source is None and settings.model:
        return _Below()
    try:
        scene = make_scene(settings, t, source, runner=SharedRunner(visit.host.progress))
    except RnnvizError as error:
        return _Below(refusal(t, error), source=source)
    return _Below(show(scene, tabs=not visit.host.is_embedded), scene, source)


def _resolve(visit: Visit) -> Source | Run[Evaluation] | None:
    """Only this page can show a recording."""
    settings = visit.link_as(Settings)
    recording = upload.recording(visit)
    if recording and settings.model == UPLOAD:
        return recording.source(settings)
    return named.resolve(visit, settings.model)


def current_scene(visit: Visit) -> Scene:
    """The scene that the page is showing."""
    found = _resolve(visit)
    source = found if isinstance(found, Source) else None
    return make_scene(visit.link_as(Settings), visit.t, source, runner=SharedRunner())


def scene_actions(visit: Visit) -> dict[str, Action]:
    """What the views' own controls ask for."""

    def change(action: Callable[[Scene, Any], Patch], argument: object) -> None:
        visit.change(action(current_scene(visit), argument))

    def download(kind: str) -> None:
        visit.send_file(*downloads.file(current_scene(visit), kind))

    changes = {name: partial(change, action) for name, action in views.ACTIONS.items()}
    return {**changes, "download": download}


def _actions(visit: Visit) -> dict[str, Action]:
    return {
        "redraw": lambda _: visit.change({"seed": secrets.randbelow(MAX_SEED + 1), "edits": ""}),
        "reset": lambda _: visit.change(dict(Settings(lang=visit.link.lang))),
        "share": partial(sharing.show_panel, visit),
        "model": lambda _: _take_model(visit),
        **scene_actions(visit),
        **upload_card.actions(visit),
    }


def _awaits_file(visit: Visit) -> bool:
    has_file = upload.current(visit).file or upload.recording(visit)
    return visit.link_as(Settings).model == UPLOAD and not has_file


def _take_model(visit: Visit) -> None:
    """Drop what was done to other weights, and a text that doesn't suit these."""
    name = visit.link_as(Settings).model
    last = visit.state(_LastModel)
    if _awaits_file(visit) or name == last.name:
        return
    last.name = name
    changes: dict[str, object] = dict.fromkeys(["edits", "force", "tags", "descent"], "")
    changes |= {"start": 0, "end": 0}
    if name in SHIPPED:
        text = visit.link_as(Settings).text
        fitting = examples.fitting(name, shipped(name), text[:MAX_CHARACTERS])
        if fitting != text[:MAX_CHARACTERS]:
            changes |= {"text": fitting, "step": 0}
    visit.change(changes)


def _controls(visit: Visit, shown: _Below) -> Content:
    t = visit.t
    settings = visit.link_as(Settings)
    controls = Controls(t, settings)
    bare = Controls(t, settings, has_help=False)  # one button under More explains the row
    shape: Content
    if settings.model:
        to_random = button(t("control.to_random"), {"model": ""})
        shape = el("div.fixed", el("strong", named.title(t, settings.model)), to_random)
        keys = []
        draw = None
    else:
        cells = {cell: t(f"cell.{cell}") for cell in settings.options("cell")}
        shape = [
            bare.menu("cell", cells),
            bare.slider("layers"),
            bare.slider("hidden"),
            bare.toggle("bi"),
        ]
        keys = ["cell", "layers", "hidden", "bi"]
        draw = [
            controls.number("seed"),
            controls.choice("init"),
            controls.choice("act", disabled=len(cell_named(settings.cell).activations) == 1),
        ]
    memory = bare.slider("memory", disabled=not _has_memory(shown))
    main = [shape, None if shown.is_observed else memory]
    more = [
        _model_menu(controls, settings.model),
        draw,
        controls.choice("split", disabled=not _can_split(shown)),
        controls.action("redraw", disabled=bool(settings.model)),
        controls.action("reset"),
        None if shown.is_observed else controls.help_for([*keys, "memory"]),
    ]
    return on_slide("controls", controls.panel(main, more, visit.notices()))


def _remote(t: Words, scene: Scene | None) -> Content:
    """In Present, a clicker goes from tab to tab."""
    if scene is None:
        return remote(t, [], "")
    return remote(t, [{"view": name} for name in views.one_for_each_tab(scene)], views.title(scene))


def _has_memory(shown: _Below) -> bool:
    """Where nothing could be drawn, Memory may be the way back."""
    return shown.scene is None or (not shown.is_observed and shown.scene.network.has_w_hh)


def _reads_numbers(shown: _Below) -> bool:
    return shown.is_observed or (shown.model is not None and shown.model.spec.vocabulary is None)


def _can_split(shown: _Below) -> bool:
    return not _reads_numbers(shown) and not (shown.model and shown.model.spec.reads_verbatim)


def _model_menu(controls: Controls, current: str) -> Content:
    """The shipped models stand in two groups. The lesson's are left out."""
    t = controls.t
    taggers = {}
    language_models = {}
    for name in SHIPPED:
        if examples.family(name) in examples.PASSAGES:
            language_models[name] = named.title(t, name)
        elif not name.startswith("toy-"):
            taggers[name] = named.title(t, name)
    others = [name for name in ("", UPLOAD, current) if name not in taggers | language_models]
    groups = {t("model.taggers"): taggers, t("model.language_models"): language_models}
    return controls.menu("model", {name: named.title(t, name) for name in others}, groups)


def _heading(visit: Visit, shown: _Below) -> Content:
    t = shown.scene.t if shown.scene else visit.t  # a scene of numbers has words of its own
    reads_text = shown.body is not None and not _reads_numbers(shown)
    text = sentence(t, visit.link_as(Settings), shown.model) if reads_text else None
    return heading(t, text, [present_button(t), sharing.menu(visit, shown.scene)])


def _remarks(visit: Visit, shown: _Below) -> Content:
    """The settings that no control in sight shows, and a language model's way to Write."""
    if shown.body is None or _reads_numbers(shown):
        return None
    t = visit.t
    settings = visit.link_as(Settings)
    write = None
    if shown.model and shown.model.spec.is_language_model:
        write = row(link(t("explore.write"), "write", urlencode({"model": settings.model})))
    return [write, in_force(t, settings)]
