"""A scene's influence, and that of the networks beside it, for as many steps as time allows."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np
from torch import Tensor

from rnnviz.arrays import Array
from rnnviz.core.trace import Trace
from rnnviz.errors import RnnvizError
from rnnviz.scene.scene import Scene, trace_bytes
from rnnviz.topics.memory.fading import telling_step
from rnnviz.topics.memory.influence import QUICK, has_time_for_all, influence, stand_ins, work

MOST_POINTED = 32  # steps. A longer sequence gets a whole map for the scene's own network alone.


class InfluenceMap(NamedTuple):
    values: Array  # [replaced step, moved step]. A row that was not measured is NaN.

    @property
    def is_whole(self) -> bool:
        return not np.isnan(self.values).any()


def stand_ins_of(scene: Scene) -> Tensor:
    return scene.once("stand-ins", lambda: stand_ins(scene.trace.inputs))


def own_name(scene: Scene) -> str:
    """Of the scene's own network among the maps: "feedforward", "window", "rnn" or "birnn"."""
    network = scene.network
    if not network.has_memory:
        return network.layers.name
    return "birnn" if network.bidirectional else "rnn"


def traces_to_compare(scene: Scene) -> dict[str, Trace]:
    """Feedforward, one-way and bidirectional, as far as the weights allow."""
    own = scene.trace
    traces = {"feedforward": scene.remember("baseline", own.baseline, trace_bytes)}
    if own_name(scene) == "birnn":
        one_way = own.network.one_way()
        traces["rnn"] = scene.remember("one way", lambda: scene.run(one_way), trace_bytes)
    traces[own_name(scene)] = own
    if own_name(scene) == "rnn" and scene.is_random:
        traces["birnn"] = scene.variant(bi=1)
    return traces


def influence_map(scene: Scene, name: str, trace: Trace) -> InfluenceMap:
    """Whole if there is time, and else with the selected step's row alone."""
    steps = len(trace.tokens)
    is_wanted = name == own_name(scene) or steps <= MOST_POINTED
    if is_wanted and has_time_for_all(trace.network, trace.inputs, stand_ins_of(scene)):
        return InfluenceMap(_measured(scene, name, trace, range(steps)))
    values = np.full((steps, steps), np.nan)
    values[scene.at.step] = _measured(scene, name, trace, [scene.at.step])[0]
    return InfluenceMap(values)


def opening_step(scene: Scene) -> int:
    """The one that shows the network's memory best, or the first if that can't be told."""
    if has_time_for_all(scene.network, scene.trace.inputs, stand_ins_of(scene)):
        with suppress(RnnvizError):  # the view reports it
            every_step = range(len(scene.trace.tokens))
            return telling_step(_measured(scene, own_name(scene), scene.trace, every_step))
    return 0


def _measured(scene: Scene, name: str, trace: Trace, steps: Sequence[int]) -> Array:
    def compute() -> Array:
        others = stand_ins_of(scene)[list(steps)]
        network, inputs = trace.network, trace.inputs
        run = partial(influence, network, inputs, steps, inputs[others], initial=trace.initial)
        if work(network, inputs, others.numel()) <= QUICK:
            return run()
        return scene.runner.run_long(lambda progress: run(progress=progress))

    return scene.remember(("influence", name, *steps), compute, lambda values: values.nbytes)
