"""The way back multiplies by W_hh at every step, so a gradient vanishes or explodes.

That limits what a network can learn, and not what it can remember, as a latch shows.
"""

import math

from rnnviz.arrays import Array
from rnnviz.core.model import input_vectors
from rnnviz.pages.lesson.chapter import Chapter, LessonKeys
from rnnviz.pages.lesson.examples import LEARNING, gradient_sizes, scene_of
from rnnviz.scene.scene import Scene
from rnnviz.scene.settings import Settings
from rnnviz.topics.backprop.exercise import exercise_of
from rnnviz.topics.backprop.flow import flat, sizes
from rnnviz.topics.gates.presets import network_keys
from rnnviz.topics.memory.examples import LONG_TEXT, PRESETS
from rnnviz.topics.memory.influence import influence
from rnnviz.topics.tasks import Training
from rnnviz.ui.charts.size_bars import BarSeries, bars
from rnnviz.ui.controls import Controls
from rnnviz.ui.markup import Content, el, say, scientific
from rnnviz.words import Words

_LONG_TEXT = {"zh": "昨天下午我和妹妹坐在河边的小屋里画了一只猫", "en": LONG_TEXT["en"]}
_WEAK_MEMORY, _STRONG_MEMORY = 0.5, 2.0
_GROWTHS = (_STRONG_MEMORY / _WEAK_MEMORY, 1e3, 1e9)  # about what the question's options say
_SWITCHED_ON, _OFF = "+....", "-"  # what the latch reads, and what replaces each token in turn


def build(t: Words, link: LessonKeys) -> Chapter:
    scene = _long_way_back(t, link.memory)
    memories = {_WEAK_MEMORY, _STRONG_MEMORY, link.memory}
    gradients = {memory: gradient_sizes(_long_way_back(t, memory)) for memory in memories}
    series = []
    for memory in dict.fromkeys([_WEAK_MEMORY, link.memory]):  # the first stays, to compare with
        name = t("lesson.at_memory", memory=f"{memory:g}")
        look = "solid" if memory == link.memory else "hatched"
        series.append(BarSeries(name, look, gradients[memory][:-1]))
    tokens = scene.trace.tokens[:-1]  # the last one is only a target
    figure = [
        Controls(t, link).slider("memory"),
        bars(t, say(t, "lesson.way_back", last=len(tokens)), tokens, series),
        _clipping(scene),
    ]

    weak, strong = gradients[_WEAK_MEMORY][0], gradients[_STRONG_MEMORY][0]
    influences, passed_back = _latch(t)
    facts = {
        "sentence": scene.settings.text,
        "last": len(tokens),
        "hops": len(tokens) - 1,
        "weak": scientific(weak),
        "strong": scientific(strong),
        "influence": scientific(influences[0]),
        "passed": scientific(passed_back[0]),
        "latch_hops": len(_SWITCHED_ON) - 1,
    }
    nearest = min(_GROWTHS, key=lambda growth: abs(math.log(strong / weak / growth)))
    answer = _GROWTHS.index(nearest) + 1
    reveal = {"memory": _STRONG_MEMORY}
    latch_series = [
        BarSeries(t("lesson.latch_influence"), "hatched", influences),
        BarSeries(t("lesson.latch_gradient"), "solid", passed_back),
    ]
    more = bars(t, t("lesson.latch"), list(_SWITCHED_ON), latch_series)
    return Chapter(figure, scene, facts, answer, reveal, [Training(task="clipping")], more)


def _latch(t: Words) -> tuple[Array, Array]:
    """Each token's influence on the last state, and the share of its gradient that gets back."""
    steps = len(_SWITCHED_ON)
    scene = scene_of(t, _SWITCHED_ON, [_OFF], target="tags", loss=steps, **network_keys("latch"))
    switch_off = input_vectors(scene.model, [_OFF]).expand(steps, 1, -1)
    moved = influence(scene.network, scene.trace.inputs, range(steps), switch_off)
    gradients = gradient_sizes(scene)
    return moved[:, -1], gradients / gradients[-1]


def _clipping(scene: Scene) -> Content:
    """What Train's usual threshold would do to this gradient."""
    threshold = Training().clip
    length = sizes(flat(exercise_of(scene).gradient())).item()
    values = {"length": scientific(length), "threshold": f"{threshold:g}"}
    if length <= threshold:
        return el("p", say(scene.t, "lesson.unclipped", **values))
    factor = scientific(threshold / length)
    return el("p", say(scene.t, "lesson.clipped", factor=factor, **values))


def _long_way_back(t: Words, memory: float) -> Scene:
    """Only the last loss is sent back, through ReLU units, which never saturate."""
    _, last = Settings.bounds("loss")  # past the text's end, so it stands for the last target
    keys = PRESETS["exploding"] | {"memory": memory, "loss": last}
    return scene_of(t, _LONG_TEXT[t.examples], **LEARNING, **keys)
