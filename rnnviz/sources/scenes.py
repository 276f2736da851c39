"""From a link's settings to a scene: cut the text, get the weights, and run them.

A scene depends on its link and its source alone. What is cached only saves time. It is
computed in float64, and never from a global random generator, since visitors share a process.
"""

from collections.abc import Hashable
from dataclasses import replace
from typing import NamedTuple

from rnnviz.core.draw import draw
from rnnviz.core.layers import RecurrentLayers
from rnnviz.core.model import Model, input_vectors
from rnnviz.core.network import Network
from rnnviz.core.spec import OneHot, Spec
from rnnviz.core.trace import Place, Trace
from rnnviz.scene.edits import edited, forced, parse_edits, parse_forces, with_memory
from rnnviz.scene.parts import one_hot_tokens
from rnnviz.scene.scene import Scene, trace_bytes
from rnnviz.scene.settings import WEIGHT_KEYS, Settings, check_tokens, read
from rnnviz.scene.source import Source
from rnnviz.sources.long_sequences import chosen_stretch, stretch_of, whole_run
from rnnviz.text.labels import StretchLabels, step_number
from rnnviz.text.vocabulary import Vocabulary
from rnnviz.topics.backprop.exercise import after_descent
from rnnviz.ui.cache import PLAIN, Runner
from rnnviz.views import opened
from rnnviz.words import Words


class _Traced(NamedTuple):
    model: Model
    unscaled: Network
    trace: Trace


def make_scene(
    settings: Settings,
    t: Words,
    source: Source | None = None,
    also: tuple[str, ...] = (),
    runner: Runner = PLAIN,
) -> Scene:
    """Without a `source` the weights are random, and `also` adds tokens to their vocabulary."""
    if source and source.reads_numbers:
        t = t.for_numbers()
    given = source.given if source else None
    if source and given and not given.has_network:
        settings = settings.replace(memory=1, edits="", force="", descent="")  # it has no weights
        scene = Scene(settings, t, given, None, None, source.identity, runner=runner)
        return opened(replace(scene, given=given, among=source.among))
    if given:  # its loss is the user's own, so the page can't take steps on it
        settings = settings.replace(descent="", backward=0)
    tokens = _tokens(settings, source)
    model, unscaled, trace = _remembered(settings, source, tokens, also, runner)

    def redraw(changed: Settings, tokens: list[str], also: tuple[str, ...]) -> Trace:
        return _remembered(changed, None, tokens, also, runner).trace

    key = _key(settings, source, tokens, also)
    overflow = trace.overflow()
    shown = trace
    if overflow is not None:
        key = (key, "start")
        shown = runner.remember(key, lambda: _longest_start(trace, overflow), trace_bytes)
    scene = Scene(
        settings,
        t,
        shown,
        model,
        unscaled,
        key,
        overflow,
        redraw=None if source else redraw,
        runner=runner,
        given=given,
        among=source.among if source else None,
        stretch=stretch_of(settings, source, trace.network, runner) if source else None,
    )
    scene = opened(scene)
    return after_descent(scene) if settings.descent and "exercise" in scene.offers else scene


def _tokens(settings: Settings, source: Source | None) -> list[str]:
    if source is None:
        return read(settings.text, settings.split)
    if source.given:
        return source.labels
    if source.inputs is not None:
        part = chosen_stretch(settings, source)
        return check_tokens(StretchLabels(source.labels, part.steps) if part else source.labels)
    return read(settings.text, settings.split, source.model.vocabulary)


def _key(
    settings: Settings, source: Source | None, tokens: list[str], also: tuple[str, ...]
) -> Hashable:
    identity = source.identity if source else None
    values = tuple(getattr(settings, name) for name in WEIGHT_KEYS)
    return identity, tuple(tokens), step_number(tokens), also, values


def _remembered(
    settings: Settings,
    source: Source | None,
    tokens: list[str],
    also: tuple[str, ...],
    runner: Runner,
) -> _Traced:
    def size(traced: _Traced) -> int:
        network_bytes = sum(tensor.nbytes for tensor in traced.unscaled.tensors())
        # Each kind of change keeps a copy of the network.
        changes = [bool(settings.edits), settings.memory != 1, bool(settings.force)]
        total = trace_bytes(traced.trace) + sum(changes) * network_bytes
        if source is None or source.private:  # no other visitor shares its model
            total += network_bytes
            total += sum(weight.nbytes for weight in traced.model.parameters())
            total += traced.trace.head.w_hq.nbytes if traced.trace.head else 0
        return total

    key = _key(settings, source, tokens, also)
    return runner.remember(key, lambda: _trace(settings, source, tokens, also, runner), size)


def _trace(
    settings: Settings,
    source: Source | None,
    tokens: list[str],
    also: tuple[str, ...],
    runner: Runner,
) -> _Traced:
    if source is None:
        source = Source(_random_model(settings, [*also, *tokens]))
    model = source.model
    row_tokens = one_hot_tokens(model.spec, source.network)
    unscaled = edited(source.network, parse_edits(settings.edits), row_tokens)
    network = with_memory(unscaled, settings.memory)
    network = forced(network, parse_forces(settings.force))
    given = source.given
    if given and not settings.changes_weights:
        return _Traced(model, unscaled, given)
    if given:
        inputs, start, head = given.inputs, given.initial, given.head
    else:
        inputs = input_vectors(model, tokens) if source.inputs is None else source.inputs
        start, head = network.zero_state(batch=1), source.head
    if part := chosen_stretch(settings, source):
        start = whole_run(source, part, network, runner).start(part.position)
        inputs = part.whole.inputs[part.steps.start : part.steps.stop]
        head = head.within(part.steps, len(part.whole.inputs)) if head else None
    return _Traced(model, unscaled, Trace.run(network, inputs.double(), tokens, start, head))


def _random_model(settings: Settings, tokens: list[str]) -> Model:
    vocabulary = Vocabulary(entries=list(dict.fromkeys(tokens)))
    layers = RecurrentLayers(
        cell=settings.cell,
        activation=settings.act,
        depth=settings.layers,
        hidden=settings.hidden,
        bidirectional=bool(settings.bi),
    )
    spec = Spec(input=OneHot(vocabulary=vocabulary), layers=layers)
    return draw(spec, settings.seed, settings.init)


def _longest_start(whole: Trace, overflow: Place) -> Trace:
    """The longest start of the sentence that stays in range, so that views have true numbers."""

    def start(length: int) -> Trace:
        return whole.rerun(whole.inputs[:length], StretchLabels(whole.tokens, range(length)))

    longest = overflow.step
    if whole.network.bidirectional:  # a cut changes every backward state, so search by halves
        longest = 0
        too_long = len(whole.tokens)
        while too_long - longest > 1:
            middle = (longest + too_long) // 2
            if start(middle).overflow() is None:
                longest = middle
            else:
                too_long = middle
    if longest == 0:
        return whole.in_range()  # which refuses
    return start(longest)
