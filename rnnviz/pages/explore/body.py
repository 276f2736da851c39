"""All that stands under Explore's controls: the tabs, what to know first, and the open view."""

from collections.abc import Iterator

from rnnviz import views
from rnnviz.scene.parts import network_name, unknown_note
from rnnviz.scene.scene import Scene
from rnnviz.scene.settings import UPLOAD
from rnnviz.text.split import LINE_END
from rnnviz.text.vocabulary import UNKNOWN_TOKEN
from rnnviz.topics.backprop import stepping
from rnnviz.topics.gates import gates_view
from rnnviz.ui.markup import Content, el, say
from rnnviz.ui.parts import note, notice


def show(scene: Scene, *, tabs: bool = True) -> Content:
    """Only the view that the link names is computed."""
    return [
        el("div.bar.row", views.tabs(scene), id="bar") if tabs else None,
        warnings(scene) if "weights" in scene.offers else None,
        views.open_view(scene),
    ]


def warnings(scene: Scene) -> Iterator[Content]:
    """What to know before reading any view: whose weights ran, and on how much of the text."""
    t = scene.t
    vocabulary = scene.spec.vocabulary
    about: list[Content] = []
    if scene.settings.model not in ("", UPLOAD):
        trained = t(
            "explore.trained",
            network=network_name(scene),
            layers=scene.network.depth,
            hidden=scene.network.hidden,
        )
        marks_edges = vocabulary is not None and vocabulary.reading == "chinese"
        about += [trained, t("explore.edges") if marks_edges else None]
    if scene.spec.is_language_model:
        about.append(_about_predictions(scene))
    if scene.spec.translates:
        about.append(t("explore.encoder"))
    if scene.spec.forecasts_changes:
        about.append(t("explore.changes"))
    if scene.stretch and scene.before_descent:
        about.append(t("explore.held_start"))
    if scene.stretch and scene.settings.view in [view.name for view in views.TABS["influence"]]:
        about.append(t("explore.within_stretch"))
    if about:
        yield note(about)
    yield gates_view.forced_banner(scene)
    yield stepping.banner(scene)
    if scene.overflow is not None:
        at = scene.overflow
        exploded = t("error.overflow", step=scene.number(at.step), layer=at.layer + 1)
        yield notice(exploded, say(t, "explore.shortened", count=len(scene.trace.tokens)))
    yield unknown_note(scene, scene.trace.tokens)
    yield _past_the_line(scene)


def _about_predictions(scene: Scene) -> Content:
    """What a language model's answers are, and the signs in sight."""
    t = scene.t
    shown = {*scene.trace.tokens, *(scene.trace.tags or ())}
    return [
        t("explore.predicts"),
        t("explore.space") if " " in shown else None,
        t("explore.line_end") if LINE_END in shown else None,
        t("explore.likeliest_unknown", token=UNKNOWN_TOKEN) if UNKNOWN_TOKEN in shown else None,
    ]


def _past_the_line(scene: Scene) -> Content:
    """A trace is one run, though a model of lines starts each line anew when it writes."""
    if not scene.spec.is_language_model or not scene.network.has_memory:
        return None
    followed = scene.trace.tokens[:-1]
    if scene.model.next_token.form != "lines" or LINE_END not in followed:
        return None
    return note(scene.t("explore.runs_on", step=followed.index(LINE_END) + 1))
