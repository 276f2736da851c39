"""The model that a link's `model` key names. The name is looked up, and never used as a path."""

from dataclasses import dataclass
from functools import cache

from rnnviz.data.model_files import SHIPPED, shipped
from rnnviz.errors import RnnvizError
from rnnviz.scene.scene import Scene
from rnnviz.scene.settings import UPLOAD, Settings
from rnnviz.scene.source import Source
from rnnviz.sources import upload
from rnnviz.sources.scenes import make_scene
from rnnviz.topics.tasks import Training, task_of_shipped
from rnnviz.training.run import Run
from rnnviz.training.state import TrainState
from rnnviz.training.task import Evaluation
from rnnviz.ui.cache import SharedRunner, remember
from rnnviz.ui.visit import Visit
from rnnviz.words import Words

_BYTES_A_PARAMETER = 12  # float32 in the model, and float64 in its network


@dataclass
class _Retraining:
    run: Run[Evaluation] | None = None  # trains again the model that a link names

    @property
    def held_bytes(self) -> int:
        return self.run.held_bytes if self.run else 0


@cache
def shipped_source(name: str) -> Source:
    model = shipped(name)
    if model.spec.vocabulary is None:
        labels, inputs = task_of_shipped(name).example_series() or ([], None)
        return Source(model, labels, inputs)
    return Source(model)


def link_scene(settings: Settings, t: Words, also: tuple[str, ...] = ()) -> Scene:
    """The scene of a link to random weights or to a shipped model."""
    source = shipped_source(settings.model) if settings.model else None
    return make_scene(settings, t, source, also, SharedRunner())


def exists(name: str) -> bool:
    return name in ("", UPLOAD) or name in SHIPPED or Training.from_model_name(name) is not None


def title(t: Words, name: str) -> str:
    trained = Training.from_model_name(name)
    if trained is not None:
        settings, network = trained
        return t("model.trained", network=settings.title(t, network))
    if name in SHIPPED:
        family, _, network = name.rpartition("-")
        return t(f"model.{family}", network=t(f"network.{network}"))
    return t("model.upload" if name == UPLOAD else "model.random")


def resolve(visit: Visit, name: str) -> Source | Run[Evaluation] | None:
    """None for random weights or an unfinished upload, and a `Run` while a model is retrained."""
    if name in SHIPPED:
        return shipped_source(name)
    if name == UPLOAD:
        return upload.current(visit).source
    trained = Training.from_model_name(name)
    if trained is None:
        return None
    settings, network = trained
    if not settings.listing.kind.network(network).opens_in_explore:
        raise RnnvizError("train_only")
    own_runs = [*visit.state(TrainState).runs_of(settings.task), visit.state(_Retraining).run]
    for run in (*own_runs, settings.default_run()):
        if run is None or run.model_name(network, settings.steps) != name:
            continue
        if settings.steps in run.kept(network):
            return _trained(run, network, settings.steps)
    if settings.is_own:
        raise RnnvizError("own_model")
    return _train_again(visit, settings, network)


def _trained(run: Run[Evaluation], network: str, step: int) -> Source:
    key = (run.identity, network, step)
    private = run.settings.is_own
    labels, inputs = run.task.example_series() or ([], None)
    return remember(
        key,
        lambda: Source(run.model(network, step), labels, inputs, private=private, identity=key),
        trained_bytes,
    )


def trained_bytes(source: Source) -> int:
    return _BYTES_A_PARAMETER * source.model.spec.parameters


def _is_training(run: Run[Evaluation], settings: Training, network: str) -> bool:
    """Whether this run trains that network, or has trained it."""
    if run.job is None or run.job.state in ("stopped", "abandoned"):
        return False
    return run.settings == settings and run.only == network


def _train_again(visit: Visit, settings: Training, network: str) -> Source | Run[Evaluation]:
    state = visit.state(_Retraining)
    run = state.run
    if run is None or not _is_training(run, settings, network):
        visit.stop_job()
        run = Run(settings, settings.built_in(), only=network)
        visit.stop_job = run.start(visit.work.tab_is_here).end
        state.run = run
    assert run.job
    run.job.watch(0.3)
    if run.job.state == "done":
        return _trained(run, network, max(run.kept(network)))
    if run.job.state == "lost":
        state.run = None
        raise RnnvizError("lost")
    return run
