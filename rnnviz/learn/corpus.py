"""Training one tagger on a whole file, for the command line."""

from collections.abc import Callable, Sequence
from typing import Any

import torch

from rnnviz.core.model import Model, Spec
from rnnviz.learn.data import batches, describe
from rnnviz.learn.fit import fit, untrained
from rnnviz.text.features import Reading
from rnnviz.text.sentence import Sentence, by_character


def train(
    sentences: Sequence[Sentence],
    architecture: dict[str, Any],
    report: Callable[[float], object],
    *,
    reading: Reading,
    embedding: int | None,
    steps: int,
    rate: float,
    batch: int,
    dropout: float,
    decay: float,
    seed: int,
) -> Model:
    if reading == "chinese":
        sentences = [by_character(sentence) for sentence in sentences]
    how = {"steps": steps, "rate": rate, "batch": batch, "dropout": dropout, "decay": decay, "seed": seed}
    record = how | {"sentences": len(sentences), "torch": str(torch.__version__)}
    model = untrained(Spec(**architecture, **describe(sentences, reading, embedding), training=record), seed)
    model.dropout.p = dropout
    model.rnn.dropout = dropout
    with torch.random.fork_rng(devices=[]):  # dropout can only draw from the global generator
        torch.manual_seed(seed)
        stream = batches(model, sentences, batch, seed, forget=4 * dropout)
        for loss in fit(model.train(), stream, steps, rate, anneal=True, decay=decay):
            report(loss)
    return model.eval()
