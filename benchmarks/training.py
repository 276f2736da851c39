"""Training on the page, beside a bare PyTorch loop on the same models and batch."""

import time
from collections.abc import Iterator
from statistics import median

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from benchmarks.report import report
from benchmarks.tasks import report_steps, report_steps_on
from rnnviz.core.draw import untrained
from rnnviz.core.model import Model
from rnnviz.core.modules import detached
from rnnviz.topics.memory.recall import Recall
from rnnviz.topics.tagging.task import grammar
from rnnviz.topics.tasks import Training
from rnnviz.training.task import LSTM, PLAIN_RNN, Batch
from scripts.harness import chromium, serving, settle

TAGGING = Training(task="zh").recipe
TRUNCATED = Training(task="recall", delay=19, truncate=5).recipe


def tagging_losses(model: Model, batches: Iterator[Batch]) -> Iterator[Tensor]:
    """The batch is always the same, so it is packed only once."""
    batch, layers = next(batches), model.spec.layers
    assert model.head is not None and batch.first_inputs is not None
    x = batch.first_inputs
    packed = pack_padded_sequence(x, batch.lengths, enforce_sorted=False)
    if not layers.has_memory:
        x = x.flatten(0, 1).unsqueeze(0)  # each token is a sequence of its own
    while True:
        if layers.bidirectional:
            output, _ = pad_packed_sequence(model.rnn(packed)[0])
        else:
            output, _ = model.rnn(x)
        scores = model.head(output)
        yield nn.functional.cross_entropy(scores.flatten(0, 1), batch.targets.flatten())


def truncated_losses(model: Model, batches: Iterator[Batch]) -> Iterator[Tensor]:
    """The state is detached between pieces of the sequence."""
    assert model.head is not None
    for batch in batches:
        outputs, state = [], None
        for piece in model.embed(batch.inputs).split(TRUNCATED.truncate):
            output, state = model.rnn(piece, state)
            state = detached(state)
            outputs.append(output)
        scores = model.head(torch.cat(outputs))
        yield nn.functional.cross_entropy(scores.flatten(0, 1), batch.targets.flatten())


def clicks() -> float:
    times = []
    with serving() as app, chromium() as browser:
        page = browser.new_page(viewport={"width": 1440, "height": 900}, locale="en")
        page.goto(f"{app.url}/train?task=zh")
        for _ in range(6):
            settle(page)
            page.wait_for_timeout(500)
            start = time.perf_counter()
            page.locator("#launcher .primary").click()
            page.wait_for_function("document.querySelector('#launcher progress')")
            page.wait_for_function(
                "document.querySelector('#launcher').textContent.includes('Done')", timeout=90_000
            )
            times.append(1000 * (time.perf_counter() - start))
    return median(times[1:])  # the first click warms the server


def main() -> None:
    torch.set_num_threads(1)
    task = grammar("zh")
    bare_total = 0.0
    for network in task.networks:
        batch = next(task.batches(untrained(task.spec(network, TAGGING), 0), TAGGING))
        bare_total += report_steps_on(batch, task, network, TAGGING, tagging_losses)
    for network in (PLAIN_RNN, LSTM):
        report_steps("truncated", Recall(), network, TRUNCATED, truncated_losses)
    report("From the click to four taggers done", clicks(), bare_total, "ms", 2)


if __name__ == "__main__":
    main()
