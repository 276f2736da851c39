"""我在画画 by hand: steps 3 and 4 get the same input, and have different states."""

from rnnviz.bridge.scripts import pytorch_view
from rnnviz.bridge.scripts.script import Script
from rnnviz.core.network import FORWARD
from rnnviz.core.terms import terms
from rnnviz.core.trace import Place, array
from rnnviz.pages.lesson.chapter import Chapter, LessonKeys
from rnnviz.pages.lesson.examples import PAINTING, scene_of
from rnnviz.scene.scene import Scene
from rnnviz.topics.states.arithmetic import arithmetic
from rnnviz.topics.states.geometry import distance
from rnnviz.topics.states.network_view import glosses
from rnnviz.ui.diagram import diagram
from rnnviz.ui.markup import Content, el, number
from rnnviz.words import Words


def build(t: Words, link: LessonKeys) -> Chapter:
    scene = scene_of(t, PAINTING, **link.selection)
    trace = scene.trace
    network = diagram(t, trace, brief=True, glosses=glosses(scene))
    figure = [network, arithmetic(scene)]
    code = [el("h3", t("lesson.code")), _code(scene)]

    third, fourth = array(trace.output[2:])  # the states of the two 画
    facts = {
        "hidden": scene.spec.layers.hidden,
        "size": scene.spec.input_size,
        "count": scene.spec.parameters,
        "apart": number(distance(third, fourth), 3),
    }
    at_third = terms(trace, Place(layer=0, direction=FORWARD, step=2), "h")
    at_fourth = terms(trace, Place(layer=0, direction=FORWARD, step=3), "h")
    same = [  # in the order of the options
        at_third.from_input.equal(at_fourth.from_input),
        at_third.from_memory.equal(at_fourth.from_memory),
        at_third.bias.equal(at_fourth.bias),
    ]
    answer = same.index(False) + 1
    return Chapter(figure, scene, facts, answer, reveal={"step": 4}, more=code, any_step=True)


def _code(scene: Scene) -> Content:
    """The script of the equations, with all but its loop folded away."""
    *setup, loop, ending = Script(scene.t, scene.model, scene.trace).parts("equations")
    summary = el("summary", scene.t("lesson.setup"))
    return [
        el("details", summary, pytorch_view.listing(scene, "\n\n".join(setup))),
        pytorch_view.listing(scene, f"{loop}\n{ending}"),
    ]
