"""One model, trained on all of a file, with the command line's options."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import nn

from rnnviz.arrays import Array
from rnnviz.core.model import Model
from rnnviz.errors import RnnvizError
from rnnviz.text.sentence import Sentence, by_character
from rnnviz.text.vocabulary import Reading, features
from rnnviz.topics.language.passages import Passages
from rnnviz.topics.language.task import Language
from rnnviz.topics.tagging.corpus import Corpus
from rnnviz.topics.tagging.task import Tagging
from rnnviz.training.fit import fit
from rnnviz.training.task import (
    BIDIRECTIONAL,
    FEEDFORWARD,
    RECURRENT,
    WINDOW,
    Contender,
    Evaluation,
    Recipe,
    Task,
    Trial,
)

LossCallback = Callable[[float], object]  # gets each step's loss

_FORGET_PER_DROPOUT = 4
_VECTOR_DEVIATION = 0.5


class Options(NamedTuple):
    """What the command line offers beyond the page's recipe."""

    reading: Reading
    embedding: int | None  # its width
    vectors: Mapping[str, Array]  # pretrained, by token
    batch: int  # tokens
    dropout: float
    decay: float


def network_for(cell: str, *, bi: bool, feedforward: bool, window: int) -> Contender:
    """The network that these flags ask for."""
    if not (feedforward or window):
        return BIDIRECTIONAL if bi else RECURRENT
    if bi or cell != "rnn":
        raise RnnvizError("feedforward")
    return WINDOW if window else FEEDFORWARD


def train_language_model(
    passages: Passages, trial: Trial, options: Options, report: LossCallback
) -> Model:
    task = Language(passages, options.embedding, options.batch)
    if task.counts.total() < 2:
        raise RnnvizError("one_character")
    unknown = [count for token, count in task.counts.items() if token not in task.vocabulary.rows]
    counts = {"tokens": task.counts.total(), "unknown_tokens": sum(unknown)}
    model = _initial_model(task, trial, options, counts)
    return _train(task, model, trial.recipe, options, report)


def train_tagger(
    sentences: Sequence[Sentence], trial: Trial, options: Options, report: LossCallback
) -> Model:
    if options.reading == "chinese":
        sentences = [by_character(sentence) for sentence in sentences]
    vectors = _by_form(options.vectors, options.reading)
    task = Tagging(
        Corpus(training=sentences),
        options.reading,
        options.embedding,
        pretrained=tuple(vectors),
        batch_tokens=options.batch,
        forget=_FORGET_PER_DROPOUT * options.dropout,
    )
    counts = {"sentences": len(sentences), "pretrained_vectors": len(vectors)}
    model = _initial_model(task, trial, options, counts)
    if vectors:
        _start_from(model, vectors)
    return _train(task, model, trial.recipe, options, report)


def _initial_model(
    task: Task[Evaluation], trial: Trial, options: Options, counts: Mapping[str, int]
) -> Model:
    """Its spec says how it is trained, and has these counts of its data."""
    record = {
        "steps": trial.recipe.steps,
        "rate": trial.recipe.rate,
        "batch": options.batch,
        "dropout": options.dropout,
        "decay": options.decay,
        "seed": trial.recipe.seed,
        "torch": str(torch.__version__),
        **counts,
    }
    spec = task.spec(trial.network, trial.recipe).model_copy(update={"training": record})
    return task.initial_model(spec, trial.recipe.seed)


def _train(
    task: Task[Evaluation], model: Model, recipe: Recipe, options: Options, report: LossCallback
) -> Model:
    model = Model(model.spec, model.weights(), options.dropout)
    with torch.random.fork_rng(devices=[]):  # dropout can only draw from the global generator
        torch.manual_seed(recipe.seed)
        for measured in fit(task, model.train(), recipe, anneal=True, decay=options.decay):
            report(measured.loss)
    return model.eval()


def _by_form(vectors: Mapping[str, Array], reading: Reading) -> dict[str, Array]:
    """A form takes its own vector, or else that of the first token which is read as it."""
    forms = {}
    for token in reversed(list(vectors)):  # so that the first is written last
        form = features(token, reading)[0]
        forms[form] = vectors.get(form, vectors[token])
    return forms


def _start_from(model: Model, vectors: Mapping[str, Array]) -> None:
    """Put the vectors' principal components in the embedding, half whitened."""
    assert model.embedding is not None
    stacked = torch.from_numpy(np.stack(list(vectors.values())))  # [forms, their width]
    unit = nn.functional.normalize(stacked)
    left, singular_values, _ = torch.linalg.svd(unit - unit.mean(0), full_matrices=False)
    components = (left * singular_values.sqrt())[:, : model.embedding.embedding_dim]
    deviation = components.square().mean().sqrt().clamp(min=1e-12)
    scaled = (_VECTOR_DEVIATION * components / deviation).float()
    rows = [model.vocabulary.rows[form] for form in vectors]
    model.embedding.weight.data[rows, : scaled.shape[1]] = scaled
