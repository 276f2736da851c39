"""A source with more steps than a page shows: the stretch in sight, and the run of them all."""

import hashlib
from functools import partial
from typing import NamedTuple

from rnnviz.core.cell import State
from rnnviz.core.network import Network
from rnnviz.core.stretches import STRETCH, LongSequence, WholeRun, stretch_ranges
from rnnviz.scene.scene import Stretch
from rnnviz.scene.settings import Settings
from rnnviz.scene.source import Source
from rnnviz.ui.cache import Runner


class ChosenStretch(NamedTuple):
    """The stretch that a link selects, of a table or of a recorded sequence."""

    whole: LongSequence
    position: int  # among its stretches
    steps: range


def chosen_stretch(settings: Settings, source: Source) -> ChosenStretch | None:
    """None if all the steps are in sight. A selection past the end stands at the last stretch."""
    if source.among and not source.among.is_whole:
        recorded = source.among.traces[source.among.position]
        whole = LongSequence(recorded.inputs, recorded.initial, recorded.head)
    elif source.inputs is not None and len(source.inputs) > STRETCH:
        whole = LongSequence(source.inputs, source.network.zero_state(batch=1), source.head)
    else:
        return None
    stretches = stretch_ranges(len(whole.inputs), source.network.layers)
    position = min(settings.stretch, len(stretches)) - 1
    return ChosenStretch(whole, position, stretches[position])


def whole_run(source: Source, part: ChosenStretch, network: Network, runner: Runner) -> WholeRun:
    """It is kept by its weights, so that another stretch or view doesn't wait for it again."""
    digest = hashlib.sha256()
    for tensor in network.tensors():
        digest.update(tensor.numpy().tobytes())
    key = (source.identity, "whole", network.layers, digest.digest())
    work = partial(part.whole.run, network)
    return runner.remember(key, lambda: runner.run_long(work), lambda run: run.nbytes)


def stretch_of(
    settings: Settings, source: Source, network: Network, runner: Runner
) -> Stretch | None:
    part = chosen_stretch(settings, source)
    if part is None:
        return None

    def start(variant: Network) -> State:
        return whole_run(source, part, variant, runner).start(part.position)

    if source.among is None or settings.changes_weights:
        return Stretch(start, whole_run(source, part, network, runner).answer)
    recorded = source.among.traces[source.among.position]
    return Stretch(start, recorded.head.answer(recorded.output) if recorded.head else None)
