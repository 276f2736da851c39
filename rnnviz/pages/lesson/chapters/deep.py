"""Another layer leaves those below it as they are."""

from rnnviz.core.trace import array
from rnnviz.pages.lesson.chapter import CHANGES, STAYS, Chapter, LessonKeys
from rnnviz.pages.lesson.examples import ONCE_AND_TWICE, network_diagram, scene_of
from rnnviz.topics.states.geometry import distance
from rnnviz.ui.controls import Controls
from rnnviz.ui.markup import number
from rnnviz.words import Words


def build(t: Words, link: LessonKeys) -> Chapter:
    text, _ = ONCE_AND_TWICE[t.examples]
    scene = scene_of(t, text, layers=link.layers, **link.selection)
    figure = [Controls(t, link).slider("layers"), network_diagram(scene)]

    two = scene_of(t, text, layers=2)
    three = scene_of(t, text, layers=3)
    # Between the states of their first layers
    apart = distance(array(two.trace["h"][0]).ravel(), array(three.trace["h"][0]).ravel())
    facts = {"apart": number(apart), "two": two.spec.parameters, "three": three.spec.parameters}
    return Chapter(figure, scene, facts, CHANGES if apart > 0 else STAYS, reveal={"layers": 3})
