"""The models that a link names: the one that writes, and the two that it is compared with."""

from dataclasses import dataclass, field
from typing import NamedTuple

from rnnviz.data.model_files import SHIPPED
from rnnviz.errors import RnnvizError
from rnnviz.scene.settings import UPLOAD
from rnnviz.scene.source import Source
from rnnviz.sources import named, upload
from rnnviz.topics.language.task import Language
from rnnviz.topics.language.views.settings import NETWORKS, Write, corpus_of
from rnnviz.topics.tasks import Training
from rnnviz.training.run import Run
from rnnviz.training.task import Evaluation
from rnnviz.ui.visit import Visit


class Opening(NamedTuple):
    """What a reader sees first. The seed was picked for a text that reads well."""

    model: str
    text: str
    seed: int


OPENINGS = {  # by the reader's language
    "zh": Opening("quatrains-lstm", "", 393),
    "en": Opening("shakespeare-lstm", "ROMEO:", 24),  # with no start, it begins in mid-speech
}


@dataclass
class _Trained:
    """A link retrains one network at a time, so those that are done must be held."""

    sources: dict[str, Source] = field(default_factory=dict)  # by name

    @property
    def held_bytes(self) -> int:
        return sum(map(named.trained_bytes, self.sources.values()))


def opened(link: Write, language: str) -> Write:
    """A link that names no model gets the reader's, and its opening unless it asks for a text."""
    opening = OPENINGS[language]
    if link.text or link.kept or link.seed:
        return link.replace(model=opening.model)
    return link.replace(model=opening.model, text=opening.text, seed=opening.seed)


def first_start(corpus: str) -> str:
    """The start with which a corpus opens."""
    starts = {corpus_of(opening.model): opening.text for opening in OPENINGS.values()}
    return starts.get(corpus, "")


def network_of(name: str) -> str | None:
    """Of a shipped or trained language model. None for any other, which has no rivals."""
    if corpus_of(name):
        _, _, network = name.partition("-")
        return network
    trained = Training.from_model_name(name)
    if trained is None:
        return None
    settings, network = trained
    return network if settings.listing.kind is Language else None


def rival(name: str, network: str) -> str:
    """The name of another network that learned the same text."""
    corpus = corpus_of(name)
    if corpus:
        return f"{corpus}-{network}"
    return name.replace(f"trained_{network_of(name)}_", f"trained_{network}_", 1)


def resolve(visit: Visit, name: str) -> Source | Run[Evaluation] | None:
    """A language model, or its training. None until a file is opened. Other models are refused."""
    held = visit.state(_Trained).sources
    found = held.get(name) or named.resolve(visit, name)
    if name == UPLOAD and upload.current(visit).tensors:
        raise RnnvizError("state_dict_writer")
    if found is None and upload.current(visit).file:  # it waits for a table of numbers
        raise RnnvizError("not_language_model")
    if not isinstance(found, Source):
        return found
    _ = found.model.next_token  # which refuses any other model
    if name != UPLOAD and name not in SHIPPED:
        family = [rival(name, network) for network in NETWORKS]
        rivals = {other: held[other] for other in family if other in held}
        visit.state(_Trained).sources = rivals | {name: found}
    return found
